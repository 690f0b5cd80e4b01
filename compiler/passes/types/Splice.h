// Bits as lanes of another width.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel {

/// The bits of scalars as scalars of another type. The first of each holds the lowest.
Terms splice(ArrayRef<Term> scalars, Type scalar);

} // namespace texel
