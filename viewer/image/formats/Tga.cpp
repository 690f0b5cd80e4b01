// Truevision TGA, versions 1 and 2.
#include "viewer/image/formats/Formats.h"
#include "viewer/image/formats/StoredLayout.h"

#include <algorithm>

namespace texel {
namespace {

struct [[gnu::packed]] Header {
  uint8_t idBytes, hasPalette, type;
  uint16_t firstIndex, colours;
  uint8_t colourDepth;
  uint16_t left, bottom, width, height;
  uint8_t depth, descriptor;

  bool hasRuns() const { return (type & 8U) != 0; }
  bool isIndexed() const { return (type & ~8U) == 1; }
  bool isTrueColour() const { return (type & ~8U) == 2; }
  bool isGrey() const { return (type & ~8U) == 3; }
  uint32_t alphaBits() const { return descriptor & 0xFU; }
  bool rightToLeft() const { return (descriptor & 0x10U) != 0; }
  bool topDown() const { return (descriptor & 0x20U) != 0; }
};
static_assert(sizeof(Header) == 18);

uint32_t bytesOf(uint32_t bits) { return (bits + 7) / 8; }
bool isColourDepth(uint32_t bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

/// Version 2 can say, in its extension area, that the alpha bits hold something else.
bool declaresAlpha(const InputFile &file, const Header &header) {
  constexpr std::string_view kSignature("TRUEVISION-XFILE.\0", 18);
  constexpr size_t kFooterBytes = 26;
  constexpr size_t kAlphaTypeOffset = 494;
  constexpr uint8_t kUsefulAlpha = 3;
  bool hasFooter = file.bytes.size() >= sizeof header + kFooterBytes && file.bytes.ends_with(kSignature);
  uint64_t area = hasFooter ? file.littleEndian<uint32_t>(file.bytes.size() - kFooterBytes) : 0;
  if (area == 0 || area + kAlphaTypeOffset >= file.bytes.size())
    return header.alphaBits() != 0;
  return file.littleEndian<uint8_t>(area + kAlphaTypeOffset) >= kUsefulAlpha;
}

StoredLayout colourLayout(uint32_t depth, bool grey, bool hasAlpha) {
  if (depth <= 8)
    return *layoutByMasks(8, {0xFF, 0xFF, 0xFF});
  if (grey)
    return *layoutByMasks(16, {0xFF, 0xFF, 0xFF, 0xFF00});
  if (depth <= 16)
    return *layoutByMasks(16, {0x7C00, 0x03E0, 0x001F, hasAlpha && depth == 16 ? 0x8000U : 0});
  return layoutByOrder(Format::Rgba8, depth == 24 ? "bgr" : "bgra");
}

/// The stored pixels from `at` on, with no runs, and a byte at least for each.
std::string readPixels(const InputFile &file, const Header &header, uint64_t at) {
  uint64_t rowBytes = header.depth == 1 ? bytesOf(header.width) : header.width * bytesOf(header.depth);
  uint64_t size = rowBytes * header.height;
  std::string pixels(header.hasRuns() ? "" : file.slice(at, size));
  for (uint32_t unit = bytesOf(header.depth); pixels.size() < size;) {
    auto packet = file.littleEndian<uint8_t>(at++);
    uint64_t count = std::min<uint64_t>((packet & 127U) + 1, (size - pixels.size()) / unit);
    bool repeats = packet > 127;
    std::string_view stored = file.slice(at, (repeats ? 1 : count) * unit);
    for (uint64_t i = 0; i < (repeats ? count : 1); ++i)
      pixels += stored;
    at += stored.size();
  }
  if (header.depth != 1)
    return pixels;
  std::string greys;
  for (uint64_t y = 0; y < header.height; ++y)
    for (uint64_t x = 0; x < header.width; ++x)
      greys += packedSample(pixels, 1, (y * rowBytes * 8) + x) != 0 ? '\xFF' : '\0';
  return greys;
}

std::string lookUp(const InputFile &file, const Header &header, std::string_view indices,
                   std::string_view palette) {
  std::string colours;
  for (size_t size = bytesOf(header.depth); !indices.empty(); indices.remove_prefix(size)) {
    uint32_t index = 0;
    indices.copy(reinterpret_cast<char *>(&index), size);
    if (index - header.firstIndex >= header.colours)
      file.damaged("a pixel's colour is not in its palette");
    colours += palette.substr((index - header.firstIndex) * bytesOf(header.colourDepth),
                              bytesOf(header.colourDepth));
  }
  return colours;
}

void mirrorRows(Image &image) {
  size_t size = infoOf(image.format).bytes;
  size_t stride = size * image.shape[1];
  for (std::byte *row = image.bytes.data(), *end = row + image.bytes.size(); row != end; row += stride)
    for (std::byte *left = row, *right = row + stride - size; left < right; left += size, right -= size)
      std::swap_ranges(left, left + size, right);
}

} // namespace

bool looksLikeTga(std::string_view bytes) {
  Header header{};
  if (bytes.copy(reinterpret_cast<char *>(&header), sizeof header) != sizeof header ||
      header.hasPalette > 1 ||
      (header.hasPalette != 0 && header.colourDepth != 8 && !isColourDepth(header.colourDepth)))
    return false;
  bool isNarrow = header.depth == 8 || header.depth == 16;
  return (header.isIndexed() && header.hasPalette != 0 && isNarrow) ||
         (header.isGrey() && (isNarrow || header.depth == 1)) ||
         (header.isTrueColour() && (header.depth == 8 || isColourDepth(header.depth)));
}

LoadedFile decodeTga(const InputFile &file) {
  auto header = file.littleEndian<Header>(0);
  Shape shape = {int64_t{header.height}, int64_t{header.width}};
  uint32_t depth = header.isIndexed() ? header.colourDepth : header.depth;
  bool hasAlpha = declaresAlpha(file, header);
  StoredLayout layout = header.isGrey() && depth <= 8 ? StoredLayout{Format::R8}
                                                      : colourLayout(depth, header.isGrey(), hasAlpha);
  file.checkSize(layout.format, ImageKind::Plain, shape);

  std::string_view palette = file.slice(sizeof header + header.idBytes,
                                        header.hasPalette * header.colours * bytesOf(header.colourDepth));
  std::string pixels = readPixels(file, header, sizeof header + header.idBytes + palette.size());
  if (header.isIndexed())
    pixels = lookUp(file, header, pixels, palette);
  Image image = zeroImage(layout.format, ImageKind::Plain, shape);
  size_t stored = pixels.size() / header.height;
  size_t stride = image.bytes.size() / header.height;
  for (size_t row = 0; row < header.height; ++row)
    layout.unpack(std::string_view(pixels).substr(row * stored, stored),
                  &image.bytes[(header.topDown() ? row : header.height - 1 - row) * stride]);
  if (header.rightToLeft())
    mirrorRows(image);

  LoadedFile loaded{.contents = std::move(image), .grey = header.isGrey()};
  // Writers disagree on what a single bit of alpha means, and many leave it clear.
  if (uint32_t alphaBits = layout.channels[3].width; alphaBits == 1 || (alphaBits == 8 && !hasAlpha))
    settleAlpha(file, loaded, hasAlpha ? AlphaClaim::Doubtful : AlphaClaim::None);
  return loaded;
}

} // namespace texel
