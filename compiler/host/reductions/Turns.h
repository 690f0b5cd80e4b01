// Deals the turns of a nest out to the invocations that share it.
#pragma once

#include "compiler/host/reductions/Combiner.h"

namespace texel {

struct Turns {
  /// The trips of each loop, as unsigned words. Neighbouring invocations take neighbouring turns of the last.
  Terms trips;
  /// Joins one turn, given by a count from 0 for each loop, to a partial result.
  function_ref<Terms(ArrayRef<Term> turn, ArrayRef<Term> partial)> take;
  /// How many turns an invocation takes at once.
  uint32_t batch = 1;
  /// An estimate of how many there are.
  uint64_t expected = 0;
};

/// One of `parts` × `lanes` invocations.
struct Sharer {
  Term part;
  Term lane;
  uint32_t parts = 1;
  uint32_t lanes = 1;
};

/// The partial result of the sharer's turns. Which those are, and their order, follow from the sizes alone.
Terms takeShare(Formula &emit, const Turns &turns, const Sharer &sharer, const Combiner &combiner);

} // namespace texel
