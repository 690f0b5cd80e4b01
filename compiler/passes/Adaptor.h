// Makes an MLIR pass of a class that TableGen declared and the function that does its work.
#pragma once

#include "compiler/passes/Passes.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Pass/Pass.h"

namespace texel {

using ModuleFunction = LogicalResult(ModuleOp);

LogicalResult checkOptions(StringRef options, function_ref<LogicalResult(const Twine &)> fail);

/// Leaves the options on the module, and runs the function. What that throws becomes a diagnostic.
LogicalResult runWithOptions(ModuleOp module, StringRef options, ModuleFunction *run);
LogicalResult runWithOptions(ModuleOp module, StringRef options, PassFunction *run);

template <template <class> class Base, auto Run> class Adaptor : public Base<Adaptor<Base, Run>> {
public:
  LogicalResult initializeOptions(StringRef options,
                                  function_ref<LogicalResult(const Twine &)> fail) override {
    options_ = options;
    return checkOptions(options, fail);
  }

  void runOnOperation() override {
    if (failed(runWithOptions(this->getOperation(), options_, Run)))
      this->signalPassFailure();
  }

private:
  std::string options_;
};

template <template <class> class Base, auto Run> std::unique_ptr<Pass> pass() {
  return std::make_unique<Adaptor<Base, Run>>();
}

} // namespace texel
