// Reads the `texel.*` attributes of arguments and functions.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// What `openEntry` leaves.
namespace attr {
/// On the entry's arguments: see `exposeMemory`.
constexpr llvm::StringLiteral kAliases = "texel.aliases";
constexpr llvm::StringLiteral kAllocated = "texel.allocated";
/// On a function that is host code, though nothing in it shows that any more.
constexpr llvm::StringLiteral kHost = "texel.host";
/// On the entry: a PrintAttr for each print. On a result that is a log: its name.
constexpr llvm::StringLiteral kPrints = "texel.prints";
constexpr llvm::StringLiteral kLog = "texel.log";
/// On a linalg operation: the name typed for its tensor.
constexpr llvm::StringLiteral kTensor = "texel.tensor";
} // namespace attr

/// One to three positive sizes.
std::optional<Dim3> sizeIn(Attribute attribute);

/// A number, lists of numbers or a dense constant as a value of `element`; a scalar fills every lane.
std::optional<Array> valueOf(Attribute attribute, ElementType element, const Shape &shape = {});

/// Fills in what the attributes of argument `position` say. The signature's arguments have their names and
/// types.
LogicalResult readArgumentAttributes(FunctionOpInterface function, unsigned position, Signature &signature);

/// Fills in a kernel's grid and workgroup, from Texel's attributes or upstream's.
LogicalResult readLaunchAttributes(FunctionOpInterface kernel, Signature &signature);

} // namespace texel
