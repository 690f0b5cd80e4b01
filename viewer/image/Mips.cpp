#include "compiler/core/pixels/Codec.h"
#include "viewer/image/Values.h"

#include <algorithm>

namespace texel {
namespace {

struct Tap {
  uint32_t source;
  double weight;
};

/// For each texel along an axis of the smaller level, the texels that its box covers, by area.
std::vector<std::vector<Tap>> boxTaps(uint64_t from, uint64_t to, bool firstOnly) {
  std::vector<std::vector<Tap>> taps(to);
  for (uint64_t i = 0; i < to; ++i) {
    uint64_t begin = i * from;
    uint64_t end = begin + from;
    if (firstOnly)
      taps[i].push_back({static_cast<uint32_t>(begin / to), 1});
    for (uint64_t source = begin / to; !firstOnly && source * to < end; ++source) {
      uint64_t overlap = std::min(end, (source + 1) * to) - std::max(begin, source * to);
      taps[i].push_back(
          {static_cast<uint32_t>(source), static_cast<double>(overlap) / static_cast<double>(from)});
    }
  }
  return taps;
}

void fillLevel(Image &image, uint32_t level) {
  const FormatInfo &format = infoOf(image.format);
  Dim3 from = extentOf(levelShape(image.shape, image.kind, level - 1));
  Dim3 to = extentOf(levelShape(image.shape, image.kind, level));
  auto tapsAlong = [&](size_t axis) {
    return boxTaps(from[axis], to[axis], format.isInteger() || format.depth);
  };
  auto columns = tapsAlong(0);
  auto rows = tapsAlong(1);
  const std::byte *source = &image.bytes[levelOffset(image.format, image.shape, image.kind, level - 1)];
  std::byte *destination = &image.bytes[levelOffset(image.format, image.shape, image.kind, level)];
  std::vector<Texel> line(from[0]);
  std::vector<Texel> sums;
  for (const auto &slices : tapsAlong(2))
    for (const auto &lines : rows) {
      sums.assign(to[0], {});
      for (Tap z : slices)
        for (Tap y : lines) {
          decodeTexels(format, source + (((size_t{z.source} * from[1]) + y.source) * from[0] * format.bytes),
                       line);
          for (size_t i = 0; i < sums.size(); ++i)
            for (Tap x : columns[i])
              for (size_t c = 0; c < 4; ++c)
                sums[i][c] += line[x.source][c] * (x.weight * y.weight * z.weight);
        }
      encodeTexels(format, sums, destination);
      destination += sums.size() * format.bytes;
    }
}

} // namespace

Image withMipChain(Image image) {
  if (const FormatInfo &format = infoOf(image.format); format.compressed) {
    Image chain = compressImage(withMipChain(convertImage(image, format.decoded)), image.format);
    std::copy_n(image.bytes.data(), levelOffset(image.format, image.shape, image.kind, 1),
                chain.bytes.data());
    return chain;
  }
  if (image.bytes.empty())
    return image;
  image.levels = fullLevelCount(image.shape, image.kind);
  size_t size = levelOffset(image.format, image.shape, image.kind, image.levels);
  image.bytes.reserve(size);
  image.bytes.resize(size);
  for (uint32_t level = 1; level < image.levels; ++level)
    fillLevel(image, level);
  return image;
}

} // namespace texel
