// Cuts a launch into dispatches that fit the device's limits, and that each end soon.
#pragma once

#include "compiler/core/pixels/Element.h"

namespace texel::gpu {

/// A box of workgroups.
struct Slice {
  Dim3 base = {0, 0, 0};
  Dim3 size = {0, 0, 0};

  uint64_t workgroups() const { return uint64_t{size[0]} * size[1] * size[2]; }
};

/// Walks a grid of workgroups in row-major order.
class Slicer {
public:
  Slicer(Dim3 count, Dim3 limit) : count_(count), limit_(limit) {}

  bool done() const { return next_[2] == count_[2]; }
  /// Whole planes if it can, else whole rows, else part of a row: at most `most` workgroups, and at least
  /// one.
  Slice take(uint64_t most);

private:
  Dim3 count_;
  Dim3 limit_;
  Dim3 next_ = {0, 0, 0};
};

/// The time that one of a kernel's workgroups is expected to take. It starts from a cautious guess and
/// comes down by steps, since a loop's cost can differ across the grid.
class Pace {
public:
  Pace() = default;
  /// `least` is as low as the expectation may come.
  Pace(double guess, double least) : milliseconds_(guess), least_(least) {}

  double milliseconds() const { return milliseconds_; }
  void observe(uint64_t workgroups, double milliseconds);

private:
  double milliseconds_ = 0;
  double least_ = 0;
};

} // namespace texel::gpu
