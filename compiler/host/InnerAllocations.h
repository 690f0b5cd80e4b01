// A kernel cannot allocate, but bufferised code does so wherever it needs memory.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Moves each `memref.alloc` inside `work`, which is to be a kernel, out before it; or if it may run many
/// times, makes it the invocation's own memory.
LogicalResult removeInnerAllocations(Operation *work);

} // namespace texel
