// texel-describe: checks the kernel, and records on it what later passes need of its signature.
//
//   @k(%dst: memref<?x?xf32, 12>)
// becomes
//   @k(%dst: memref<?x?xf32, 12> {texel.image = #texel.image<format = r32f>}) attributes {texel.launch =
//   {grid = 0}}
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Passes.h"

namespace texel {

LogicalResult describeKernel(func::FuncOp kernel, Lowering &lowering) {
  FailureOr<Signature> signature = signatureOf(kernel, lowering.choices.formats);
  if (failed(signature))
    return failure();
  if (signature->isPipeline)
    return kernel.emitError(
        "this is host code, which `texel` runs but a pass cannot lower; name one of its kernels");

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
  Launch{lowering.gridGiven ? GridRule{} : signature->grid, signature->observesWorkgroup,
         signature->workgroup}
      .attachTo(kernel);
  lowering.kernel.signature = std::move(*signature);
  return success();
}

} // namespace texel
