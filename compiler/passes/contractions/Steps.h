// The steps of a sum, numbered through all the loops of its nest, and taken in chunks.
#pragma once

#include "compiler/passes/contractions/Contraction.h"

namespace texel {

class Steps {
public:
  /// `uniform` has the prologue's values at any point.
  Steps(Emitter &emit, const Contraction &contraction, const IRMapping &uniform, uint32_t chunk);

  /// The chunks before the last, which are all whole.
  Value wholeChunks() const { return wholeChunks_; }
  /// The steps of the last chunk; none only if the sum has none.
  Value lastSteps() const { return lastSteps_; }

  /// The loops' counters at a step of a chunk. Past the sum's end they are those of some earlier step.
  SmallVector<Value> counters(Emitter &emit, Value chunk, Value step) const;
  void map(IRMapping &point, ValueRange counters) const;

private:
  struct Loop {
    Value counter;
    Value first;
    Value stride;
    /// At least 1.
    Value trips;
  };

  SmallVector<Loop> loops_;
  uint32_t chunk_;
  /// Into how many whole chunks the innermost loop divides, or 0.
  uint64_t chunksInLoop_ = 0;
  Value wholeChunks_;
  Value lastSteps_;
};

} // namespace texel
