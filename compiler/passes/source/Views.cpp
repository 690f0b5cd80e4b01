#include "compiler/passes/source/Views.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/passes/Lowering.h"

namespace texel {
namespace {

Value indexValue(Emitter &emit, OpFoldResult mixed) {
  auto value = dyn_cast<Value>(mixed);
  return value ? value : emit.integer(emit.getIndexType(), *getConstantIntValue(mixed));
}

/// The place in the base of a view's first element, or of the next along a dimension.
Value offsetOf(Emitter &emit, Value view, std::optional<size_t> step) {
  SmallVector<Value> indices;
  for (int64_t dimension = 0; dimension < typeOfView(view).getRank(); ++dimension)
    indices.push_back(emit.integer(emit.getIndexType(), step == dimension ? 1 : 0));
  for (Value base = baseOf(view); view != base; view = view.getDefiningOp()->getOperand(0)) {
    Operation *op = view.getDefiningOp();
    if (restartsAtBase(op))
      return positionInBase(emit, op, indices);
    if (!keepsIndices(op))
      indices = parentIndices(emit, op, indices);
  }
  return linearize(emit, view, indices);
}

} // namespace

Value sizeAlong(Emitter &emit, Value view, unsigned dimension) {
  view = withoutCasts(view);
  Operation *op = view.getDefiningOp();
  if (!typeOfView(view).isDynamicDim(dimension) || !makesView(op))
    return emit.cast(extentOf(emit, emit.getLoc(), view, dimension), emit.getIndexType());
  if (auto transpose = dyn_cast<memref::TransposeOp>(op))
    return sizeAlong(emit, transpose.getIn(), transpose.getPermutation().getDimPosition(dimension));
  Value size = emit.integer(emit.getIndexType(), 1);
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
    ReassociationIndices group = collapse.getReassociationIndices()[dimension];
    for (int64_t part : group)
      size = emit.mul(size, sizeAlong(emit, collapse.getSrc(), part));
    return size;
  }
  // These list their dynamic sizes in order.
  unsigned position = typeOfView(view).getDynamicDimIndex(dimension);
  if (auto window = dyn_cast<memref::SubViewOp>(op))
    size = window.getSizes()[position];
  else if (auto bytes = dyn_cast<memref::ViewOp>(op))
    size = bytes.getSizes()[position];
  else if (auto anew = dyn_cast<memref::ReinterpretCastOp>(op))
    size = indexValue(emit, anew.getMixedSizes()[dimension]);
  else
    size = cast<memref::ExpandShapeOp>(op).getOutputShape()[position];
  return emit.maxS(size, emit.like(size, 0));
}

SmallVector<Value> parentIndices(Emitter &emit, Operation *view, ArrayRef<Value> indices) {
  Value source = view->getOperand(0);
  SmallVector<Value> parent(typeOfView(source).getRank(), emit.integer(emit.getIndexType(), 0));
  if (auto window = dyn_cast<memref::SubViewOp>(view)) {
    llvm::SmallBitVector dropped = window.getDroppedDims();
    for (auto [dimension, offset, stride] :
         llvm::enumerate(window.getMixedOffsets(), window.getMixedStrides())) {
      parent[dimension] = indexValue(emit, offset);
      if (!dropped.test(dimension))
        parent[dimension] =
            emit.add(emit.mul(indices.consume_front(), indexValue(emit, stride)), parent[dimension]);
    }
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(view)) {
    for (auto [dimension, index] : llvm::enumerate(indices))
      parent[transpose.getPermutation().getDimPosition(dimension)] = index;
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(view)) {
    for (auto [index, group] : llvm::zip(parent, expand.getReassociationIndices()))
      for (int64_t part : group)
        index = emit.add(emit.mul(index, sizeAlong(emit, expand, part)), indices[part]);
  } else {
    for (auto [index, group] :
         llvm::zip(indices, cast<memref::CollapseShapeOp>(view).getReassociationIndices())) {
      Value rest = index;
      for (int64_t part : llvm::reverse(ArrayRef(group).drop_front())) {
        Value size = emit.maxS(sizeAlong(emit, source, part), emit.like(rest, 1));
        parent[part] = emit.remU(rest, size);
        rest = emit.divU(rest, size);
      }
      parent[group[0]] = rest;
    }
  }
  return parent;
}

Value baseOf(Value view) {
  for (Operation *op = view.getDefiningOp(); makesView(op) && !isa<memref::ViewOp, vector::TypeCastOp>(op);
       op = view.getDefiningOp())
    view = op->getOperand(0);
  return view;
}

Value storeOf(Value view) {
  view = baseOf(view);
  auto retyped = view.getDefiningOp<vector::TypeCastOp>();
  return retyped ? storeOf(retyped.getMemref()) : view;
}

Type unitOf(Value view) { return asStored(typeOfView(storeOf(view))).getElementType(); }

Value positionInBase(Emitter &emit, Operation *view, ArrayRef<Value> indices) {
  auto anew = dyn_cast<memref::ReinterpretCastOp>(view);
  if (!anew)
    return emit.integer(emit.getIndexType(), 0);
  Value position = indexValue(emit, anew.getMixedOffsets()[0]);
  for (auto [index, stride] : llvm::zip(indices, anew.getMixedStrides()))
    position = emit.add(emit.mul(index, indexValue(emit, stride)), position);
  return position;
}

Value linearize(Emitter &emit, Value view, ArrayRef<Value> indices) {
  Value position = emit.integer(emit.getIndexType(), 0);
  for (auto [dimension, index] : llvm::enumerate(indices))
    position = emit.add(emit.mul(position, sizeAlong(emit, view, dimension)), index);
  return position;
}

SmallVector<Value> delinearize(Emitter &emit, Value view, Value position) {
  SmallVector<Value> indices(typeOfView(view).getRank(), position);
  for (size_t dimension = indices.size(); dimension-- > 1;) {
    Value size = emit.maxS(sizeAlong(emit, view, dimension), emit.like(position, 1));
    indices[dimension] = emit.remU(indices[0], size);
    indices[0] = emit.divU(indices[0], size);
  }
  return indices;
}

void resolveMetadata(memref::ExtractStridedMetadataOp op) {
  Emitter emit(op);
  Value view = op.getSource();
  auto [strides, offset] = typeOfView(view).getStridesAndOffset();
  Value start = offsetOf(emit, view, std::nullopt);
  op.getOffset().replaceAllUsesWith(ShapedType::isStatic(offset) ? emit.like(start, offset) : start);
  for (auto [dimension, stride] : llvm::enumerate(strides)) {
    op.getSizes()[dimension].replaceAllUsesWith(sizeAlong(emit, view, dimension));
    op.getStrides()[dimension].replaceAllUsesWith(ShapedType::isStatic(stride)
                                                      ? emit.like(start, stride)
                                                      : emit.sub(offsetOf(emit, view, dimension), start));
  }
}

} // namespace texel
