#include "viewer/image/Statistics.h"

#include "viewer/image/TexelReader.h"

#include <algorithm>
#include <cmath>

namespace texel {

Statistics statisticsOf(const Contents &contents, const StatisticsOptions &options) {
  TexelReader reader(contents, options.level);
  size_t begin = 0;
  size_t end = reader.size();
  if (options.z) {
    const auto *image = std::get_if<Image>(&contents);
    Dim3 extent = extentOf(image ? levelShape(image->shape, image->kind, options.level) : shapeOf(contents));
    size_t slice = size_t{extent[0]} * extent[1];
    begin = std::min(end, *options.z * slice);
    end = std::min(end, begin + slice);
  }
  Statistics result{.channels = std::vector<ChannelStatistics>(reader.channels())};
  auto forEachValue = [&](auto visit) {
    for (size_t first = begin; first < end; first += kTexelBatch) {
      std::span<Texel> texels = reader.read(first);
      for (size_t i = 0; i < texels.size() && first + i < end; ++i)
        for (size_t c = 0; c < result.channels.size(); ++c)
          visit(first + i, c, texels[i][c]);
    }
  };

  std::array<uint64_t, 4> finite{};
  forEachValue([&](size_t index, size_t c, double value) {
    ChannelStatistics &channel = result.channels[c];
    if (std::isnan(value)) {
      ++channel.nans;
      result.firstNan = result.firstNan.value_or(index);
    } else if (std::isinf(value)) {
      ++channel.infinities;
    } else {
      channel.min = finite[c] == 0 ? value : std::min(channel.min, value);
      channel.max = finite[c] == 0 ? value : std::max(channel.max, value);
      channel.mean += value;
      ++finite[c];
    }
  });
  for (size_t c = 0; c < result.channels.size(); ++c) {
    ChannelStatistics &channel = result.channels[c];
    channel.mean /= static_cast<double>(std::max<uint64_t>(finite[c], 1));
    channel.histogram.resize(options.bins);
    result.low = std::min(result.low, channel.min);
    result.high = std::max(result.high, channel.max);
  }
  if (options.bins == 0)
    return result;
  double scale = options.bins / (result.high - result.low);
  forEachValue([&](size_t, size_t c, double value) {
    double bin = (value - result.low) * scale;
    if (std::isfinite(value))
      ++result.channels[c]
            .histogram[bin > 0 ? static_cast<size_t>(std::min<double>(bin, options.bins - 1)) : 0];
  });
  return result;
}

} // namespace texel
