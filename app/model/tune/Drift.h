// Keeps times that were taken at different moments comparable. A GPU has stretches, seconds long, in
// which everything runs several times slower.
#pragma once

#include "viewer/gpu/Runner.h"

namespace texel {

/// Follows the device's speed by a witness: a program that was timed before, and is timed again in
/// turn with each new batch.
class Drift {
public:
  /// Whether the device is clearly slower than it has been, so that measuring again is worth the time.
  bool slowStretch(const Timing &before, const Timing &now) const;
  /// Moves on to the new batch, and returns what earlier times must be multiplied by to match it.
  double advance(const Timing &before, const Timing &now);

private:
  /// The last batch's times, as a multiple of those of the device's fastest stretch.
  double slowdown_ = 1;
};

void scale(Timing &timing, double factor);

} // namespace texel
