#include "compiler/host/ViewSizes.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Lowering.h"

namespace texel {

Value hostExtentOf(Emitter &emit, Value memref, int64_t dimension) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dimension))
    return emit.integer(emit.getIndexType(), type.getDimSize(dimension));
  Operation *op = memref.getDefiningOp();
  unsigned position = type.getDynamicDimIndex(dimension);
  if (keepsIndices(op))
    return hostExtentOf(emit, op->getOperand(0), dimension);
  if (auto window = dyn_cast_if_present<memref::SubViewOp>(op))
    return window.getSizes()[position];
  if (auto bytes = dyn_cast_if_present<memref::ViewOp>(op))
    return bytes.getSizes()[position];
  if (auto transpose = dyn_cast_if_present<memref::TransposeOp>(op))
    return hostExtentOf(emit, transpose.getIn(), transpose.getPermutation().getDimPosition(dimension));
  if (auto collapse = dyn_cast_if_present<memref::CollapseShapeOp>(op)) {
    Value product = emit.integer(emit.getIndexType(), 1);
    for (SmallVector<ReassociationIndices, 4> groups = collapse.getReassociationIndices();
         int64_t member : groups[dimension])
      product = emit.mul(product, hostExtentOf(emit, collapse.getSrc(), member));
    return product;
  }
  OpFoldResult size =
      TypeSwitch<Operation *, OpFoldResult>(op ? op : memref.getParentBlock()->getParentOp())
          .Case([&](memref::ExpandShapeOp view) { return view.getMixedOutputShape()[dimension]; })
          .Case([&](memref::ReinterpretCastOp view) { return view.getMixedSizes()[dimension]; })
          .Case([&](memref::AllocOp memory) { return memory.getMixedSizes()[dimension]; })
          .Default(OpFoldResult());
  if (!size)
    return memref::DimOp::create(emit, memref, dimension);
  return isa<Value>(size) ? cast<Value>(size) : emit.integer(emit.getIndexType(), *getConstantIntValue(size));
}

namespace {

Value extentAtLevel(Emitter &emit, SizeOp size) {
  MemRefType type = size.getImage().getType();
  Value extent = hostExtentOf(emit, size.getImage(), size.getDimension());
  if (!size.getLevel() || size.getDimension() + spatialRank(type) < type.getRank())
    return extent;
  Value one = emit.like(extent, 1);
  Value last = emit.sub(LevelsOp::create(emit, size.getImage()), one);
  Value level = emit.maxS(emit.minS(size.getLevel(), last), emit.like(extent, 0));
  return emit.maxS(emit.shrU(extent, level), emit.minS(extent, one));
}

} // namespace

void resolveViewSizes(func::FuncOp host) {
  for (SizeOp size : collect<SizeOp>(host))
    if (Emitter emit(size); !size->getParentOfType<scf::ParallelOp>())
      replaceOp(size, extentAtLevel(emit, size));
  for (auto layout : collect<memref::ExtractStridedMetadataOp>(host))
    for (auto [dimension, size] : llvm::enumerate(layout.getSizes()))
      if (Emitter emit(layout); !size.use_empty())
        size.replaceAllUsesWith(hostExtentOf(emit, layout.getSource(), dimension));
  for (memref::DimOp dim : collect<memref::DimOp>(host)) {
    Operation *source = dim.getSource().getDefiningOp();
    auto type = dyn_cast<MemRefType>(dim.getSource().getType());
    int64_t dimension = dim.getConstantIndex().value_or(-1);
    if (Emitter emit(dim);
        source && type && dimension >= 0 && dimension < type.getRank() &&
        (makesView(source) || isa<memref::GetGlobalOp>(source) || !type.isDynamicDim(dimension)))
      replaceOp(dim, hostExtentOf(emit, dim.getSource(), dimension));
  }
}

} // namespace texel
