// The range and the distribution of an image's or a buffer's values.
#pragma once

#include "compiler/core/pixels/Image.h"

namespace texel {

struct ChannelStatistics {
  /// Of the finite values; all 0 if there are none.
  double min = 0;
  double max = 0;
  double mean = 0;
  uint64_t nans = 0;
  uint64_t infinities = 0;
  /// Equal bins from `Statistics::low` to `Statistics::high`.
  std::vector<uint64_t> histogram;
};

struct Statistics {
  /// One for each channel of the format, or lane of the element.
  std::vector<ChannelStatistics> channels;
  /// 0..1, widened to hold every finite value.
  double low = 0;
  double high = 1;
  /// The row-major index of the first element with a NaN.
  std::optional<uint64_t> firstNan;
};

struct StatisticsOptions {
  uint32_t bins = 256;
  uint32_t level = 0;
  /// One layer, face, slice or sample; by default all.
  std::optional<uint32_t> z;
};

Statistics statisticsOf(const Contents &contents, const StatisticsOptions &options = {});

} // namespace texel
