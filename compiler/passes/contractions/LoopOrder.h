// Which of a contraction's parallel loops become the axes of its grid.
#pragma once

#include "compiler/dialect/Texel.h"

namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace texel {

/// A tile spans the last three parallel loops, and needs each of two inputs to stay put along one on which
/// the other moves. If only an earlier loop gives it that, as in an NCDHW convolution, that one comes third
/// from last. This reorders the kernel's parameters, so it is done only where `mayAddStages`.
void orderForTiles(linalg::LinalgOp op, SmallVectorImpl<unsigned> &parallel);

} // namespace texel
