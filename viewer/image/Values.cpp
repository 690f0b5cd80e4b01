#include "viewer/image/Values.h"

#include "compiler/core/pixels/Codec.h"
#include "viewer/image/TexelReader.h"

#include <algorithm>

namespace texel {

bool sameLayout(ElementType element, Format format) {
  const FormatInfo &info = infoOf(format);
  bool sameKind = element.isFloat() ? element.kind == ScalarKind::Float && info.numeric == Numeric::Float
                                    : info.isInteger();
  return sameKind && element.bits % 8 == 0 && element.bits == info.bits[0] && element.lanes == info.channels;
}

Array valuesOf(const Image &image, ElementType element, uint32_t level) {
  Array values = zeroArray(element, levelShape(image.shape, image.kind, level));
  if (sameLayout(element, image.format)) {
    std::copy_n(image.bytes.data() + levelOffset(image.format, image.shape, image.kind, level),
                values.bytes.size(), values.bytes.data());
    return values;
  }
  TexelReader reader(image, level);
  for (size_t first = 0, lane = 0; first < reader.size(); first += kTexelBatch)
    for (const Texel &texel : reader.read(first))
      for (uint32_t c = 0; c < element.lanes; ++c)
        setLaneBits(values, lane++, fromNumber(element, texel[c]));
  return values;
}

Image imageOf(const Array &values, Format format, ImageKind kind) {
  ElementType element = values.element;
  if (sameLayout(element, format))
    return {format, kind, values.shape, 1, values.bytes};
  const FormatInfo &info = infoOf(format);
  auto numberOf = [&](uint64_t bits) -> double {
    // A double cannot hold every 64-bit integer, and no format keeps more than the low 32 bits.
    if (!element.isFloat() && info.isInteger() && (info.numeric == Numeric::Uint || element.bits > 32))
      return static_cast<uint32_t>(bits);
    return toNumber(element, bits);
  };
  Image image = zeroImage(format, kind, values.shape);
  for (size_t at = 0, lane = 0; at < image.bytes.size(); at += info.bytes) {
    Texel texel = {0, 0, 0, 1};
    for (uint32_t c = 0; c < element.lanes; ++c)
      texel[c] = numberOf(laneBits(values, lane++));
    encodeTexels(info, {&texel, 1}, &image.bytes[at]);
  }
  return image;
}

Texel elementAt(const Contents &contents, size_t index) {
  if (const auto *image = std::get_if<Image>(&contents)) {
    auto [width, height, depth] = extentOf(image->shape);
    return loadTexel(*image,
                     {static_cast<uint32_t>(index % width), static_cast<uint32_t>(index / width % height),
                      static_cast<uint32_t>(index / width / height)});
  }
  const auto &array = std::get<Array>(contents);
  Texel texel = {0, 0, 0, 1};
  for (uint32_t c = 0; c < array.element.lanes; ++c)
    texel[c] = toNumber(array.element, laneBits(array, (index * array.element.lanes) + c));
  return texel;
}

bool hasChannelsLast(ElementType element, const Shape &shape) {
  constexpr int64_t kMostChannels = 4;
  auto isSide = [](int64_t extent) { return extent == kDynamic || extent > 2 * kMostChannels; };
  return element.lanes == 1 && shape.size() >= 3 && shape.back() >= 1 && shape.back() <= kMostChannels &&
         isSide(shape.end()[-2]) && isSide(shape.end()[-3]);
}

Array withChannelsAsLanes(Array array) {
  array.element.lanes = array.shape.back();
  array.shape.pop_back();
  return array;
}

Image withLevels(Image image, uint32_t count) {
  image.bytes.resize(levelOffset(image.format, image.shape, image.kind, count));
  image.levels = count;
  return image;
}

} // namespace texel
