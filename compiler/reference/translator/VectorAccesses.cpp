// Loads and stores of vectors. Each element is an access of its own, under the usual rule for its range.
#include "compiler/reference/translator/Translator.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace texel::reference {

struct Translator::LaneAccess {
  Registers indices;
  /// The element is left alone unless all of these hold.
  Registers conditions;
};

void Translator::accessLanes(Value memref, Value stored, ArrayRef<Lane> otherwise,
                             function_ref<LaneAccess(Position)> accessAt) {
  Type type = stored ? stored.getType() : op_->getResult(0).getType();
  Type element = getElementTypeOrSelf(memref);
  int64_t count = lanesOf(element);
  ArrayRef<int64_t> outer = vectorShapeOf(type).drop_back(vectorShapeOf(element).size());
  LaneList all = stored ? unpack(stored) : LaneList(lanesOf(type));
  for (int64_t first = 0; first < std::ssize(all); first += count) {
    LaneAccess access = accessAt(positionOf(first / count, outer));
    auto touch = [&]() -> Registers {
      if (!stored)
        return {load(of(memref), access.indices)};
      store(of(memref), access.indices, element, pack(ArrayRef(all).slice(first, count), element));
      return {};
    };
    auto skip = [&] {
      return stored ? Registers()
                    : Registers{pack(otherwise.slice(first % otherwise.size(), count), element)};
    };
    Register wanted = kNone;
    for (Register condition : access.conditions)
      wanted = wanted == kNone ? condition : lanes("andi", kBool, {wanted, condition});
    Registers loaded =
        wanted == kNone ? touch() : branch(wanted, ArrayRef(element).drop_front(stored ? 1 : 0), touch, skip);
    if (!stored)
      llvm::copy(unpack(loaded[0], element), all.begin() + first);
  }
  if (!stored)
    bindResult(pack(all, type));
}

void Translator::translateTransfer(VectorTransferOpInterface op, Value stored, Value padding) {
  AffineMap map = op.getPermutationMap();
  SmallVector<LaneList> masks = {outerMask(), op.getMask() ? unpack(op.getMask()) : LaneList()};
  accessLanes(op.getBase(), stored, padding ? unpack(padding) : LaneList(), [&](const Position &at) {
    LaneAccess access = {all(op.getIndices())};
    // A mask has the memref's dimensions that the vector moves along, in the memref's order.
    int64_t maskLane = 0;
    for (auto [axis, index] : llvm::enumerate(access.indices)) {
      std::optional<unsigned> along = map.getResultPosition(getAffineDimExpr(axis, op.getContext()));
      if (!along)
        continue;
      maskLane = (maskLane * op.getVectorType().getDimSize(*along)) + at[*along];
      index = lanes("addi", kIndex, {index, indexConstant(at[*along])});
      if (!op.isDimInBounds(*along))
        access.conditions.push_back(
            compare(arith::CmpIPredicate::ult, kIndex, index, dimension(of(op.getBase()), axis)));
    }
    for (const LaneList &mask : masks)
      if (!mask.empty())
        access.conditions.push_back(scalar(mask[maskLane]));
    return access;
  });
}

void Translator::translateContiguous(Value memref, Registers first, Value stored, Value mask,
                                     Value otherwise) {
  bool packed = isa<vector::ExpandLoadOp, vector::CompressStoreOp>(op_);
  LaneList set = mask ? unpack(mask) : LaneList();
  Register taken = kNone;
  accessLanes(memref, stored, otherwise ? unpack(otherwise) : LaneList(), [&](const Position &at) {
    LaneAccess access = {first};
    for (auto [index, step] : llvm::zip(llvm::reverse(access.indices), llvm::reverse(at)))
      index = lanes("addi", kIndex, {index, indexConstant(step)});
    if (mask)
      access.conditions = {scalar(set[laneOf(at, vectorShapeOf(mask.getType()))])};
    if (packed) {
      access.indices.back() = at.back() == 0 ? first.back() : taken;
      taken = lanes("addi", kIndex, {access.indices.back(), access.conditions[0]});
    }
    return access;
  });
}

void Translator::translateScattered(Value memref, ValueRange first, Value steps, Value stored, Value mask,
                                    Value otherwise) {
  SmallVector<LaneList> masks = {unpack(mask), outerMask()};
  LaneList offsets = unpack(steps);
  LaneRule toIndex = {elementOf(getElementTypeOrSelf(steps)), kIndex};
  Registers sizes;
  Register start = indexConstant(0);
  for (auto [axis, index] : llvm::enumerate(first)) {
    sizes.push_back(lanes("maxsi", kIndex, {dimension(of(memref), axis), indexConstant(1)}));
    start = lanes("addi", kIndex, {lanes("muli", kIndex, {start, sizes.back()}), of(index)});
  }
  accessLanes(memref, stored, otherwise ? unpack(otherwise) : LaneList(), [&](const Position &at) {
    int64_t lane = laneOf(at, vectorShapeOf(steps.getType()));
    // An offset runs on from one row into the next.
    LaneAccess access = {Registers(sizes.size())};
    Register &rest = access.indices[0];
    rest = lanes("addi", kIndex, {start, lanes("index_cast", toIndex, scalar(offsets[lane]))});
    for (size_t axis = sizes.size() - 1; axis > 0; --axis) {
      access.indices[axis] = lanes("remui", kIndex, {rest, sizes[axis]});
      rest = lanes("divui", kIndex, {rest, sizes[axis]});
    }
    for (const LaneList &set : masks)
      if (!set.empty())
        access.conditions.push_back(scalar(set[lane]));
    return access;
  });
}

bool Translator::translateVectorAccess() {
  auto mapped = [&](auto op) { return evaluate(op.getAffineMap(), all(op.getMapOperands())); };
  bool isAccess = true;
  TypeSwitch<Operation *>(op_)
      .Case([&](vector::TransferReadOp op) { translateTransfer(op, nullptr, op.getPadding()); })
      .Case([&](vector::TransferWriteOp op) { translateTransfer(op, op.getValueToStore(), nullptr); })
      .Case([&](vector::LoadOp op) { translateContiguous(op.getBase(), all(op.getIndices()), nullptr); })
      .Case([&](vector::StoreOp op) {
        translateContiguous(op.getBase(), all(op.getIndices()), op.getValueToStore());
      })
      .Case([&](affine::AffineVectorLoadOp op) { translateContiguous(op.getMemRef(), mapped(op), nullptr); })
      .Case([&](affine::AffineVectorStoreOp op) {
        translateContiguous(op.getMemRef(), mapped(op), op.getValue());
      })
      .Case<vector::MaskedLoadOp, vector::ExpandLoadOp>([&](auto op) {
        translateContiguous(op.getBase(), all(op.getIndices()), nullptr, op.getMask(), op.getPassThru());
      })
      .Case<vector::MaskedStoreOp, vector::CompressStoreOp>([&](auto op) {
        translateContiguous(op.getBase(), all(op.getIndices()), op.getValueToStore(), op.getMask());
      })
      .Case([&](vector::GatherOp op) {
        translateScattered(op.getBase(), op.getOffsets(), op.getIndices(), nullptr, op.getMask(),
                           op.getPassThru());
      })
      .Case([&](vector::ScatterOp op) {
        translateScattered(op.getBase(), op.getOffsets(), op.getIndices(), op.getValueToStore(), op.getMask(),
                           nullptr);
      })
      .Default([&](Operation *) { isAccess = false; });
  return isAccess;
}

} // namespace texel::reference
