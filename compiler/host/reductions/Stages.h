// Rewrites a kernel so that its workgroup shares its reductions.
#pragma once

#include "compiler/host/reductions/Sharing.h"

namespace texel {

struct SharedReduction {
  Reduction reduction;
  Profile profile;
  /// How many workgroups of a first stage share each point; 0 if there is no such stage.
  uint32_t parts = 0;
  /// The kernel's argument that holds the first value of their partial results; the others follow it. Each is
  /// indexed by the point's ids, z first, and then by the part.
  unsigned firstPartial = 0;
};

/// The kernel's grid stays as it is, and the invocations that lie in it run the rest of its code.
void shareReductions(func::FuncOp kernel, ArrayRef<SharedReduction> reductions, const Layout &layout);

/// Makes the kernel into the first stage of the last of `reductions`, which may need the others' totals. Its
/// grid has a workgroup for each part, along the first spare axis.
void makeFirstStage(func::FuncOp kernel, ArrayRef<SharedReduction> reductions, const Layout &layout);

} // namespace texel
