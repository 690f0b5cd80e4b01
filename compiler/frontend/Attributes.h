// Reads the `texel.*` attributes of arguments and functions.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// On the arguments of a host function: see `openHostFunction`.
namespace attr {
constexpr llvm::StringLiteral kAliases = "texel.aliases";
constexpr llvm::StringLiteral kAllocated = "texel.allocated";
} // namespace attr

/// One to three positive sizes.
std::optional<Dim3> sizeIn(Attribute attribute);

/// A number, a list of numbers or a dense constant as a value of `element`; a scalar fills every lane.
std::optional<Array> valueOf(Attribute attribute, ElementType element);

/// Fills in what the attributes of argument `position` say. The signature's arguments have their names and
/// types.
LogicalResult readArgumentAttributes(FunctionOpInterface function, unsigned position, Signature &signature);

/// Fills in a kernel's grid and workgroup, from Texel's attributes or upstream's.
LogicalResult readLaunchAttributes(FunctionOpInterface kernel, Signature &signature);

} // namespace texel
