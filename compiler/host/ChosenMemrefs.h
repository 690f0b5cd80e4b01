// A kernel's arguments must be different memories. Where host code chooses a memref at run time, and it may
// be another that the same kernel uses, the kernel has to make the choice itself.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// The roots of the memrefs that an operation takes, or uses from outside.
SetVector<Value> memoriesOf(Operation *op);

/// Whether `op` writes a memory that it may also reach through another memref from outside it.
bool mayMeetItself(Operation *op);

/// Turns the memrefs that branches and loops hand on into `arith.select`s, which a kernel can repeat. It
/// leaves them if one is allocated on the way; a run then refuses a launch whose memrefs turn out to be one.
LogicalResult spellChoicesAsSelects(func::FuncOp host);

} // namespace texel
