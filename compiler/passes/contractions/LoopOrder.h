// Which of a contraction's parallel loops become the axes of its grid.
#pragma once

#include "compiler/dialect/Texel.h"

namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace texel {

/// Puts the loops of a sum of products in the order of its output's dimensions, so that neighbours along x
/// are neighbours in memory. A tile spans the last three, and needs each of two inputs to stay put along one
/// on which the other moves; if only an earlier loop gives it that, as in an NCDHW convolution, that one
/// comes third from last. This changes the kernel's grid and parameters, so it is done only where
/// `mayAddStages`.
void orderForTiles(linalg::LinalgOp op, SmallVectorImpl<unsigned> &parallel);

} // namespace texel
