// How large a contraction is. The code is right at any size, so these need only be good guesses.
#pragma once

#include "compiler/passes/contractions/Contraction.h"

namespace texel {

struct Extents {
  /// The grid along x and y, and the layers of one batch.
  std::array<double, 3> grid;
  double batches;
  /// The steps of one sum.
  double steps;

  double work() const { return grid[0] * grid[1] * grid[2] * batches * steps; }
};

/// From what is constant, and else from the shapes that ids and counters index.
Extents guessExtents(const Contraction &contraction, const Lowering &lowering);

} // namespace texel
