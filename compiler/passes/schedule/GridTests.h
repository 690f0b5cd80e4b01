// A kernel that opens with `if (x < width && y < height)` has a smaller grid, and no branch.
#pragma once

#include "compiler/passes/Launch.h"

namespace texel {

struct GridLimit {
  unsigned axis;
  /// The same for all invocations.
  Value end;
  bool isSigned;
};

/// Takes such tests out of the branches around all that the kernel does.
SmallVector<GridLimit> takeGridTests(func::FuncOp kernel);

/// The lesser of a grid's extent and a limit, computed anew at the emitter's place.
Value applyLimit(Emitter &emit, Value extent, const GridLimit &limit);

} // namespace texel
