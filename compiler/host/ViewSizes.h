// The host has no views, but it sizes grids and allocations by theirs.
#pragma once

#include "compiler/passes/Emitter.h"

namespace texel {

/// An extent of a memref, from the operands of the views that lead to it.
Value hostExtentOf(Emitter &emit, Value memref, int64_t dimension);

/// Rewrites in that way each `memref.dim` of a view or a table, and the sizes among a memref's metadata.
void resolveViewSizes(func::FuncOp host);

} // namespace texel
