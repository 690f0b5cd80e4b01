#include "compiler/core/pixels/Image.h"

#include "compiler/core/pixels/Codec.h"
#include "compiler/core/support/Diagnostic.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace texel {
namespace {

/// Layers, faces and samples stand in the first dimension.
size_t firstHalved(ImageKind kind) { return kind == ImageKind::Plain ? 0 : 1; }

/// `extentOf(levelShape(...))`, with no allocation.
Dim3 levelExtent(const Shape &shape, ImageKind kind, uint32_t level) {
  Dim3 extent = extentOf(shape);
  for (size_t axis = 0; level > 0 && axis < 3 && axis + firstHalved(kind) < shape.size(); ++axis)
    extent[axis] = std::max(level < 32 ? extent[axis] >> level : 0, 1U);
  return extent;
}

/// A level's size in texels, or in blocks if it is compressed.
Dim3 storedExtent(const FormatInfo &format, Dim3 extent) {
  auto blocks = [](uint32_t texels) { return static_cast<uint32_t>((uint64_t{texels} + 3) / 4); };
  return format.compressed ? Dim3{blocks(extent[0]), blocks(extent[1]), extent[2]} : extent;
}

/// Where the texel, or the block that holds it, starts.
size_t offsetOf(const Image &image, Dim3 at, uint32_t level) {
  const FormatInfo &format = infoOf(image.format);
  Dim3 size = storedExtent(format, levelExtent(image.shape, image.kind, level));
  uint32_t shift = format.compressed ? 2 : 0;
  size_t index = (((size_t{at[2]} * size[1]) + (at[1] >> shift)) * size[0]) + (at[0] >> shift);
  return levelOffset(image.format, image.shape, image.kind, level) + (index * format.bytes);
}

Image decompress(const Image &image) {
  const FormatInfo &format = infoOf(image.format);
  size_t texelBytes = infoOf(format.decoded).bytes;
  Image result = zeroImage(format.decoded, image.kind, image.shape, image.levels);
  const std::byte *block = image.bytes.data();
  std::array<std::byte, 128> texels{};
  for (uint32_t level = 0; level < image.levels; ++level) {
    auto [width, height, depth] = levelExtent(image.shape, image.kind, level);
    for (uint32_t z = 0; z < depth; ++z)
      for (uint32_t y = 0; y < height; y += 4)
        for (uint32_t x = 0; x < width; x += 4, block += format.bytes) {
          decodeBlock(format, block, texels.data());
          std::byte *to = &result.bytes[offsetOf(result, {x, y, z}, level)];
          for (uint32_t row = 0; row < std::min(4U, height - y); ++row)
            std::memcpy(to + (texelBytes * row * width), &texels[texelBytes * row * 4],
                        std::min(4U, width - x) * texelBytes);
        }
  }
  return result;
}

/// Most pictures have 8-bit channels, for which a table is several times faster than decoding.
template <class Word> void convertBytes(const Image &image, Image &result) {
  const FormatInfo &from = infoOf(image.format);
  const FormatInfo &to = infoOf(result.format);
  std::array<std::array<Word, 256>, 4> tables{};
  for (uint32_t c = 0; c < to.channels; ++c)
    for (uint32_t code = 0; code < 256; ++code)
      tables[c][code] = encodeChannel(to, c, c < from.channels ? decodeChannel(from, c, code) : c == 3);
  std::byte *out = result.bytes.data();
  for (const std::byte *in = image.bytes.data(), *end = in + image.bytes.size(); in != end; in += from.bytes)
    for (uint32_t c = 0; c < to.channels; ++c, out += sizeof(Word))
      std::memcpy(out, &tables[c][c < from.channels ? static_cast<size_t>(in[c]) : 0], sizeof(Word));
}

} // namespace

