// Lets one launch take several steps of a host loop.
#pragma once

#include "compiler/host/fusion/Chain.h"

namespace texel::fusion {

/// Where the loop only launches, and the cost model favours fusing its turns, repeats its body. A short loop
/// of constant length goes altogether; any other keeps a loop for the turns that are left over.
void unrollSteps(scf::ForOp loop, Context &context);

} // namespace texel::fusion
