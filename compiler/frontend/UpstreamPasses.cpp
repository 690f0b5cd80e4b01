// `--passes`: the upstream passes that make sense on a kernel's source. Registering all of MLIR's
// would triple the program's size.
#include "compiler/frontend/Parse.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

namespace texel {
namespace {

void registerUpstreamPasses() {
  registerTransformsPasses();
  affine::registerAffinePasses();
  arith::registerArithPasses();
  math::registerMathPasses();
  memref::registerMemRefPasses();
  registerSCFPasses();
  registerLinalgPasses();
  registerPass([] { return createLowerAffinePass(); });
  registerPass([] { return createLiftControlFlowToSCFPass(); });
  registerPass([] { return createSCFToControlFlowPass(); });
}

} // namespace

void runUpstreamPasses(Workspace &workspace, ModuleOp module, const std::string &pipeline) {
  if (pipeline.empty())
    return;
  [[maybe_unused]] static const bool registered = (registerUpstreamPasses(), true);
  DialectRegistry registry;
  func::registerInlinerExtension(registry);
  workspace.context()->appendDialectRegistry(registry);

  StringRef passes = StringRef(pipeline).trim();
  if (passes.ends_with(")") && passes.consume_front("builtin.module("))
    passes = passes.drop_back();
  PassManager manager(workspace.context(), ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (failed(parsePassPipeline(passes, manager, stream))) {
    StringRef reason = StringRef(complaint).split('\n').first;
    if (reason.contains("error: "))
      reason = reason.split("error: ").second;
    throw Error(
        cat("--passes '", pipeline, "': ", reason.empty() ? "a pass was given a bad option" : reason,
            "; Texel has MLIR's general passes and those of affine, arith, linalg, math, memref and scf"));
  }
  workspace.check(manager.run(module));
}

} // namespace texel
