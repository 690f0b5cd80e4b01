// The scalar and vector operations of a Program's host code.
#pragma once

#include "compiler/core/program/Program.h"

namespace texel {

/// A lane as a signed number; i1's true is -1.
int64_t signedLane(const Array &value, size_t lane = 0);

/// The result of Extract, Pack or a lane-by-lane operation. Throws Error, at the op, where MLIR
/// leaves it undefined.
Array evaluateArithmetic(const HostOp &op, std::span<const Array *const> operands);

} // namespace texel
