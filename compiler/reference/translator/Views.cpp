// Views of memrefs, and what they say of their layout.
#include "compiler/reference/translator/Translator.h"

namespace texel::reference {
namespace {

/// The dimensions that a memref has besides its own, as it is stored.
ArrayRef<int64_t> laneShapeOf(Value memref) {
  Type element = getElementTypeOrSelf(memref.getType());
  return isWide(element) ? vectorShapeOf(element) : ArrayRef<int64_t>();
}

int64_t productOf(ArrayRef<int64_t> shape) { return elementCount({shape.begin(), shape.end()}); }

} // namespace

Registers Translator::extentsOf(MemRefType type, ValueRange dynamicSizes) {
  auto next = dynamicSizes.begin();
  Registers extents;
  for (int64_t extent : asStored(type).getShape())
    extents.push_back(ShapedType::isDynamic(extent) ? of(*next++) : indexConstant(extent));
  return extents;
}

Register Translator::reinterpret(Value view, Value source, Register offset, ArrayRef<Register> sizes,
                                 ArrayRef<Register> strides) {
  ArrayRef<int64_t> inner = laneShapeOf(view);
  auto inLanes = [&](Register count) {
    return lanes("muli", kIndex, {count, indexConstant(productOf(inner))});
  };
  Instruction made = {.opcode = Opcode::Reinterpret,
                      .a = of(source),
                      .number = describe(view, Storage::Device),
                      .list = {inLanes(offset)}};
  for (auto [size, stride] : llvm::zip(sizes, strides))
    made.list.insert(made.list.end(), {size, inLanes(stride)});
  for (auto [i, size] : llvm::enumerate(inner))
    made.list.insert(made.list.end(),
                     {indexConstant(size), indexConstant(productOf(inner.drop_front(i + 1)))});
  return compute(made, true);
}

void Translator::translateMetadata(memref::ExtractStridedMetadataOp op) {
  MemRefType type = op.getSource().getType();
  Register source = of(op.getSource());
  auto measure = [&](int64_t stated, Opcode opcode, uint32_t dimension) {
    if (ShapedType::isStatic(stated))
      return indexConstant(stated);
    Register lanesBetween = compute({.opcode = opcode, .a = source, .number = dimension});
    return lanes("divsi", kIndex, {lanesBetween, indexConstant(productOf(laneShapeOf(op.getSource())))});
  };
  auto [strides, offset] = type.getStridesAndOffset();
  Registers results = {reinterpret(op.getBaseBuffer(), op.getSource(), indexConstant(0), {}, {}),
                       measure(offset, Opcode::Offset, 0)};
  for (int64_t i = 0; i < type.getRank(); ++i)
    results.push_back(dimension(source, i));
  for (auto [i, stride] : llvm::enumerate(strides))
    results.push_back(measure(stride, Opcode::Stride, i));
  bind(op_->getResults(), results);
}

bool Translator::translateView() {
  auto allMixed = [&](ArrayRef<OpFoldResult> values) {
    return llvm::map_to_vector(values, [&](OpFoldResult value) { return ofMixed(value); });
  };
  if (isa<memref::AssumeAlignmentOp, memref::DistinctObjectsOp>(op_)) {
    bind(op_->getResults(), all(op_->getOperands()));
    return true;
  }
  if (auto level = dyn_cast<LevelOp>(op_)) {
    bindResult(compute({.opcode = Opcode::Level,
                        .a = of(level.getImage()),
                        .b = of(level.getLevel()),
                        .number = describe(level, Storage::Device)},
                       true));
    return true;
  }
  if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op_)) {
    translateMetadata(metadata);
    return true;
  }
  if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op_)) {
    bindResult(reinterpret(cast, cast.getSource(), ofMixed(cast.getMixedOffsets()[0]),
                           allMixed(cast.getMixedSizes()), allMixed(cast.getMixedStrides())));
    return true;
  }
  if (!isa<memref::CastOp, memref::MemorySpaceCastOp, memref::SubViewOp, memref::TransposeOp,
           memref::CollapseShapeOp, memref::ExpandShapeOp, memref::ReshapeOp, memref::ViewOp,
           vector::TypeCastOp>(op_))
    return false;

  Value result = op_->getResult(0);
  Instruction view = {
      .opcode = Opcode::Cast, .a = of(op_->getOperand(0)), .number = describe(result, Storage::Device)};
  auto type = cast<MemRefType>(result.getType());
  ArrayRef<int64_t> inner = laneShapeOf(result);
  if (auto window = dyn_cast<memref::SubViewOp>(op_)) {
    view.opcode = Opcode::Subview;
    llvm::SmallBitVector dropped = window.getDroppedDims();
    for (unsigned i = 0; i < dropped.size(); ++i)
      view.list.insert(view.list.end(),
                       {ofMixed(window.getMixedOffsets()[i]), ofMixed(window.getMixedSizes()[i]),
                        ofMixed(window.getMixedStrides()[i]), dropped[i] ? kNone : 0});
    for (int64_t size : inner)
      view.list.insert(view.list.end(), {indexConstant(0), indexConstant(size), indexConstant(1), 0});
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(op_)) {
    view.opcode = Opcode::Transpose;
    for (unsigned i = 0; i < asStored(type).getRank(); ++i)
      view.list.push_back(i < type.getRank() ? transpose.getPermutation().getDimPosition(i) : i);
  } else if (auto bytes = dyn_cast<memref::ViewOp>(op_)) {
    view.opcode = Opcode::Pun;
    view.b = of(bytes.getByteShift());
    llvm::append_range(view.list, extentsOf(type, bytes.getSizes()));
  } else if (isa<vector::TypeCastOp>(op_)) {
    view.opcode = Opcode::Pun;
    view.b = indexConstant(0);
    llvm::append_range(view.list, extentsOf(type, {}));
  } else if (!isa<memref::CastOp, memref::MemorySpaceCastOp>(op_)) {
    view.opcode = Opcode::Reshape;
    for (int64_t i = 0; i < type.getRank(); ++i) {
      Register extent = indexConstant(1);
      if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op_)) {
        ReassociationIndices group = collapse.getReassociationIndices()[i];
        for (int64_t member : group)
          extent = lanes("muli", kIndex, {extent, dimension(view.a, member)});
      } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op_)) {
        extent = ofMixed(expand.getMixedOutputShape()[i]);
      } else if (type.isDynamicDim(i)) {
        Value shape = cast<memref::ReshapeOp>(op_).getShape();
        extent = lanes("index_cast", {elementOf(getElementTypeOrSelf(shape)), kIndex},
                       load(of(shape), indexConstant(i)));
      } else {
        extent = indexConstant(type.getDimSize(i));
      }
      view.list.push_back(extent);
    }
    for (int64_t size : inner)
      view.list.push_back(indexConstant(size));
  }
  bindResult(compute(view, true));
  return true;
}

} // namespace texel::reference
