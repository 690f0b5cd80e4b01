// Values that a loop carries only to join terms to them, by one associative and commutative operation.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

using Kind = vector::CombiningKind;

struct Chain {
  Kind kind = Kind::ADD;
  /// Whether its steps round, so that their order shows in the result.
  bool rounds = false;
  /// The first step that rounds and may not be reordered, if there is one.
  Operation *ordered = nullptr;
  /// Whether its steps promise to meet no NaN.
  bool lacksNans = false;
};

/// Whether the operation has these fastmath flags, or gets them from `--relaxed`.
bool allows(Operation *op, arith::FastMathFlags flags);

/// How an operation joins the rest of its operands to this one; nothing if it is no such step.
std::optional<Chain> stepAt(OpOperand &operand);

/// The carried value at `position`, if it reaches the next turn through such steps, branches and inner loops
/// alone, and nothing else sees it on the way.
std::optional<Chain> chainOf(scf::ForOp loop, unsigned position);

/// The value that changes no other under this kind.
TypedAttr identityOf(const Chain &chain, Type type);

} // namespace texel
