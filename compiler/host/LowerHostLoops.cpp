// texel-lower-host-loops: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Passes.h"

namespace texel {
namespace {

void copyInParallel(memref::CopyOp copy) {
  Emitter emit(copy);
  SmallVector<Value> sizes;
  for (int64_t dimension = 0; dimension < cast<MemRefType>(copy.getTarget().getType()).getRank(); ++dimension)
    sizes.push_back(memref::DimOp::create(emit, copy.getTarget(), dimension));
  SmallVector<Value> zeros(sizes.size(), emit.integer(emit.getIndexType(), 0));
  SmallVector<Value> ones(sizes.size(), emit.integer(emit.getIndexType(), 1));
  auto loop = scf::ParallelOp::create(emit, zeros, sizes, ones);
  emit.setInsertionPointToStart(loop.getBody());
  Value element = memref::LoadOp::create(emit, copy.getSource(), loop.getInductionVars());
  memref::StoreOp::create(emit, element, copy.getTarget(), loop.getInductionVars());
  copy.erase();
}

} // namespace

LogicalResult lowerHostLoops(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  if (failed(lowerToParallelLoops(host, Spread::OverGrid)))
    return failure();
  for (DispatchOp launch : collect<DispatchOp>(host))
    if (launch->getParentOfType<scf::ParallelOp>())
      return launch.emitError("a parallel loop runs on the device, and only host code can launch a kernel; "
                              "call it from an scf.for");
  for (memref::CopyOp copy : collect<memref::CopyOp>(host))
    if (!copy->getParentOfType<scf::ParallelOp>() &&
        storedFormatOf(copy.getSource()) != storedFormatOf(copy.getTarget()))
      copyInParallel(copy);
  return success();
}

} // namespace texel
