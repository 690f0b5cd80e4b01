// DirectDraw Surface files, with the legacy header or the DX10 one.
#include "compiler/core/support/Files.h"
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

constexpr std::array kDx10 = {'D', 'X', '1', '0'};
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
constexpr uint32_t kTexture2D = 3;
constexpr uint32_t kTexture3D = 4;

struct DxgiFormat {
  uint32_t number;
  Format format;
  std::string_view order;
};

using enum Format;
/// A typeless format counts as its normalised one, which follows it.
// clang-format off
constexpr DxgiFormat kDxgiFormats[] = {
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

std::optional<StoredLayout> dxgiLayout(uint32_t number) {
  for (const DxgiFormat &row : kDxgiFormats)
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

bool isCube(const Image &image) {
  return image.kind == ImageKind::Cube || image.kind == ImageKind::CubeArray;
}

/// With the code DX10, unless an older reader could take the image without it.
Header headerOf(const Image &image, const Shape &layer) {
  constexpr uint32_t kRequired = 0x1007;
  constexpr uint32_t kHasPitch = 0x8;
  constexpr uint32_t kHasLinearSize = 0x80000;
  constexpr uint32_t kHasDepth = 0x800000;
  constexpr uint32_t kTexture = 0x1000;
  constexpr uint32_t kComplex = 0x8;
  constexpr uint32_t kMipmap = 0x400000;
  const FormatInfo &format = infoOf(image.format);
  auto [width, height, depth] = extentOf(layer);
  bool isVolume = layer.size() == 3;
  bool hasLevels = image.levels > 1;
  Header header{.size = sizeof header - sizeof header.magic, .height = height, .width = width};
  std::memcpy(&header.magic, "DDS ", sizeof header.magic);
  header.flags = kRequired | (format.compressed ? kHasLinearSize : kHasPitch) |
                 (hasLevels ? kHasLevelCount : 0) | (isVolume ? kHasDepth : 0);
  header.pitch = levelOffset(image.format, {format.compressed ? height : 1, width}, ImageKind::Plain, 1);
  header.depth = isVolume ? depth : 0;
  header.levels = image.levels;
  header.caps =
      kTexture | (hasLevels ? kMipmap : 0) | (hasLevels || isVolume || isCube(image) ? kComplex : 0);
  header.caps2 = isVolume ? kVolume : isCube(image) ? kCube | kAllFaces : 0;
  header.formatSize = 32;
  header.formatFlags = kHasFourCc;
  header.fourCc = kDx10;
  if (layer.size() == 1 || (image.kind != ImageKind::Plain && image.kind != ImageKind::Cube))
    return header;
  if (image.format == Bc1 || image.format == Bc2 || image.format == Bc3) {
    header.fourCc = {'D', 'X', 'T', image.format == Bc1 ? '1' : image.format == Bc2 ? '3' : '5'};
  } else if (image.format == Rgba8) {
    // Some readers take this order whatever the masks say.
    header.formatFlags = kRgb | 1U;
    header.fourCc = {};
    header.bits = 32;
    header.masks = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};
  }
  return header;
}

Dx10Header dx10HeaderOf(const Image &image, const Shape &layer, uint32_t layers) {
  Dx10Header header{};
  for (const DxgiFormat &row : kDxgiFormats)
    if (row.format == image.format && row.order.empty())
      header.format = row.number;
  // Direct3D has no compressed 1D textures.
  header.dimension = layer.size() == 3                                       ? kTexture3D
                     : layer.size() == 1 && !infoOf(image.format).compressed ? kTexture1D
                                                                             : kTexture2D;
  header.flags = isCube(image) ? kDx10Cube : 0;
  header.layers = isCube(image) ? layers / 6 : layers;
  return header;
}

} // namespace

LoadedFile decodeDds(const InputFile &file) {
  auto header = file.littleEndian<Header>(0);
  if (header.size != sizeof header - sizeof header.magic)
    file.damaged("its header has the wrong size");
  std::optional<Dx10Header> dx10;
  if ((header.formatFlags & kHasFourCc) != 0 && header.fourCc == kDx10)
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

void writeDds(const Sink &sink, const Image &image) {
  bool isLayered = image.kind != ImageKind::Plain;
  Shape layer(image.shape.begin() + (isLayered ? 1 : 0), image.shape.end());
  auto layers = static_cast<uint32_t>(isLayered ? image.shape[0] : 1);
  Header header = headerOf(image, layer);
  sink(asText(std::span(&header, 1)));
  if (Dx10Header dx10 = dx10HeaderOf(image, layer, layers); header.fourCc == kDx10)
    sink(asText(std::span(&dx10, 1)));

  auto start = [&](uint32_t level) { return levelOffset(image.format, image.shape, image.kind, level); };
  for (size_t index = 0; index < layers; ++index)
    for (uint32_t level = 0; level < image.levels; ++level) {
      size_t size = (start(level + 1) - start(level)) / layers;
      std::string texels(asText(image.bytes).substr(start(level) + (index * size), size));
      for (size_t i = 0; (header.formatFlags & kRgb) != 0 && i < size; i += 4)
        std::swap(texels[i], texels[i + 2]);
      sink(texels);
    }
}

} // namespace texel
