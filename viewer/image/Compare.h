// Whether two results are the same, and how far apart they are.
#pragma once

#include "compiler/core/program/Signature.h"

namespace texel {

/// More error than the rule's, for hardware filtering, decoding and transcendental functions. Both parts are
/// relative to a value's size.
struct Slack {
  /// With a floor that follows the data, as the rule's does.
  double scaled = 0;
  /// Absolute under 1.
  double fixed = 0;
};

struct CompareOptions {
  /// `--tolerance`: replaces the rule. Relative, or absolute under 1; for integers always absolute.
  std::optional<double> tolerance;
  /// `tolerance` overrides it.
  Slack slack;
  /// If not empty, only elements whose entry is not 0 count.
  std::span<const uint8_t> covered;
  /// Other results that are as right as `a`, and of its shape. A lane may be as far from `a` as one of
  /// theirs.
  std::span<const Contents *const> alternatives;
};

/// Counts are of elements (pixels), not of lanes.
struct Comparison {
  /// Why the two cannot be compared, such as different shapes; the rest is then zero.
  std::string mismatch;
  uint64_t compared = 0;
  uint64_t differing = 0;
  /// Within the tolerance, but not equal.
  uint64_t inexact = 0;
  /// Absolute; infinite where only one side is NaN or infinite.
  double largestError = 0;
  /// In decibels, against a peak of 1 or the largest magnitude in `a`; infinite if all are equal.
  double psnr = 0;
  /// The row-major index of the first element that differs, and of the one with the largest error.
  std::optional<uint64_t> first;
  std::optional<uint64_t> worst;
  /// The mip level of `first`. Indices count on through the levels.
  uint32_t firstLevel = 0;

  bool same() const { return mismatch.empty() && differing == 0; }
};

/// Integers must be equal. Floats must agree within 1e-5 of their size, or of the greatest size in their
/// channel (up to 1), NaN being equal to NaN; or within one step, where both have the same quantised format.
/// Images compare at each level that both have, and may differ in format; only the first `lanes` channels
/// count.
Comparison compareContents(const Contents &a, const Contents &b, const CompareOptions &options = {},
                           uint32_t lanes = 4);

} // namespace texel
