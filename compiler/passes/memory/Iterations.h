// How many loop iterations a kernel takes. lavapipe ends all the loops of a shader once they have run 65,535
// in all, and says nothing.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// The iterations to allow for the loop that a later pass makes of an operation; 0 if none does.
uint64_t hiddenIterations(Operation *op);

/// Whether an invocation could run long enough to be cut, or to need a budget. For a kernel whose grid is not
/// yet mapped.
bool mayLoopLong(func::FuncOp kernel);

/// Of a loop and those around it, the likeliest to run for ever: the outermost `scf.while`, else the
/// outermost of unknown length, else the outermost.
Operation *suspectAround(Operation *loop);

} // namespace texel
