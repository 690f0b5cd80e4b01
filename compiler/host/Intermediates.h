// The memrefs that host code allocates.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

namespace attr {
/// On an allocation that is written whole before anything reads it.
constexpr llvm::StringLiteral kOverwritten = "texel.overwritten";
/// On the host function: a MemoryAttr for each allocation that fusion has done away with.
constexpr llvm::StringLiteral kFusedAway = "texel.fused_away";
} // namespace attr

/// The name typed, or else its line.
std::string intermediateName(Value allocated);
FailureOr<Argument> describeIntermediate(Value allocated);

/// Erases an allocation of which only the sizes are used, and records it under `kFusedAway`.
void dropIfUnused(memref::AllocOp allocation);

} // namespace texel
