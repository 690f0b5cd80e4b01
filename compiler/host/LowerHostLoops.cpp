// texel-lower-host-loops: see Passes.td.
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/host/ViewSizes.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/source/Independence.h"

namespace texel {
namespace {

void copyInParallel(memref::CopyOp copy) {
  Emitter emit(copy);
  SmallVector<Value> sizes = extentsOf(emit, copy.getTarget());
  size_t rank = sizes.size();
  if (rank == 0)
    sizes = {emit.integer(emit.getIndexType(), 1)};
  SmallVector<Value> zeros(sizes.size(), emit.integer(emit.getIndexType(), 0));
  SmallVector<Value> ones(sizes.size(), emit.integer(emit.getIndexType(), 1));
  auto loop = scf::ParallelOp::create(emit, zeros, sizes, ones);
  emit.setInsertionPointToStart(loop.getBody());
  ValueRange indices = loop.getBody()->getArguments().take_front(rank);
  memref::StoreOp::create(emit, memref::LoadOp::create(emit, copy.getSource(), indices), copy.getTarget(),
                          indices);
  copy.erase();
}

bool isWholeMemory(Value memref) {
  Operation *source = withoutCasts(memref).getDefiningOp();
  return !makesView(source) && !isa_and_present<memref::GetGlobalOp>(source);
}

/// Within one memory, the elements may have to move in order.
bool needsLoop(memref::CopyOp copy) {
  if (isWholeMemory(copy.getSource()) && isWholeMemory(copy.getTarget()))
    return storedFormatOf(copy.getSource()) != storedFormatOf(copy.getTarget());
  return !mayOverlap(copy.getSource(), copy.getTarget());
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
    if (!copy->getParentOfType<scf::ParallelOp>() && needsLoop(copy))
      copyInParallel(copy);
  resolveViewSizes(host);
  return success();
}

} // namespace texel
