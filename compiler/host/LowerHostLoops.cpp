// texel-lower-host-loops: see Passes.td.
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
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

/// With `?` for each side, as the type of a level needs.
Value withOpenSides(Emitter &emit, Value image) {
  auto type = cast<MemRefType>(image.getType());
  SmallVector<int64_t> shape(type.getShape());
  std::fill(shape.end() - spatialRank(type), shape.end(), ShapedType::kDynamic);
  return memref::CastOp::create(emit, type.clone(shape), image);
}

/// Returns the copy of one level, in a loop over those that both images have.
memref::CopyOp copyByLevels(memref::CopyOp copy) {
  Emitter emit(copy);
  Value from = withOpenSides(emit, copy.getSource());
  Value to = withOpenSides(emit, copy.getTarget());
  Value available = LevelsOp::create(emit, from);
  Value levels = emit.minS(available, LevelsOp::create(emit, to));
  Value first = emit.like(levels, 0);
  auto loop = scf::ForOp::create(emit, first, levels, emit.like(levels, 1));
  emit.setInsertionPointToStart(loop.getBody());
  from = LevelOp::create(emit, from.getType(), from, loop.getInductionVar());
  to = LevelOp::create(emit, to.getType(), to, loop.getInductionVar());
  copy.erase();
  return memref::CopyOp::create(emit, from, to);
}

bool isWholeMemory(Value memref) {
  Operation *source = withoutCasts(memref).getDefiningOp();
  return isa_and_present<LevelOp>(source) ||
         (!makesView(source) && !isa_and_present<memref::GetGlobalOp>(source));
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
      copyInParallel(mayBeChain(copy.getTarget()) && isWholeMemory(copy.getSource()) ? copyByLevels(copy)
                                                                                     : copy);
  resolveViewSizes(host);
  return success();
}

} // namespace texel
