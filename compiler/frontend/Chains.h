// Mip chains, and the views of their levels.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

namespace attr {
/// On an allocation of host code, or on an argument or a result of the entry.
constexpr llvm::StringLiteral kMips = "texel.mips";
} // namespace attr

/// The `texel.level` that a chain of views starts from; null if there is none.
LevelOp levelBehind(Value view);

/// Whether it may stand for the whole of an image with `texel.mips`.
bool mayBeChain(Value memref);

/// Whether it may stand for a part or a level of one, or for a level of any other image.
bool mayLieInChain(Value memref);

/// Whether they view levels of one image whose numbers differ by a constant.
bool areDifferentLevels(Value a, Value b);

/// Checks a `texel.level`, or an operation's `texel.mips`.
LogicalResult checkChainOperation(Operation *op);

/// An image and the argument that holds its previous frame have a chain if either asks for one.
void shareChainsWithPrevious(Signature &signature);

} // namespace texel
