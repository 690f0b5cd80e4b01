// A plain block compressor, so that any picture can stand in a BC format. Each block gets the line between
// its two most distant texels, in the simplest mode of its format.
#include "compiler/core/pixels/Codec.h"
#include "viewer/image/Values.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

/// Channels as their format's integer codes.
using Codes = std::array<int64_t, 4>;
using Block = std::array<Codes, 16>;

class BitWriter {
public:
  explicit BitWriter(std::byte *to) : to_(to) {}

  void put(int64_t value, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i, ++at_)
      to_[at_ / 8] |= static_cast<std::byte>(((value >> i) & 1) << (at_ % 8));
  }

private:
  std::byte *to_;
  uint32_t at_ = 0;
};

/// A line through the channels from `first` up to `last`.
struct Line {
  size_t first;
  size_t last;
  std::array<Codes, 2> ends{};

  Line(const Block &block, size_t firstChannel, size_t lastChannel) : first(firstChannel), last(lastChannel) {
    ends = {block[0], block[0]};
    for (const Codes &a : block)
      for (const Codes &b : block)
        if (dot(a, b, b) > dot(ends[0], ends[1], ends[1]))
          ends = {a, b};
  }

  int64_t dot(const Codes &origin, const Codes &a, const Codes &b) const {
    int64_t sum = 0;
    for (size_t c = first; c < last; ++c)
      sum += (a[c] - origin[c]) * (b[c] - origin[c]);
    return sum;
  }

  /// The nearest of `steps` + 1 evenly spaced points.
  int64_t stepOf(const Codes &texel, int64_t steps) const {
    int64_t length = std::max<int64_t>(dot(ends[0], ends[1], ends[1]), 1);
    return std::clamp<int64_t>(((2 * steps * dot(ends[0], ends[1], texel)) + length) / (2 * length), 0,
                               steps);
  }

  void reverse() { std::swap(ends[0], ends[1]); }
};

/// BC1 to BC5 number the two ends first, and then the points between them.
int64_t endsFirst(int64_t step, int64_t steps) { return step == 0 ? 0 : step == steps ? 1 : step + 1; }

void putColours(BitWriter &bits, const Block &block, bool mayBeTransparent) {
  auto pack = [](const Codes &c) {
    return (((c[0] * 31 + 127) / 255) << 11) | (((c[1] * 63 + 127) / 255) << 5) | ((c[2] * 31 + 127) / 255);
  };
  auto isClear = [&](const Codes &texel) { return mayBeTransparent && texel[3] < 128; };
  Line line(block, 0, 3);
  bool threeColours = std::ranges::any_of(block, isClear) || pack(line.ends[0]) == pack(line.ends[1]);
  if ((pack(line.ends[0]) > pack(line.ends[1])) == threeColours)
    line.reverse();
  bits.put(pack(line.ends[0]), 16);
  bits.put(pack(line.ends[1]), 16);
  int64_t steps = threeColours ? 2 : 3;
  for (const Codes &texel : block)
    bits.put(isClear(texel) ? 3 : endsFirst(line.stepOf(texel, steps), steps), 2);
}

void putRamp(BitWriter &bits, const Block &block, size_t channel) {
  Line line(block, channel, channel + 1);
  if (line.ends[0][channel] < line.ends[1][channel])
    line.reverse();
  bits.put(line.ends[0][channel], 8);
  bits.put(line.ends[1][channel], 8);
  for (const Codes &texel : block)
    bits.put(endsFirst(line.stepOf(texel, 7), 7), 3);
}

/// The first texel's index has no top bit, so it must lie in the line's first half.
Line anchoredLine(const Block &block, size_t channels) {
  Line line(block, 0, channels);
  if (line.stepOf(block[0], 15) > 7)
    line.reverse();
  return line;
}

void putIndices(BitWriter &bits, const Block &block, const Line &line) {
  bits.put(std::min<int64_t>(line.stepOf(block[0], 15), 7), 3);
  for (size_t i = 1; i < block.size(); ++i)
    bits.put(line.stepOf(block[i], 15), 4);
}

void putBc6(BitWriter &bits, const Block &block, bool isSigned) {
  Line line = anchoredLine(block, 3);
  bits.put(3, 5);
  for (const Codes &end : line.ends)
    for (size_t c = 0; c < 3; ++c)
      bits.put(end[c] / (isSigned ? 62 : 31), 10);
  putIndices(bits, block, line);
}

void putBc7(BitWriter &bits, const Block &block) {
  Line line = anchoredLine(block, 4);
  bits.put(1 << 6, 7);
  for (size_t c = 0; c < 4; ++c)
    for (const Codes &end : line.ends)
      bits.put(end[c] >> 1, 7);
  for (const Codes &end : line.ends)
    bits.put(end[3], 1);
  putIndices(bits, block, line);
}

void putBlock(const FormatInfo &format, const Block &block, std::byte *to) {
  BitWriter bits(to);
  switch (nameOf(format.format)[2]) {
  case '1':
    putColours(bits, block, true);
    break;
  case '2':
    for (const Codes &texel : block)
      bits.put((texel[3] + 8) / 17, 4);
    putColours(bits, block, false);
    break;
  case '3':
    putRamp(bits, block, 3);
    putColours(bits, block, false);
    break;
  case '6':
    putBc6(bits, block, format.numeric == Numeric::Float);
    break;
  case '7':
    putBc7(bits, block);
    break;
  default:
    for (size_t c = 0; c < format.channels; ++c)
      putRamp(bits, block, c);
  }
}

Codes codesOf(const FormatInfo &format, const Texel &texel) {
  const FormatInfo &decoded = infoOf(format.decoded);
  Codes codes{};
  for (uint32_t c = 0; c < format.channels; ++c) {
    int64_t code = encodeChannel(decoded, c, std::isnan(texel[c]) ? 0 : texel[c]);
    if (decoded.numeric == Numeric::Float) {
      int64_t magnitude = std::min<int64_t>(code & 0x7FFF, 0x7BFF);
      code = code < 0x8000 ? magnitude : format.numeric == Numeric::Float ? -magnitude : 0;
    }
    codes[c] = format.numeric == Numeric::Snorm && code > 127 ? code - 256 : code;
  }
  return codes;
}

} // namespace

Image compressImage(const Image &image, Format format) {
  const FormatInfo &info = infoOf(format);
  Image result = zeroImage(format, image.kind, image.shape, image.levels);
  std::byte *to = result.bytes.data();
  for (uint32_t level = 0; level < image.levels; ++level) {
    auto [width, height, depth] = extentOf(levelShape(image.shape, image.kind, level));
    for (uint32_t z = 0; z < depth; ++z)
      for (uint32_t y = 0; y < height; y += 4)
        for (uint32_t x = 0; x < width; x += 4, to += info.bytes) {
          Block block{};
          for (uint32_t i = 0; i < block.size(); ++i) {
            Dim3 at = {std::min(x + (i % 4), width - 1), std::min(y + (i / 4), height - 1), z};
            block[i] = codesOf(info, loadTexel(image, at, level));
          }
          putBlock(info, block, to);
        }
  }
  return result;
}

} // namespace texel
