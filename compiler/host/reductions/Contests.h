// Values that a loop replaces whenever a term beats the best so far: an extremum that is spelled with a
// comparison, and what is kept with it, such as its index.
#pragma once

#include "compiler/host/reductions/Chains.h"

namespace texel {

struct Contest {
  /// Positions among the carried values: the best term, and then what is kept with it.
  SmallVector<unsigned, 2> members;
  /// The comparison, and its value where the term wins.
  Value test;
  bool winsIf = true;
  /// MINSI, MAXSI, MINUI, MAXUI, or for floats MINNUMF or MAXNUMF, since a NaN never wins.
  Kind kind = Kind::MAXSI;
  bool laterWinsTies = false;
};

/// The contest whose best term is the carried value at `position`, if nothing else sees its members.
std::optional<Contest> contestOf(scf::ForOp loop, unsigned position);

} // namespace texel
