// The operations on vectors that multiply or combine lanes. Each starts from its accumulator, and takes the
// lanes in row-major order.
#include "compiler/reference/translator/Translator.h"

#include <cmath>

namespace texel::reference {
namespace {

/// What a reduction of no lanes gives.
uint64_t neutralOf(vector::CombiningKind kind, ElementType type) {
  using enum vector::CombiningKind;
  uint64_t ones = lowBits(UINT64_MAX, type.bits);
  switch (kind) {
  case MUL:
    return fromNumber(type, 1);
  case AND:
  case MINUI:
    return ones;
  case MINSI:
    return ones >> 1U;
  case MAXSI:
    return ones ^ (ones >> 1U);
  case MINIMUMF:
    return fromNumber(type, HUGE_VAL);
  case MAXIMUMF:
    return fromNumber(type, -HUGE_VAL);
  case MINNUMF:
  case MAXNUMF:
    return fromNumber(type, NAN);
  default:
    return 0;
  }
}

} // namespace

void Translator::accumulate(Lane &total, vector::CombiningKind kind, Lane value, ArrayRef<Lane> mask,
                            int64_t lane) {
  ElementType type = elementOf(getElementTypeOrSelf(op_->getResult(0)));
  auto whole = dyn_cast<vector::ReductionOp>(op_);
  bool isFree =
      whole && type.isFloat() && bitEnumContainsAll(whole.getFastmath(), arith::FastMathFlags::reassoc);
  LaneRule rule = {type, type, isFree ? kReassociate : uint8_t{0}};
  Lane next = {
      lanes(combinerOf(stringifyCombiningKind(kind), type.isFloat()), rule, {scalar(total), scalar(value)})};
  total = mask.empty() ? next : Lane{choose(scalar(mask[lane]), next, total)};
}

void Translator::translateContraction(vector::ContractionOp op) {
  ElementType type = elementOf(getElementTypeOrSelf(op.getAcc()));
  auto widened = [&](Value factor) {
    LaneList all = unpack(factor);
    ElementType own = elementOf(getElementTypeOrSelf(factor));
    for (Lane &lane : all)
      lane = {own == type ? scalar(lane)
                          : lanes(type.isFloat() ? "extf" : "extsi", {own, type}, scalar(lane))};
    return all;
  };
  LaneList left = widened(op.getLhs());
  LaneList right = widened(op.getRhs());
  LaneList totals = unpack(op.getAcc());
  LaneList mask = outerMask();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Position bounds;
  op.getIterationBounds(bounds);
  for (int64_t point = 0; point < elementCount({bounds.begin(), bounds.end()}); ++point) {
    Position at = positionOf(point, bounds);
    auto laneIn = [&](unsigned operand) {
      return laneOf(applyPermutationMap<int64_t>(maps[operand], at),
                    vectorShapeOf(op->getOperand(operand).getType()));
    };
    Register product =
        lanes(combinerOf("mul", type.isFloat()), type, {left[laneIn(0)].holder, right[laneIn(1)].holder});
    accumulate(totals[laneIn(2)], op.getKind(), {product}, mask, point);
  }
  bindResult(pack(totals, op.getType()));
}

void Translator::translateScan(vector::ScanOp op) {
  ArrayRef<int64_t> shape = op.getSourceType().getShape();
  uint64_t axis = op.getReductionDim();
  LaneList in = unpack(op.getSource());
  LaneList totals = unpack(op.getInitialValue());
  Register scanned = generate(op.getDestType(), [&](Position at) {
    Position others = at;
    others.erase(others.begin() + axis);
    Lane &total = totals[laneOf(others, op.getInitialValueType().getShape())];
    // An inclusive scan has no use for its initial value.
    if (at[axis] == 0)
      return op.getInclusive() ? total = in[laneOf(at, shape)] : total;
    at[axis] -= op.getInclusive() ? 0 : 1;
    accumulate(total, op.getKind(), in[laneOf(at, shape)]);
    return total;
  });
  bind(op_->getResults(), {scanned, pack(totals, op.getInitialValueType())});
}

bool Translator::translateVectorReduction() {
  if (!isa<vector::ContractionOp, vector::ScanOp, vector::ReductionOp, vector::MultiDimReductionOp,
           vector::OuterProductOp, vector::FMAOp>(op_))
    return false;
  Type resultType = op_->getResult(0).getType();
  ElementType type = elementOf(getElementTypeOrSelf(resultType));
  LaneList in = unpack(op_->getOperand(0));
  LaneList mask = outerMask();
  LaneList totals;

  if (auto contraction = dyn_cast<vector::ContractionOp>(op_)) {
    translateContraction(contraction);
    return true;
  }
  if (auto scan = dyn_cast<vector::ScanOp>(op_)) {
    translateScan(scan);
    return true;
  }
  if (auto fma = dyn_cast<vector::FMAOp>(op_)) {
    for (auto [a, b, c] : llvm::zip(in, unpack(fma.getRhs()), unpack(fma.getAcc())))
      totals.push_back({lanes("fma", type, {scalar(a), scalar(b), scalar(c)})});
  } else if (auto whole = dyn_cast<vector::ReductionOp>(op_)) {
    bool startsWithLane = !whole.getAcc() && mask.empty();
    totals = {startsWithLane   ? in[0]
              : whole.getAcc() ? Lane{of(whole.getAcc())}
                               : Lane{constant({{neutralOf(whole.getKind(), type)}})}};
    for (size_t lane = startsWithLane ? 1 : 0; lane < in.size(); ++lane)
      accumulate(totals[0], whole.getKind(), in[lane], mask, lane);
  } else if (auto partial = dyn_cast<vector::MultiDimReductionOp>(op_)) {
    totals = unpack(partial.getAcc());
    for (auto [lane, value] : llvm::enumerate(in)) {
      Position kept;
      for (auto [axis, index] : llvm::enumerate(positionOf(lane, partial.getSourceVectorType().getShape())))
        if (!partial.isReducedDim(axis))
          kept.push_back(index);
      accumulate(totals[laneOf(kept, vectorShapeOf(resultType))], partial.getKind(), value, mask, lane);
    }
  } else {
    auto outer = cast<vector::OuterProductOp>(op_);
    LaneList right = unpack(outer.getRhs());
    totals = outer.getAcc() ? unpack(outer.getAcc()) : LaneList(lanesOf(resultType));
    for (auto [lane, total] : llvm::enumerate(totals)) {
      Register a = scalar(in[lane / right.size()]);
      Register b = scalar(right[lane % right.size()]);
      if (!outer.getAcc()) {
        total = {lanes(combinerOf("mul", type.isFloat()), type, {a, b})};
      } else if (type.isFloat() && outer.getKind() == vector::CombiningKind::ADD) {
        Lane fused = {lanes("fma", type, {a, b, scalar(total)})};
        total = mask.empty() ? fused : Lane{choose(scalar(mask[lane]), fused, total)};
      } else {
        accumulate(total, outer.getKind(), {lanes(combinerOf("mul", type.isFloat()), type, {a, b})}, mask,
                   lane);
      }
    }
  }
  bindResult(pack(totals, resultType));
  return true;
}

} // namespace texel::reference
