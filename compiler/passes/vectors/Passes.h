// From vectors of any shape to scalars and vectors of 2 to 4. Passes.td says what each pass does.
#pragma once

#include "compiler/passes/Passes.h"

namespace texel {

PassFunction decomposeVectors, lowerVectorAccesses, splitVectors, alignQuads;

} // namespace texel
