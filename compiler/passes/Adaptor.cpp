#include "compiler/passes/Adaptor.h"

#include "compiler/frontend/Entry.h"
#include "compiler/passes/Pipeline.h"
#include "compiler/passes/State.h"

#include "mlir/Pass/PassManager.h"

namespace texel {
namespace {

/// An exception may not pass through MLIR, which is built without them.
LogicalResult reportingErrors(ModuleOp module, function_ref<LogicalResult()> work) {
  try {
    return work();
  } catch (const Error &error) {
    auto placeOf = [&](const SourceLocation &place) -> Location {
      return place.line == 0 ? module.getLoc()
                             : FileLineColLoc::get(module.getContext(), place.file, place.line, place.column);
    };
    InFlightDiagnostic report =
        emitError(placeOf(error.diagnostics()[0].location), error.diagnostics()[0].message);
    for (const Diagnostic &note : llvm::drop_begin(error.diagnostics()))
      report.attachNote(placeOf(note.location)) << note.message;
    return report;
  }
}

} // namespace

LogicalResult checkOptions(StringRef options, function_ref<LogicalResult(const Twine &)> fail) {
  try {
    parseOptions(options);
    return success();
  } catch (const Error &error) {
    return fail(error.what());
  }
}

LogicalResult runWithOptions(ModuleOp module, StringRef options, ModuleFunction *run) {
  return reportingErrors(module, [&] {
    applyOptions(module, options);
    return run(module);
  });
}

LogicalResult runWithOptions(ModuleOp module, StringRef options, PassFunction *run) {
  return reportingErrors(module, [&]() -> LogicalResult {
    applyOptions(module, options);
    FailureOr<FunctionOpInterface> entry = selectEntry(module, choicesOf(module).kernel);
    if (failed(entry))
      return failure();
    auto kernel = dyn_cast<func::FuncOp>(**entry);
    if (!kernel)
      return entry->emitError("run texel-describe first, which turns a gpu.func into a func.func");
    Lowering lowering(kernel);
    return run(kernel, lowering);
  });
}

LogicalResult runPasses(ModuleOp module, std::span<const PassMaker> passes,
                        function_ref<LogicalResult(StringRef)> afterPass) {
  for (PassMaker make : passes) {
    std::unique_ptr<Pass> next = make();
    StringRef name = next->getArgument();
    PassManager manager(module->getName());
    manager.enableVerifier(false);
    manager.addPass(std::move(next));
    if (failed(manager.run(module)) || (afterPass && failed(afterPass(name))))
      return failure();
  }
  return success();
}

} // namespace texel
