// How parameters and resources reach a kernel. Passes.td says what each pass does.
#pragma once

#include "compiler/passes/Passes.h"

namespace texel {

namespace attr {
/// On a parameter that `texel.parameter` reads: the type that it had.
constexpr llvm::StringLiteral kParameterType = "texel.parameter_type";
/// A FieldAttr, on an appended memref that is a member of a block, with `shape` and `strides` for its own
/// dimensions; or on one that is a specialisation constant. Its lanes have 32 bits, but for a constant's.
constexpr llvm::StringLiteral kMember = "texel.member";
} // namespace attr

PassFunction splitParameters;

} // namespace texel
