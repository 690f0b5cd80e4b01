// The pass that tiles matrix products, convolutions and other sums of that shape.
#pragma once

#include "compiler/passes/Lowering.h"

namespace texel {

/// Runs on a simplified kernel that still has the source's ids.
LogicalResult tileContraction(func::FuncOp kernel, Lowering &lowering);

/// Whether it was tiled. Its schedule is then chosen, and its grid mapped.
bool isTiled(func::FuncOp kernel);

} // namespace texel
