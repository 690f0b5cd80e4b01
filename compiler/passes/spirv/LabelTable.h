// Hands the values' labels on past the serialiser, which knows only plain places.
#pragma once

#include "compiler/dialect/Texel.h"
#include "compiler/emit/ValueLabels.h"

namespace texel {

/// Gives each operation in a `spirv.module`'s functions a plain place, whose column picks its label.
ValueLabels takeLabels(Operation *spirvModule);

} // namespace texel
