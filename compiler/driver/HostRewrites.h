// Rewrites operations of host code that no HostOp performs exactly, as others that do.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Returns the first of the operations that now stand for `op`; `op` itself, if it needs no rewriting.
Operation *rewriteForHost(Operation *op);

} // namespace texel
