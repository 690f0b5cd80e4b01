// The cost model of fusion. docs/performance.md gives the measurements behind it.
#pragma once

#include "compiler/host/fusion/Tiling.h"

namespace texel::fusion {

struct Estimate {
  /// In the time of one instruction on all lanes of the device; infinite if there is an obstacle.
  double time = 0;
  /// The block that gives it.
  Dim3 block = {1, 1, 1};
  /// How often the launch that is repeated most is computed, against the source.
  double repeats = 1;
  /// Why the kernel would be too large, or not legal; else empty.
  std::string obstacle;
  /// Where it is to go through workgroup memory; `block` then means nothing.
  std::optional<Tiling> tiling;
};

Estimate estimate(const Group &group, const Context &context);

} // namespace texel::fusion
