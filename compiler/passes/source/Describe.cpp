// texel-describe: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/FileTarget.h"
#include "compiler/frontend/Names.h"
#include "compiler/passes/ExtractKernel.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/State.h"

namespace texel {

namespace {

/// Makes a whole file into what texel-split-kernels would have made of its kernel.
LogicalResult isolateKernel(ModuleOp module) {
  Choices choices = choicesOf(module);
  FailureOr<FunctionOpInterface> entry = selectEntry(module, choices.kernel);
  if (failed(entry))
    return failure();
  recoverArgumentNames(*entry);
  FailureOr<Signature> signature = signatureOf(*entry, choices.formats);
  if (failed(signature))
    return failure();
  if (signature->isPipeline)
    return entry->emitError("this is host code; run texel-to-program on it, or name one of its kernels");
  RunFacts run;
  for (const Argument &argument : signature->arguments)
    run.arguments.push_back({.value = argument.defaultValue});
  Attribute environment = targetEnvironmentOf(*entry);
  module.getBodyRegion().takeBody(extractKernel(*entry, *signature)->getBodyRegion());
  module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
  if (environment)
    module->setAttr("spirv.target_env", environment);
  setState<RunAttr>(module, std::move(run));
  return success();
}

} // namespace

LogicalResult describeKernel(ModuleOp module) {
  if (!stateOf<RunAttr>(module) && failed(isolateKernel(module)))
    return failure();
  func::FuncOp kernel = kernelIn(module);
  Lowering lowering(kernel);
  FailureOr<Signature> signature = signatureOf(kernel, lowering.choices.formats);
  if (failed(signature))
    return failure();
  if (SmallVector<LevelOp> levels = collect<LevelOp>(module); !levels.empty())
    return levels[0].emitError(
        "the host binds each level, so in a kernel texel.level needs an argument, and a number that follows "
        "from constants and parameters; take the level in host code, or read it with 'texel.fetch ... "
        "level'");
  bool hasBarrier =
      reachesOperation(kernel, [](Operation *op) { return isa<gpu::BarrierOp, gpu::AllReduceOp>(op); });
  for (auto [value, argument] : llvm::zip(kernel.getArguments(), signature->arguments)) {
    if (argument.kind == ArgumentKind::Image) {
      ImageMode mode = viewOf(cast<MemRefType>(value.getType())).getMode();
      kernel.setArgAttr(value.getArgNumber(), attr::kImage,
                        ImageAttr::get(kernel.getContext(), mode, argument.format, std::nullopt,
                                       argument.imageKind, std::nullopt));
    }
    // A barrier orders accesses to arguments too, which in Vulkan takes coherent memory.
    if (hasBarrier && argument.read && argument.written)
      kernel.setArgAttr(value.getArgNumber(), attr::kCoherent, UnitAttr::get(kernel.getContext()));
  }

  kernel->removeAttr("texel.grid");
  kernel->removeAttr("texel.workgroup");
  kernel->removeAttr("texel.shader");
  Launch{lowering.run.gridGiven ? GridRule{} : signature->grid,
         signature->observesWorkgroup,
         signature->workgroup,
         {1, 1, 1},
         signature->localSize}
      .attachTo(kernel);
  lowering.kernel.signature = std::move(*signature);
  return success();
}

} // namespace texel
