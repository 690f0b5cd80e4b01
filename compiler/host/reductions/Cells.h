// Accumulators that a loop keeps in memory.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

using IsAccess = function_ref<bool(Operation *)>;

/// Replaces the loads and stores of one element, which lie in `scf.for` and `scf.if` alone, by a value that
/// starts as `held`. Returns what it is at the block's end.
Value carryThrough(Block &block, IsAccess touches, Value held);

/// Where all that `loop` writes is elements that are the same in every turn, has it carry those: they are
/// loaded before it, and stored after it. Returns the loop that took its place, or else null.
///
/// An element out of range forgets what is stored to it, and a carried value does not. So the new loop is
/// only right if it turns out to be a reduction, in which nothing else sees these values.
scf::ForOp carryCells(scf::ForOp loop);

} // namespace texel
