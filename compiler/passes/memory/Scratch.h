// What moves to the Scratch binding, whose layout compiler/core/program/Scratch.h gives.
#pragma once

#include "compiler/core/program/Scratch.h"
#include "compiler/passes/Launch.h"

namespace texel {

namespace attr {
/// On an allocation that must keep its contents from one dispatch to the next.
constexpr llvm::StringLiteral kKept = "texel.kept";
} // namespace attr

/// The flattened tables and allocations that a run on this device keeps out of the shader.
SmallVector<Value> scratchMemrefs(func::FuncOp kernel, const Instruments &instruments);

/// The Scratch binding's words, added to the kernel's arguments if they are not yet there.
Value scratchBuffer(func::FuncOp kernel);

} // namespace texel
