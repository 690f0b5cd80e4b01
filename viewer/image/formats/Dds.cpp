// DirectDraw Surface files, with the legacy header or the DX10 one.
#include "viewer/image/formats/Formats.h"
#include "viewer/image/formats/StoredLayout.h"

#include <algorithm>

namespace texel {
namespace {

struct Header {
  uint32_t magic, size, flags, height, width, pitch, depth, levels;
  std::array<uint32_t, 11> reserved;
  uint32_t formatSize, formatFlags;
  std::array<char, 4> fourCc;
  uint32_t bits;
  std::array<uint32_t, 4> masks;
  uint32_t caps, caps2;
  std::array<uint32_t, 3> unused;
};

struct Dx10Header {
  uint32_t format, dimension, flags, layers, flags2;
};

static_assert(sizeof(Header) == 128 && sizeof(Dx10Header) == 20);

constexpr uint32_t kHasLevelCount = 0x20000;
constexpr uint32_t kHasAlpha = 0x3;
constexpr uint32_t kHasFourCc = 0x4;
constexpr uint32_t kRgb = 0x40;
constexpr uint32_t kLuminance = 0x20000;
constexpr uint32_t kCube = 0x200;
constexpr uint32_t kAllFaces = 0xFC00;
constexpr uint32_t kVolume = 0x200000;
constexpr uint32_t kDx10Cube = 0x4;
constexpr uint32_t kTexture1D = 2;
constexpr uint32_t kTexture3D = 4;

std::optional<StoredLayout> dxgiLayout(uint32_t number) {
  using enum Format;
  struct Row {
    uint32_t number;
    Format format;
    std::string_view order;
  };
  // A typeless format counts as its normalised one.
  // clang-format off
  constexpr Row rows[] = {
      {2, Rgba32f}, {3, Rgba32ui}, {4, Rgba32i}, {6, Rgba32f, "rgb"}, {7, Rgba32ui, "rgb"}, {8, Rgba32i, "rgb"},
      {10, Rgba16f}, {11, Rgba16}, {12, Rgba16ui}, {13, Rgba16Snorm}, {14, Rgba16i},
      {16, Rg32f}, {17, Rg32ui}, {18, Rg32i}, {24, Rgb10A2}, {25, Rgb10A2ui}, {26, R11fG11fB10f},
      {27, Rgba8}, {28, Rgba8}, {29, Srgba8}, {30, Rgba8ui}, {31, Rgba8Snorm}, {32, Rgba8i},
      {34, Rg16f}, {35, Rg16}, {36, Rg16ui}, {37, Rg16Snorm}, {38, Rg16i},
      {40, D32f}, {41, R32f}, {42, R32ui}, {43, R32i}, {49, Rg8}, {50, Rg8ui}, {51, Rg8Snorm}, {52, Rg8i},
      {54, R16f}, {55, D16}, {56, R16}, {57, R16ui}, {58, R16Snorm}, {59, R16i},
      {61, R8}, {62, R8ui}, {63, R8Snorm}, {64, R8i}, {65, Rgba8, "a"},
      {70, Bc1}, {71, Bc1}, {72, Bc1Srgb}, {73, Bc2}, {74, Bc2}, {75, Bc2Srgb}, {76, Bc3}, {77, Bc3},
      {78, Bc3Srgb}, {79, Bc4}, {80, Bc4}, {81, Bc4Snorm}, {82, Bc5}, {83, Bc5}, {84, Bc5Snorm},
      {87, Rgba8, "bgra"}, {88, Rgba8, "bgrx"}, {90, Rgba8, "bgra"}, {91, Srgba8, "bgra"}, {93, Srgba8, "bgrx"},
      {95, Bc6h}, {96, Bc6hSigned}, {97, Bc7}, {98, Bc7}, {99, Bc7Srgb}};
  // clang-format on
  for (const Row &row : rows)
    if (row.number == number)
      return row.order.empty() ? StoredLayout{row.format} : layoutByOrder(row.format, row.order);
  if (number == 85)
    return layoutByMasks(16, {0xF800, 0x07E0, 0x001F, 0});
  if (number == 86)
    return layoutByMasks(16, {0x7C00, 0x03E0, 0x001F, 0x8000});
  return number == 115 ? layoutByMasks(16, {0x0F00, 0x00F0, 0x000F, 0xF000}) : std::nullopt;
}

/// Puts right what common writers get wrong about a format with masks.
void mendMasks(const InputFile &file, Header &header) {
  std::array<uint32_t, 4> &masks = header.masks;
  bool hasAlpha = (header.formatFlags & kHasAlpha) != 0;
  masks[3] = hasAlpha ? masks[3] : 0;
  if ((header.formatFlags & kLuminance) != 0) {
    // Pillow writes a byte of grey and one of alpha, under the masks or the bit count of RGBA.
    uint64_t held =
        (file.bytes.size() - sizeof header) / std::max(uint64_t{header.width} * header.height, 1UL);
    bool masksFit = header.bits >= 32 || (masks[0] | masks[3]) >> header.bits == 0;
    if (!masksFit || (header.bits > 16 && held < header.bits / 8)) {
      header.bits = hasAlpha ? 16 : 8;
      masks = {0xFF, 0, 0, hasAlpha ? 0xFF00U : 0};
    }
    masks[1] = masks[2] = masks[0];
  } else if ((header.formatFlags & kRgb) == 0) {
    masks = {0, 0, 0, hasAlpha && masks[3] == 0 ? 0xFF : masks[3]};
    if (header.bits == 0 && hasAlpha) {
      header.bits = 8;
      masks[3] = 0xFF;
    }
  }
}

std::optional<StoredLayout> legacyLayout(const Header &header) {
  using enum Format;
  if ((header.formatFlags & kHasFourCc) == 0)
    return layoutByMasks(header.bits, header.masks);
  constexpr std::pair<std::string_view, Format> codes[] = {
      {"DXT1", Bc1}, {"DXT2", Bc2},      {"DXT3", Bc2}, {"DXT4", Bc3}, {"DXT5", Bc3},     {"ATI1", Bc4},
      {"BC4U", Bc4}, {"BC4S", Bc4Snorm}, {"ATI2", Bc5}, {"BC5U", Bc5}, {"BC5S", Bc5Snorm}};
  for (auto [code, format] : codes)
    if (std::ranges::equal(code, header.fourCc))
      return StoredLayout{format};
  // Direct3D 9's wide formats put their number in place of a code.
  constexpr std::pair<char, Format> numbers[] = {{36, Rgba16}, {110, Rgba16Snorm}, {111, R16f},
                                                 {112, Rg16f}, {113, Rgba16f},     {114, R32f},
                                                 {115, Rg32f}, {116, Rgba32f}};
  for (auto [number, format] : numbers)
    if (header.fourCc == std::array<char, 4>{number})
      return StoredLayout{format};
  return std::nullopt;
}

std::pair<ImageKind, Shape> shapeOf(const InputFile &file, const Header &header,
                                    const std::optional<Dx10Header> &dx10) {
  int64_t layers = dx10 ? std::max(dx10->layers, 1U) : 1;
  if (dx10 ? dx10->dimension == kTexture3D : (header.caps2 & kVolume) != 0) {
    if (layers > 1)
      file.unsupported("layers of 3D images");
    return {ImageKind::Plain, {header.depth, header.height, header.width}};
  }
  if (dx10 ? (dx10->flags & kDx10Cube) != 0 : (header.caps2 & kCube) != 0) {
    if (!dx10 && (header.caps2 & kAllFaces) != kAllFaces)
      file.unsupported("only some of a cube's faces");
    if (header.width != header.height)
      file.damaged("its cube's faces are not square");
    return {layers > 1 ? ImageKind::CubeArray : ImageKind::Cube, {6 * layers, header.height, header.width}};
  }
  if (layers > 1)
    return {ImageKind::Array, {layers, dx10->dimension == kTexture1D ? 1 : header.height, header.width}};
  return {ImageKind::Plain, {dx10 && dx10->dimension == kTexture1D ? 1 : header.height, header.width}};
}

} // namespace

LoadedFile decodeDds(const InputFile &file) {
  auto header = file.littleEndian<Header>(0);
  if (header.size != sizeof header - sizeof header.magic)
    file.damaged("its header has the wrong size");
  std::optional<Dx10Header> dx10;
  if ((header.formatFlags & kHasFourCc) != 0 && header.fourCc == std::array{'D', 'X', '1', '0'})
    dx10 = file.littleEndian<Dx10Header>(sizeof header);
  bool hasSpareByte = false;
  if ((header.formatFlags & kHasFourCc) == 0) {
    mendMasks(file, header);
    hasSpareByte = takeSpareByte(header.bits, header.masks);
  }
  std::optional<StoredLayout> layout = dx10 ? dxgiLayout(dx10->format) : legacyLayout(header);
  if (!layout)
    file.unsupported(dx10 ? cat("DXGI format ", dx10->format) : "this pixel format");
  auto [kind, shape] = shapeOf(file, header, dx10);
  file.checkSize(layout->format, kind, shape);

  uint64_t at = sizeof header + (dx10 ? sizeof *dx10 : 0);
  auto start = [&](uint32_t level) { return levelOffset(layout->format, shape, kind, level); };
  // Some writers set the count of levels but not its flag; others leave junk in the count.
  bool onlyOneLevel = file.bytes.size() - at == layout->storedBytes(start(1));
  uint32_t levels = (header.flags & kHasLevelCount) == 0 && onlyOneLevel ? 1 : std::max(header.levels, 1U);
  file.checkSize(layout->format, kind, shape, levels);
  file.checkHolds(at + layout->storedBytes(start(levels)));

  // The file holds each layer's levels together; an Image holds each level's layers together.
  Image image = zeroImage(layout->format, kind, shape, levels);
  int64_t layers = kind == ImageKind::Plain ? 1 : shape[0];
  for (int64_t layer = 0; layer < layers; ++layer)
    for (uint32_t level = 0; level < levels; ++level) {
      size_t size = (start(level + 1) - start(level)) / layers;
      layout->unpack(file.slice(at, layout->storedBytes(size)), &image.bytes[start(level) + (layer * size)]);
      at += layout->storedBytes(size);
    }
  LoadedFile loaded{.contents = std::move(image),
                    .grey = (header.formatFlags & (kLuminance | kHasFourCc)) == kLuminance};
  if (hasSpareByte)
    settleAlpha(file, loaded, AlphaClaim::None);
  return loaded;
}

} // namespace texel
