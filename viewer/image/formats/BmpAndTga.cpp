// BMP and TGA, through stb_image. It takes missing bytes for zeros, so the sizes are checked here first.
#include "viewer/image/formats/Formats.h"

#include <algorithm>
#include <climits>
#include <memory>
#include <stb/stb_image.h>

namespace texel {
namespace {

constexpr size_t kTgaHeaderBytes = 18;
constexpr size_t kBmpFileHeaderBytes = 14;

Image decodeWithStb(const InputFile &file, Format format, const Shape &shape) {
  if (file.bytes.size() > INT_MAX || elementCount(shape) > INT_MAX / 4)
    file.unsupported("over 2 GiB of pixels");
  int width = 0;
  int height = 0;
  int channels = 0;
  std::unique_ptr<stbi_uc, void (*)(void *)> pixels(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc *>(file.bytes.data()),
                            static_cast<int>(file.bytes.size()), &width, &height, &channels,
                            infoOf(format).channels),
      stbi_image_free);
  if (!pixels || shape != Shape{height, width})
    file.damaged(!pixels && stbi_failure_reason() ? stbi_failure_reason() : "its header is inconsistent");
  Image image = zeroImage(format, ImageKind::Plain, shape);
  std::memcpy(image.bytes.data(), pixels.get(), image.bytes.size());
  return image;
}

void mirrorRows(Image &image) {
  size_t size = infoOf(image.format).bytes;
  size_t stride = size * image.shape[1];
  for (std::byte *row = image.bytes.data(), *end = row + image.bytes.size(); row != end; row += stride)
    for (std::byte *left = row, *right = row + stride - size; left < right; left += size, right -= size)
      std::swap_ranges(left, left + size, right);
}

} // namespace

LoadedFile decodeBmp(const InputFile &file) {
  uint64_t start = file.littleEndian<uint32_t>(10);
  uint64_t headerBytes = file.littleEndian<uint32_t>(kBmpFileHeaderBytes);
  bool os2 = headerBytes == 12;
  if (!os2 && headerBytes != 40 && headerBytes != 56 && headerBytes != 108 && headerBytes != 124)
    file.damaged("its header has an unknown size");
  int64_t width = os2 ? file.littleEndian<uint16_t>(18) : file.littleEndian<int32_t>(18);
  int64_t height = os2 ? file.littleEndian<uint16_t>(20) : file.littleEndian<int32_t>(22);
  uint32_t depth = file.littleEndian<uint16_t>(os2 ? 24 : 28);
  uint32_t compression = os2 ? 0 : file.littleEndian<uint32_t>(30);
  constexpr uint32_t bitFields = 3;
  if (compression != 0 && compression != bitFields)
    file.unsupported("compression");
  if (depth != 1 && depth != 4 && depth != 8 && depth != 16 && depth != 24 && depth != 32)
    file.unsupported(cat(depth, " bits to a pixel"));
  Shape shape = {std::abs(height), width};
  file.checkSize(Format::Rgba8, ImageKind::Plain, shape);
  uint64_t rowBytes = ((width * depth) + 7) / 8;
  file.slice(start, ((rowBytes + 3) / 4 * 4 * (shape[0] - 1)) + rowBytes);
  uint64_t headersEnd =
      kBmpFileHeaderBytes + headerBytes + (headerBytes == 40 && compression == bitFields ? 12 : 0);
  if (start < headersEnd)
    file.damaged("its pixels start inside its header");
  // stb_image miscounts the oldest header's palette, and skips a gap before true-colour pixels twice.
  if (os2 && depth <= 8)
    file.unsupported("an OS/2 palette");
  if (depth <= 8 || start == headersEnd)
    return {.contents = decodeWithStb(file, Format::Rgba8, shape)};
  std::string closed = cat(file.bytes.substr(0, headersEnd), file.bytes.substr(start));
  std::memcpy(&closed[10], &headersEnd, sizeof(uint32_t));
  return {.contents = decodeWithStb({file.name, closed, file.limits, file.kind}, Format::Rgba8, shape)};
}

bool looksLikeTga(std::string_view bytes) {
  if (bytes.size() < kTgaHeaderBytes)
    return false;
  auto isDepth = [](int bits) { return bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32; };
  auto type = static_cast<uint8_t>(bytes[2]) & ~8U;
  return isDepth(bytes[16]) &&
         (type == 1 ? bytes[1] == 1 && isDepth(bytes[7]) : bytes[1] == 0 && (type == 2 || type == 3));
}

LoadedFile decodeTga(const InputFile &file) {
  auto byteAt = [&](size_t offset) -> uint32_t { return file.littleEndian<uint8_t>(offset); };
  Shape shape = {file.littleEndian<uint16_t>(14), file.littleEndian<uint16_t>(12)};
  bool grey = (byteAt(2) & 7U) == 3;
  uint64_t pixelBytes = (byteAt(16) + 7) / 8;
  Format format = grey && pixelBytes == 1 ? Format::R8 : Format::Rgba8;
  file.checkSize(format, ImageKind::Plain, shape);
  if (byteAt(1) != 0 && file.littleEndian<uint16_t>(3) != 0)
    file.unsupported("a palette that does not start at 0");

  uint64_t end =
      kTgaHeaderBytes + byteAt(0) + (byteAt(1) * file.littleEndian<uint16_t>(5) * ((byteAt(7) + 7) / 8));
  bool runLength = (byteAt(2) & 8U) != 0;
  for (int64_t left = elementCount(shape); left > 0;) {
    uint32_t packet = runLength ? byteAt(end++) : 0;
    int64_t count = runLength ? std::min<int64_t>((packet & 127U) + 1, left) : left;
    end += (packet > 127 ? 1 : count) * pixelBytes;
    left -= count;
  }
  file.checkHolds(end);

  Image image = decodeWithStb(file, format, shape);
  constexpr uint32_t rightToLeft = 0x10;
  if ((byteAt(17) & rightToLeft) != 0)
    mirrorRows(image);
  return {.contents = std::move(image), .grey = grey};
}

} // namespace texel
