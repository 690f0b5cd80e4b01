#include "compiler/passes/Emitter.h"

#include "compiler/frontend/Labels.h"

#include "mlir/Dialect/Index/IR/IndexAttrs.h"

namespace texel {
namespace {

Value constant(Emitter &emit, Type type, TypedAttr scalar) {
  auto vector = dyn_cast<VectorType>(type);
  return arith::ConstantOp::create(emit, vector ? TypedAttr(DenseElementsAttr::get(vector, Attribute(scalar)))
                                                : scalar);
}

} // namespace

std::optional<arith::CmpIPredicate> integerPredicateOf(Operation *op) {
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return test.getPredicate();
  auto predicate = op->getAttrOfType<index::IndexCmpPredicateAttr>("pred");
  return predicate ? arith::symbolizeCmpIPredicate(stringifyEnum(predicate.getValue())) : std::nullopt;
}

void replaceOp(Operation *op, ValueRange values) {
  for (auto [result, value] : llvm::zip(op->getResults(), values))
    passLabel(result, value);
  op->replaceAllUsesWith(values);
  op->erase();
}

Emitter::Emitter(Operation *before) : ImplicitLocOpBuilder(stepsOf(before->getLoc()), before) {}

Value Emitter::integer(Type type, int64_t value) {
  Type scalar = getElementTypeOrSelf(type);
  unsigned width = scalar.isIndex() ? IndexType::kInternalStorageBitWidth : scalar.getIntOrFloatBitWidth();
  return constant(*this, type, IntegerAttr::get(scalar, APInt(64, value, true).sextOrTrunc(width)));
}

Value Emitter::real(Type type, double value) {
  return constant(*this, type, getFloatAttr(getElementTypeOrSelf(type), value));
}

Value Emitter::zero(Type type) { return arith::ConstantOp::create(*this, getZeroAttr(type)); }

Value Emitter::add(Value a, Value b) { return arith::AddIOp::create(*this, a, b); }
Value Emitter::sub(Value a, Value b) { return arith::SubIOp::create(*this, a, b); }
Value Emitter::mul(Value a, Value b) { return arith::MulIOp::create(*this, a, b); }
Value Emitter::divS(Value a, Value b) { return arith::DivSIOp::create(*this, a, b); }
Value Emitter::divU(Value a, Value b) { return arith::DivUIOp::create(*this, a, b); }
Value Emitter::remU(Value a, Value b) { return arith::RemUIOp::create(*this, a, b); }
Value Emitter::minS(Value a, Value b) { return arith::MinSIOp::create(*this, a, b); }
Value Emitter::maxS(Value a, Value b) { return arith::MaxSIOp::create(*this, a, b); }
Value Emitter::minU(Value a, Value b) { return arith::MinUIOp::create(*this, a, b); }
Value Emitter::bitAnd(Value a, Value b) { return arith::AndIOp::create(*this, a, b); }
Value Emitter::bitOr(Value a, Value b) { return arith::OrIOp::create(*this, a, b); }
Value Emitter::bitXor(Value a, Value b) { return arith::XOrIOp::create(*this, a, b); }
Value Emitter::bitNot(Value a) { return bitXor(a, like(a, -1)); }
Value Emitter::shl(Value a, Value b) { return arith::ShLIOp::create(*this, a, b); }
Value Emitter::shrU(Value a, Value b) { return arith::ShRUIOp::create(*this, a, b); }
Value Emitter::shrS(Value a, Value b) { return arith::ShRSIOp::create(*this, a, b); }

Value Emitter::compare(arith::CmpIPredicate predicate, Value a, Value b) {
  return arith::CmpIOp::create(*this, predicate, a, b);
}

Value Emitter::select(Value condition, Value a, Value b) {
  return arith::SelectOp::create(*this, condition, a, b);
}

Value Emitter::cast(Value value, Type type) {
  return value.getType() == type ? value : arith::IndexCastOp::create(*this, type, value).getResult();
}

Value Emitter::splat(Value scalar, Type type) {
  return scalar.getType() == type ? scalar : vector::BroadcastOp::create(*this, type, scalar).getResult();
}

Value Emitter::lane(Value value, int64_t index) {
  return isa<VectorType>(value.getType()) ? vector::ExtractOp::create(*this, value, index).getResult()
                                          : value;
}

Value Emitter::pack(ValueRange lanes) {
  if (lanes.size() == 1)
    return lanes[0];
  return vector::FromElementsOp::create(*this, withLanes(lanes[0].getType(), std::ssize(lanes)), lanes);
}

Value Emitter::applyEdge(Edge edge, Value index, Value extent) {
  HelperScope scope(*this);
  Value last = sub(extent, like(extent, 1));
  if (edge == Edge::Zero)
    return minU(index, last);
  if (edge == Edge::Clamp)
    return scope.returning(minS(maxS(index, like(index, 0)), last),
                           {"clamp_index", "The nearest index that is in range.", "index size"});
  // -1 - index mirrors a negative index, and cannot overflow. Signed remainders are undefined in Vulkan.
  Value negative = named(compare(arith::CmpIPredicate::slt, index, like(index, 0)), "negative");
  Value mirrored = named(select(negative, bitNot(index), index), "mirrored");
  if (edge == Edge::Wrap) {
    Value rest = remU(mirrored, extent);
    return scope.returning(select(negative, sub(last, rest), rest),
                           {"wrap_index", "Brings an index in range by repeating the image.", "index size"});
  }
  Value rest = remU(mirrored, add(extent, extent));
  return scope.returning(
      minU(rest, sub(add(last, extent), rest)),
      {"mirror_index", "Brings an index in range by mirroring the image at its edges.", "index size"});
}

void Emitter::guard(Operation *op, Value condition) {
  if (!condition)
    return;
  InsertionGuard restore(*this);
  setInsertionPoint(op);
  auto branch = scf::IfOp::create(*this, op->getResultTypes(), condition, op->getNumResults() != 0);
  op->replaceAllUsesWith(branch);
  for (auto [result, guarded] : llvm::zip(op->getResults(), branch.getResults()))
    passLabel(result, guarded);
  op->setLoc(stepsOf(op->getLoc()));
  op->moveBefore(branch.thenBlock(), branch.thenBlock()->begin());
  if (op->getNumResults() == 0)
    return;
  setInsertionPointAfter(op);
  scf::YieldOp::create(*this, op->getResults());
  setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(*this,
                       llvm::map_to_vector(op->getResultTypes(), [&](Type type) { return zero(type); }));
}

} // namespace texel
