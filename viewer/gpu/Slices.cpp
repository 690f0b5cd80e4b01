#include "viewer/gpu/Slices.h"

#include <algorithm>

namespace texel::gpu {

Slice Slicer::take(uint64_t most) {
  Slice slice{next_, {1, 1, 1}};
  size_t axis = 0;
  for (;; ++axis) {
    uint32_t left = std::min(count_[axis] - next_[axis], limit_[axis]);
    slice.size[axis] = static_cast<uint32_t>(std::clamp<uint64_t>(most, 1, left));
    if (axis == 2 || slice.size[axis] != count_[axis])
      break;
    most /= count_[axis];
  }
  next_[axis] += slice.size[axis];
  for (; axis < 2 && next_[axis] == count_[axis]; ++axis) {
    next_[axis] = 0;
    ++next_[axis + 1];
  }
  return slice;
}

void Pace::observe(uint64_t workgroups, double milliseconds) {
  constexpr double kMostGrowth = 16;
  milliseconds_ =
      std::max({milliseconds / static_cast<double>(workgroups), milliseconds_ / kMostGrowth, least_});
}

} // namespace texel::gpu