Shape levelShape(const Shape &shape, ImageKind kind, uint32_t level) {
  Shape result = shape;
  for (size_t i = firstHalved(kind); level > 0 && i < result.size(); ++i)
    result[i] = std::max<int64_t>(result[i] >> std::min(level, 63U), 1);
  return result;
}

uint32_t fullLevelCount(const Shape &shape, ImageKind kind) {
  if (std::ranges::count(shape, 0) != 0)
    return 1;
  int64_t largest = 1;
  for (size_t i = firstHalved(kind); kind != ImageKind::Multisample && i < shape.size(); ++i)
    largest = std::max(largest, shape[i]);
  return std::bit_width(static_cast<uint64_t>(largest));
}

size_t levelOffset(Format format, const Shape &shape, ImageKind kind, uint32_t level) {
  const FormatInfo &info = infoOf(format);
  size_t offset = 0;
  for (uint32_t i = 0; i < level; ++i) {
    Dim3 size = storedExtent(info, levelExtent(shape, kind, i));
    size_t bytes = 0;
    if (__builtin_mul_overflow(size_t{size[0]} * size[1], size_t{size[2]} * info.bytes, &bytes) ||
        __builtin_add_overflow(offset, bytes, &offset))
      return SIZE_MAX;
  }
  return offset;
}

Image zeroImage(Format format, ImageKind kind, Shape shape, uint32_t levels) {
  size_t size = levelOffset(format, shape, kind, levels);
  try {
    if (size > INT64_MAX)
      throw std::bad_alloc();
    Bytes bytes(size);
    return {format, kind, std::move(shape), levels, std::move(bytes)};
  } catch (const std::bad_alloc &) {
    throw Error(cat("there is not enough memory for an image of ", join(shape, "x"), " ", format,
                    " texels; use a smaller size"));
  }
}

Texel loadTexel(const Image &image, Dim3 at, uint32_t level) {
  const FormatInfo &format = infoOf(image.format);
  const FormatInfo &decoded = infoOf(format.decoded);
  const std::byte *from = &image.bytes[offsetOf(image, at, level)];
  std::array<std::byte, 128> block;
  if (format.compressed) {
    decodeBlock(format, from, block.data());
    from = &block[((at[1] % 4 * 4) + (at[0] % 4)) * decoded.bytes];
  }
  Texel texel{};
  decodeTexels(decoded, from, {&texel, 1});
  return texel;
}

void storeTexel(Image &image, Dim3 at, const Texel &texel, uint32_t level) {
  encodeTexels(infoOf(image.format), {&texel, 1}, &image.bytes[offsetOf(image, at, level)]);
}

Image convertImage(const Image &image, Format format) {
  const FormatInfo &from = infoOf(image.format);
  const FormatInfo &to = infoOf(format);
  if (format == image.format)
    return image;
  if (to.compressed)
    throw Error(cat("Texel cannot compress to ", format, "; give it a KTX2 or DDS file of that format"));
  if (from.compressed)
    return format == from.decoded ? decompress(image) : convertImage(decompress(image), format);

  Image result = zeroImage(format, image.kind, image.shape, image.levels);
  size_t count = result.bytes.size() / to.bytes;
  if (from.bits[0] == 8 && to.bits[0] % 8 == 0) {
    auto *convert = to.bits[0] == 8    ? convertBytes<uint8_t>
                    : to.bits[0] == 16 ? convertBytes<uint16_t>
                                       : convertBytes<uint32_t>;
    convert(image, result);
    return result;
  }
  std::array<Texel, 256> buffer{};
  for (size_t first = 0; first < count; first += buffer.size()) {
    std::span texels(buffer.data(), std::min(buffer.size(), count - first));
    decodeTexels(from, &image.bytes[first * from.bytes], texels);
    encodeTexels(to, texels, &result.bytes[first * to.bytes]);
  }
  return result;
}

const Shape &shapeOf(const Contents &contents) {
  return std::visit([](const auto &held) -> const Shape & { return held.shape; }, contents);
}

} // namespace texel
