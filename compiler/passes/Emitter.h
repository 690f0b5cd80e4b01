// Short ways to write arithmetic. Nothing folds here; texel-simplify does that.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Inserts before an operation, at its location less its name. Constants take the type of another value, lane
/// by lane.
class Emitter : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  explicit Emitter(Operation *before);

  Value integer(Type type, int64_t value);
  Value real(Type type, double value);
  Value i32(int64_t value) { return integer(getI32Type(), value); }
  Value f32(double value) { return real(getF32Type(), value); }
  Value boolean(bool value) { return integer(getI1Type(), value ? 1 : 0); }
  Value zero(Type type);
  /// A constant of `model`'s type.
  Value like(Value model, int64_t value) { return integer(model.getType(), value); }

  Value add(Value a, Value b);
  Value sub(Value a, Value b);
  Value mul(Value a, Value b);
  Value divS(Value a, Value b);
  Value divU(Value a, Value b);
  Value remU(Value a, Value b);
  Value minS(Value a, Value b);
  Value maxS(Value a, Value b);
  Value minU(Value a, Value b);
  Value bitAnd(Value a, Value b);
  Value bitOr(Value a, Value b);
  Value bitXor(Value a, Value b);
  Value bitNot(Value a);
  Value shl(Value a, Value b);
  Value shrU(Value a, Value b);
  Value shrS(Value a, Value b);
  Value compare(arith::CmpIPredicate predicate, Value a, Value b);
  /// 0 <= index < extent
  Value inRange(Value index, Value extent) { return compare(arith::CmpIPredicate::ult, index, extent); }
  /// The conjunction, where null stands for true.
  Value both(Value a, Value b) { return a && b ? bitAnd(a, b) : a ? a : b; }
  Value select(Value condition, Value a, Value b);
  /// Between `index` and integers, by sign.
  Value cast(Value value, Type type);

  /// A scalar as it is, or in every lane of a vector type.
  Value splat(Value scalar, Type type);
  /// A scalar is its own lane 0.
  Value lane(Value value, int64_t index);
  /// A vector, or the only value.
  Value pack(ValueRange lanes);

  /// Where `index` lands in [0, extent) by an edge rule; `zero` just keeps it in range. The extent is at
  /// least 1.
  Value applyEdge(Edge edge, Value index, Value extent);

  /// Moves `op` into an `scf.if`; where that is false its results are zero. A null condition does nothing.
  void guard(Operation *op, Value condition);
};

/// The predicate of an `arith.cmpi` or an `index.cmp`.
std::optional<arith::CmpIPredicate> integerPredicateOf(Operation *op);

/// Replaces all of an operation's results, passing their labels on, and erases it.
void replaceOp(Operation *op, ValueRange values);

} // namespace texel
