// The reductions of a launched kernel that are worth sharing.
#pragma once

#include "compiler/host/reductions/Draft.h"
#include "compiler/host/reductions/Stages.h"

namespace texel {

struct Survey {
  /// Of the launch with the most points, by which all are planned.
  GridShape grid;
  /// Also those that must keep their order.
  SmallVector<SharedReduction, 1> reductions;
  /// Whether each point will still run a long loop by itself.
  bool keepsLongLoop = false;
};

/// A quick test, before a draft is made.
bool mayHoldReduction(FunctionOpInterface kernel);

/// The draft must be prepared.
Survey surveyOf(Draft &draft);

/// About how many invocations will share each point of this launch, if a first stage may be added.
uint64_t sharersOf(DispatchOp launch);

} // namespace texel
