// Replaces the values of some types by one or more values of other types, throughout a kernel.
#pragma once

#include "compiler/passes/Lowering.h"
#include "compiler/passes/types/Formula.h"

namespace texel {

/// Handles control flow and the operations that only move lanes; a subclass handles arithmetic.
class Retyper {
public:
  explicit Retyper(Lowering &lowering) : lowering_(lowering) {}
  virtual ~Retyper() = default;

  LogicalResult run(func::FuncOp kernel);

protected:
  /// The scalar types that stand for `scalar`, or none if it stays.
  virtual SmallVector<Type, 2> partsOf(Type scalar) const = 0;
  /// Notes or refuses the emulation of `scalar`, which `op` takes or gives.
  virtual LogicalResult announce(Operation *op, Type scalar) = 0;
  /// The parts of all of an operation's results, from those of all its operands. Nothing if it is unknown.
  virtual std::optional<Terms> rewrite(Formula &emit, Operation *op, ArrayRef<Term> operands) = 0;

  /// A memref stays, whatever its elements.
  bool changes(Type type) const {
    return !isa<MemRefType>(type) && !partsOf(getElementTypeOrSelf(type)).empty();
  }
  /// The types of the parts, in order; a type that stays is its own part.
  SmallVector<Type> convertTypes(TypeRange types) const;
  Lowering &lowering() const { return lowering_; }

private:
  LogicalResult visit(Operation *op);
  Terms lookUp(Formula &emit, ValueRange values) const;
  void record(ValueRange originals, ValueRange parts);
  Terms moveLanes(Formula &emit, Operation *op) const;
  void rebuildControlFlow(Formula &emit, Operation *op);

  Lowering &lowering_;
  DenseMap<Value, SmallVector<Value, 2>> parts_;
  /// Blocks whose first arguments are the old ones, and how many those are.
  SmallVector<std::pair<Block *, unsigned>> blocks_;
};

/// A constant of `type` whose lanes are `convert` of those of `op`.
Term mapConstant(Formula &emit, arith::ConstantOp op, Type type, function_ref<Attribute(Attribute)> convert);

/// Whether the target computes with this scalar type.
bool isNative(Type scalar, const Target &target);

} // namespace texel
