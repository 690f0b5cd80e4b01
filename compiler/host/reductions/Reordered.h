#pragma once

#include "compiler/dialect/Texel.h"

namespace texel::attr {

/// A unit attribute on the host function: see `Program::reorders`.
constexpr llvm::StringLiteral kReorders = "texel.reorders";

} // namespace texel::attr
