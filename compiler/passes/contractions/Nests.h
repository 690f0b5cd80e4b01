// Brings a sum that was written as plain loops into the form that linalg's lowering has.
#pragma once

#include "compiler/passes/Launch.h"

namespace texel {

/// The axis, if the value is a global id as an i32.
std::optional<unsigned> axisOfId(Value value);

/// The kernel's loops, outermost first, if each is an `scf.for` directly in the one before; else none.
SmallVector<scf::ForOp> onlyNest(func::FuncOp kernel);

/// If all that a nest does is to update one element, has it carry that element instead, and store it once.
void carrySumInRegister(MutableArrayRef<scf::ForOp> nest);

/// Moves a loop, and all before it, out of any `scf.if` around it that only bounds ids. The caller must see
/// to it that they only read.
void liftFromTestsOfIds(scf::ForOp loop);

} // namespace texel
