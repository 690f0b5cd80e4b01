// Bit fields and bit reversal. Vulkan has instructions for words alone.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel {

/// Null for any other operation.
Term expandBitField(Operation *op, Terms in);

} // namespace texel
