// Matrices, bit fields, packing, and Texel's own subgroup operations, by their documented formulas.
#include "compiler/dialect/Graphics.h"
#include "compiler/reference/translator/Translator.h"

#include <cmath>

namespace texel::reference {
namespace {

constexpr ElementType kWord = {ScalarKind::Integer, 32};

/// What an exclusive scan gives its first lane.
uint64_t identityOf(gpu::AllReduceOperation kind, ElementType type) {
  using enum gpu::AllReduceOperation;
  uint64_t ones = lowBits(UINT64_MAX, type.bits);
  if (kind == MINNUMF || kind == MINIMUMF || kind == MAXNUMF || kind == MAXIMUMF)
    return fromNumber(type, kind == MINNUMF || kind == MINIMUMF ? HUGE_VAL : -HUGE_VAL);
  if (kind == MINSI || kind == MAXSI)
    return kind == MINSI ? ones >> 1U : ones ^ (ones >> 1U);
  return kind == MUL ? fromNumber(type, 1) : kind == AND || kind == MINUI ? ones : 0;
}

} // namespace

Register Translator::determinant(ArrayRef<Lane> matrix, size_t size) {
  if (size == 1)
    return scalar(matrix[0]);
  ElementType type = elementOf(op_->getOperand(0).getType());
  Register total = kNone;
  for (size_t column = 0; column < size; ++column) {
    Register term = lanes("mulf", type, {scalar(matrix[column]), minorOf(matrix, size, 0, column)});
    total = column == 0 ? term : lanes(column % 2 == 0 ? "addf" : "subf", type, {total, term});
  }
  return total;
}

Register Translator::minorOf(ArrayRef<Lane> matrix, size_t size, size_t row, size_t column) {
  LaneList kept;
  for (auto [lane, held] : llvm::enumerate(matrix))
    if (lane / size != row && lane % size != column)
      kept.push_back(held);
  return determinant(kept, size - 1);
}

void Translator::translateMatrix() {
  Type result = op_->getResult(0).getType();
  ElementType type = elementOf(getElementTypeOrSelf(result));
  LaneList x = unpack(op_->getOperand(0));
  size_t size = vectorShapeOf(op_->getOperand(0).getType()).back();
  if (isa<MatmulOp>(op_)) {
    LaneList y = unpack(op_->getOperand(1));
    size_t columns = y.size() / size;
    return bindResult(generate(result, [&](const Position &at) {
      size_t lane = laneOf(at, vectorShapeOf(result));
      Register sum = kNone;
      for (size_t k = 0; k < size; ++k) {
        Register product =
            lanes("mulf", type,
                  {scalar(x[(lane / columns * size) + k]), scalar(y[(k * columns) + (lane % columns)])});
        sum = k == 0 ? product : lanes("addf", type, {sum, product});
      }
      return Lane{sum};
    }));
  }
  Register whole = determinant(x, size);
  if (isa<DeterminantOp>(op_))
    return bindResult(whole);
  bindResult(generate(result, [&](const Position &at) {
    Register minor = minorOf(x, size, at[1], at[0]);
    return Lane{lanes("divf", type, {(at[0] + at[1]) % 2 == 0 ? minor : lanes("negf", type, minor), whole})};
  }));
}

bool Translator::translateBits() {
  if (!isa<ExtractBitsOp, InsertBitsOp, ReverseBitsOp>(op_))
    return false;
  ElementType type = elementOf(op_->getResult(0).getType());
  Registers in = all(op_->getOperands());
  if (isa<ReverseBitsOp>(op_)) {
    bindResult(lanes("reverse_bits", type, in));
    return true;
  }
  Register offset = spread(in[in.size() - 2], type.lanes);
  Register count = spread(in.back(), type.lanes);
  if (auto field = dyn_cast<ExtractBitsOp>(op_))
    bindResult(lanes(field.getIsSigned() ? "signed_field" : "field", type, {in[0], offset, count}));
  else
    bindResult(lanes("ori", type,
                     {lanes("without_field", type, {in[0], offset, count}),
                      lanes("as_field", type, {in[1], offset, count})}));
  return true;
}

bool Translator::translatePacking() {
  auto packing = dyn_cast<PackOp>(op_);
  auto unpacking = dyn_cast<UnpackOp>(op_);
  if (!packing && !unpacking)
    return false;
  auto format = static_cast<uint8_t>(packing ? packing.getFormat() : unpacking.getFormat());
  ElementType type = elementOf(packing ? packing.getValue().getType() : unpacking.getType());
  ElementType words = {kWord.kind, kWord.bits, type.lanes};
  Register channels = constant({{0, 1, 2, 3}});
  Register in = of(op_->getOperand(0));
  bindResult(packing ? reduce("ori", words, lanes("pack", {type, words, format}, {in, channels}))
                     : lanes("unpack", {words, type, format}, {spread(in, type.lanes), channels}));
  return true;
}

bool Translator::translateSubgroup() {
  if (!meetsSubgroup(op_))
    return false;
  ElementType type = op_->getNumOperands() == 0 ? kBool : elementOf(op_->getOperand(0).getType());
  Register x = op_->getNumOperands() == 0 ? kNone : of(op_->getOperand(0));
  auto across = [&](StringRef function, ElementType of, Register value) {
    return wait({.opcode = Opcode::SubgroupReduce,
                 .rule = {of, of},
                 .a = value,
                 .function = laneFunction(function),
                 .list = {0, 1}});
  };
  auto first = [&](ElementType of, Register value) {
    return wait({.opcode = Opcode::Broadcast, .rule = {of, of}, .a = value});
  };
  auto laneId = [&] {
    return compute({.opcode = Opcode::Builtin, .rule = {.mode = static_cast<uint8_t>(Builtin::LaneId)}});
  };

  if (auto scan = dyn_cast<SubgroupScanOp>(op_)) {
    Datum identity;
    identity.lanes.fill(identityOf(kindOf(scan), type));
    bindResult(wait({.opcode = Opcode::SubgroupScan,
                     .rule = {type, type},
                     .a = x,
                     .b = scan.getExclusive() ? constant(identity) : kNone,
                     .function = laneFunction(combinerOf(scan.getKind(), type.isFloat()))}));
  } else if (isa<SubgroupBallotOp>(op_)) {
    ElementType mask = {kWord.kind, kWord.bits, 4};
    bindResult(across(
        "ori", mask, lanes("lane_bit", mask, {spread(x, 4), spread(laneId(), 4), constant({{0, 1, 2, 3}})})));
  } else if (auto vote = dyn_cast<SubgroupVoteOp>(op_)) {
    if (kindOf(vote) == Vote::Equal) {
      ElementType answers = {kBool.kind, kBool.bits, type.lanes};
      auto equality = type.isFloat() ? static_cast<uint8_t>(arith::CmpFPredicate::OEQ) : uint8_t{0};
      x = reduce("andi", answers,
                 lanes(type.isFloat() ? "cmpf" : "cmpi", {type, answers, equality}, {x, first(type, x)}));
    }
    bindResult(across(kindOf(vote) == Vote::Any ? "ori" : "andi", kBool, x));
  } else if (auto swap = dyn_cast<QuadSwapOp>(op_)) {
    Register neighbour = lanes("xori", kIndex, {laneId(), indexConstant(distanceOf(swap))});
    bindResult(wait({.opcode = Opcode::Broadcast, .rule = {type, type}, .a = x, .b = neighbour}));
  } else {
    Register own = laneId();
    bindResult(compare(arith::CmpIPredicate::eq, kIndex, own, first(kIndex, own)));
  }
  return true;
}

bool Translator::translateGraphics() {
  if (!isMatrixOperation(op_))
    return translateBits() || translatePacking() || translateSubgroup();
  translateMatrix();
  return true;
}

} // namespace texel::reference
