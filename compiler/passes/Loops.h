// What several passes do with loops.
#pragma once

#include "compiler/passes/Emitter.h"

namespace texel {

/// How often a loop with constant bounds and a positive step runs.
std::optional<uint64_t> tripCount(scf::ForOp loop);

/// Replaces a loop with constant bounds by a copy of its body for each trip.
void unroll(scf::ForOp loop);

/// Replaces the loop by an `scf.while` whose counter cannot wrap around past the bound.
scf::WhileOp toWhile(scf::ForOp loop);

/// Moves a block's operations before `place`, with `arguments` for its own; returns what it yields.
SmallVector<Value> spliceBefore(Operation *place, Block &block, ValueRange arguments = {});

/// The operations inside `op`, and `op` itself.
uint64_t sizeOf(Operation *op);

/// Moves the pure operations that compute `value` before `place`, if they lie inside it and all can be.
bool hoistBefore(Operation *place, Value value);

} // namespace texel
