#include "viewer/image/TexelReader.h"

#include "compiler/core/pixels/Codec.h"

#include <algorithm>
#include <cmath>

namespace texel {

TexelReader::TexelReader(const Contents &contents, uint32_t level) : array_(std::get_if<Array>(&contents)) {
  if (array_)
    size_ = elementCount(array_->shape);
  else
    open(std::get<Image>(contents), level);
}

TexelReader::TexelReader(const Image &image, uint32_t level) { open(image, level); }

void TexelReader::open(const Image &image, uint32_t level) {
  format_ = &infoOf(infoOf(image.format).decoded);
  bool compressed = format_->format != image.format;
  if (compressed)
    decoded_ = convertImage(image, format_->format);
  texels_ = (compressed ? decoded_ : image).bytes.data() +
            levelOffset(format_->format, image.shape, image.kind, level);
  size_ = elementCount(levelShape(image.shape, image.kind, level));
}

std::span<Texel> TexelReader::read(size_t first) {
  std::span texels(batch_.data(), std::min(kTexelBatch, size_ - first));
  if (!array_) {
    decodeTexels(*format_, texels_ + (first * format_->bytes), texels);
    return texels;
  }
  size_t lane = first * channels();
  for (Texel &texel : texels) {
    texel = {0, 0, 0, 1};
    for (uint32_t c = 0; c < channels(); ++c)
      texel[c] = toNumber(array_->element, laneBits(*array_, lane++));
  }
  return texels;
}

Loss lossOf(const Image &image, Format format, uint32_t channels) {
  const FormatInfo &from = infoOf(infoOf(image.format).decoded);
  const FormatInfo &to = infoOf(format);
  channels = std::min<uint32_t>({channels, from.channels, to.channels});
  bool wider = to.bits[channels - 1] >= from.bits[0];
  if (from.format == format || (wider && from.numeric == to.numeric) ||
      (to.numeric == Numeric::Float && to.bits[0] > from.bits[0]))
    return Loss::None;

  Loss loss = Loss::None;
  bool normalized =
      to.numeric == Numeric::Unorm || to.numeric == Numeric::Srgb || to.numeric == Numeric::Snorm;
  double lowest = to.numeric == Numeric::Snorm ? -1 : 0;
  TexelReader reader(image);
  for (size_t first = 0; first < reader.size(); first += kTexelBatch)
    for (const Texel &texel : reader.read(first))
      for (uint32_t c = 0; c < channels; ++c) {
        double value = texel[c];
        if (normalized && !(value >= lowest && value <= 1))
          return Loss::Range;
        if (normalized && loss == Loss::Precision)
          continue;
        double kept = decodeChannel(to, c, encodeChannel(to, c, value));
        if (kept == value || (std::isnan(kept) && std::isnan(value)))
          continue;
        if (to.isInteger() || !(std::abs(kept - value) <= std::max(std::abs(value), 1.0) / 4))
          return Loss::Range;
        if (encodeChannel(from, c, kept) != encodeChannel(from, c, value))
          loss = Loss::Precision;
      }
  return loss;
}

} // namespace texel
