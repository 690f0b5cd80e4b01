#include "app/model/tune/Drift.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

constexpr double kSlowStretch = 1.15;
/// A change under this is the witness's own noise.
constexpr double kNoise = 0.04;

double changeOf(const Timing &before, const Timing &now) {
  double change = before.median > 0 && now.median > 0 ? now.median / before.median : 1;
  return std::abs(change - 1) < kNoise ? 1 : change;
}

} // namespace

bool Drift::slowStretch(const Timing &before, const Timing &now) const {
  return slowdown_ * changeOf(before, now) > kSlowStretch;
}

double Drift::advance(const Timing &before, const Timing &now) {
  double change = changeOf(before, now);
  slowdown_ = std::max(slowdown_ * change, 1.0);
  return change;
}

void scale(Timing &timing, double factor) {
  for (double *time : {&timing.median, &timing.low, &timing.high})
    *time *= factor;
  for (double &sample : timing.samples)
    sample *= factor;
  for (PassTime &pass : timing.passes)
    pass.milliseconds *= factor;
}

} // namespace texel
