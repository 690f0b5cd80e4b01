// Plain loops over the rows or columns that a reduction is done for.
#pragma once

#include "compiler/host/reductions/Draft.h"

namespace texel {

/// Where a kernel runs once, and reduces in loops whose turns each write elements of their own, makes those
/// loops the grid of its launches, and adopts the draft. If it returns false, the draft is spoilt.
bool makeGridOfRows(Draft &draft);

} // namespace texel
