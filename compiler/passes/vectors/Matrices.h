// The operations on matrices, as arithmetic on their rows and lanes.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

void expandMatrixOperation(Operation *op);

} // namespace texel
