// KTX 2.0, with zstd or zlib supercompression.
#include "compiler/core/support/Files.h"
#include "viewer/image/formats/Formats.h"
#include "viewer/image/formats/StoredLayout.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <zlib.h>
#include <zstd.h>

namespace texel {
namespace {

enum class Scheme : uint32_t { None, BasisLz, Zstd, Zlib };

struct Header {
  std::array<char, 12> identifier = {'\xAB', 'K', 'T', 'X', ' ', '2', '0', '\xBB', '\r', '\n', '\x1A', '\n'};
  uint32_t vkFormat, typeSize, width, height, depth, layers, faces, levels;
  Scheme scheme;
  uint32_t descriptorOffset, descriptorBytes, keysOffset, keysBytes;
  uint64_t globalOffset, globalBytes;
};

struct LevelEntry {
  uint64_t offset, bytes, uncompressedBytes;
};

static_assert(sizeof(Header) == 80 && sizeof(LevelEntry) == 24);

constexpr uint32_t kBc1Rgb = 131;
constexpr uint32_t kBc1RgbSrgb = 132;

std::optional<StoredLayout> layoutOf(uint32_t vkFormat) {
  for (const FormatInfo &format : allFormats())
    if (format.vulkan == vkFormat)
      return StoredLayout{format.format};
  // Vulkan numbers its three-channel and reordered formats in the same sequence as the RGBA ones.
  struct Family {
    uint32_t first, count, firstRgba;
    std::string_view order;
  };
  constexpr Family families[] = {{23, 7, 37, "rgb"},  {30, 7, 37, "bgr"}, {44, 7, 37, "bgra"},
                                 {51, 7, 37, "rgba"}, {84, 7, 91, "rgb"}, {104, 3, 107, "rgb"}};
  for (const Family &family : families)
    if (vkFormat - family.first < family.count) {
      auto rgba = layoutOf(family.firstRgba + (vkFormat - family.first));
      return rgba ? std::optional(layoutByOrder(rgba->format, family.order)) : std::nullopt;
    }
  switch (vkFormat) {
  case 2: // R4G4B4A4
    return layoutByMasks(16, {0xF000, 0x0F00, 0x00F0, 0x000F});
  case 4: // R5G6B5
    return layoutByMasks(16, {0xF800, 0x07E0, 0x001F, 0});
  case 8: // A1R5G5B5
    return layoutByMasks(16, {0x7C00, 0x03E0, 0x001F, 0x8000});
  case 15: // R8_SRGB
    return layoutByOrder(Format::Srgba8, "r");
  case 22: // R8G8_SRGB
    return layoutByOrder(Format::Srgba8, "rg");
  case kBc1Rgb:
    return StoredLayout{Format::Bc1};
  case kBc1RgbSrgb:
    return StoredLayout{Format::Bc1Srgb};
  default:
    return std::nullopt;
  }
}

std::pair<ImageKind, Shape> shapeOf(const InputFile &file, const Header &header) {
  if ((header.faces != 1 && header.faces != 6) || (header.height == 0 && header.depth != 0))
    file.damaged("its counts of faces, rows and slices contradict each other");
  if (header.faces == 6 && (header.depth != 0 || header.width != header.height))
    file.damaged("its cube's faces are not square");
  if (header.depth != 0 && header.layers != 0)
    file.unsupported("layers of 3D images");
  Shape shape;
  for (uint32_t extent : {header.depth, header.height})
    if (extent != 0)
      shape.push_back(extent);
  shape.push_back(header.width);
  if (header.faces == 1 && header.layers == 0)
    return {ImageKind::Plain, shape};
  shape.insert(shape.begin(), int64_t{header.faces} * std::max(header.layers, 1U));
  return {header.faces == 1    ? ImageKind::Array
          : header.layers == 0 ? ImageKind::Cube
                               : ImageKind::CubeArray,
          shape};
}

/// The level's bytes in the file, which must be able to hold `size` bytes of texels.
std::string_view levelData(const InputFile &file, Scheme scheme, uint32_t level, uint64_t size) {
  auto entry = file.littleEndian<LevelEntry>(sizeof(Header) + (level * sizeof(LevelEntry)));
  std::string_view data = file.slice(entry.offset, entry.bytes);
  uint64_t bestRatio = scheme == Scheme::Zstd ? 32768 : 1032;
  bool fits = scheme == Scheme::None ? data.size() == size
                                     : entry.uncompressedBytes == size && size / bestRatio <= data.size();
  if (!fits)
    file.damaged(cat("level ", level, " does not hold the ", size, " bytes that its header promises"));
  return data;
}

void inflateLevel(const InputFile &file, Scheme scheme, std::string_view data, std::span<std::byte> to) {
  uLongf size = to.size();
  if (scheme == Scheme::Zstd)
    size = ZSTD_decompress(to.data(), to.size(), data.data(), data.size());
  else if (uncompress(reinterpret_cast<Bytef *>(to.data()), &size,
                      reinterpret_cast<const Bytef *>(data.data()), data.size()) != Z_OK)
    size = 0;
  if (size != to.size())
    file.damaged("a level does not decompress");
}

/// BC1 without alpha has opaque black where Texel's bc1 has transparent black.
void makeOpaque(Image &image) {
  Image decoded = convertImage(image, infoOf(image.format).decoded);
  bool changed = false;
  for (size_t i = 3; i < decoded.bytes.size(); i += 4)
    changed |= std::exchange(decoded.bytes[i], std::byte{255}) != std::byte{255};
  if (changed)
    image = std::move(decoded);
}

std::vector<std::string> metadataNotes(const InputFile &file, const Header &header) {
  std::vector<std::string> notes;
  std::string_view keys = file.slice(header.keysOffset, header.keysBytes);
  auto valueOf = [&](std::string_view key) {
    size_t at = keys.find(cat(key, '\0'));
    std::string_view rest = at == std::string_view::npos ? "" : keys.substr(at + key.size() + 1);
    return rest.substr(0, rest.find('\0'));
  };
  if (!std::string_view("rdi").starts_with(valueOf("KTXorientation")))
    notes.push_back(cat("'", file.name, "' states a flipped orientation; its texels load in stored order"));
  if (!std::string_view("rgba").starts_with(valueOf("KTXswizzle")))
    notes.push_back(cat("'", file.name, "' states a swizzle; its channels load as stored"));
  return notes;
}

/// One sample of a Khronos basic data format descriptor.
void appendSample(std::vector<uint32_t> &words, const FormatInfo &format, uint32_t channel, uint32_t offset,
                  uint32_t width) {
  constexpr uint32_t alpha = 15;
  bool isFloat = format.numeric == Numeric::Float || format.numeric == Numeric::Ufloat;
  bool isSigned =
      format.numeric == Numeric::Float || format.numeric == Numeric::Snorm || format.numeric == Numeric::Sint;
  bool linear = format.numeric == Numeric::Srgb && channel == alpha;
  uint32_t qualifiers = (isFloat ? 0x80 : 0) | (isSigned ? 0x40 : 0) | (linear ? 0x10 : 0);
  uint32_t upper = format.isInteger() ? 1 : UINT32_MAX >> (32 - std::min(width, 32U) + isSigned);
  uint32_t lower = !isSigned ? 0 : format.compressed ? 0x80000000 : 0 - upper;
  if (isFloat) {
    upper = std::bit_cast<uint32_t>(1.0F);
    lower = std::bit_cast<uint32_t>(isSigned ? -1.0F : 0.0F);
  }
  words.insert(words.end(),
               {offset | ((width - 1) << 16U) | ((channel | qualifiers) << 24U), 0, lower, upper});
}

std::vector<uint32_t> descriptorOf(const FormatInfo &format) {
  constexpr uint32_t alpha = 15;
  constexpr uint32_t depth = 14;
  // BT.709, or unspecified for what is no colour.
  uint32_t primaries = format.depth ? 0 : 1;
  uint32_t family = format.compressed ? nameOf(format.format)[2] - '0' : 0;
  uint32_t model = format.compressed ? 127 + family : 1;
  uint32_t transfer = format.numeric == Numeric::Srgb ? 2 : 1;
  std::vector<uint32_t> words = {
      0, 0, 0, model | (primaries << 8U) | (transfer << 16U), format.compressed ? 0x0303U : 0, format.bytes,
      0};
  if (!format.compressed) {
    for (uint32_t c = 0, offset = 0; c < format.channels; offset += format.bits[c++])
      appendSample(words, format, format.depth ? depth : c == 3 ? alpha : c, offset, format.bits[c]);
  } else if (family == 2 || family == 3 || family == 5) {
    appendSample(words, format, family == 5 ? 0 : alpha, 0, 64);
    appendSample(words, format, family == 5 ? 1 : 0, 64, 64);
  } else {
    appendSample(words, format, family == 1 ? 1 : 0, 0, format.bytes * 8);
  }
  words[0] = words.size() * 4;
  words[2] = 2U | ((words[0] - 4) << 16U);
  return words;
}

Header headerOf(const Image &image) {
  const FormatInfo &format = infoOf(image.format);
  Header header{};
  header.vkFormat = format.vulkan;
  header.typeSize = format.compressed ? 1 : format.bits[0] % 8 != 0 ? 4 : format.bits[0] / 8;
  Shape inner(image.shape.begin() + (image.kind == ImageKind::Plain ? 0 : 1), image.shape.end());
  Dim3 extent = extentOf(inner);
  header.width = extent[0];
  header.height = inner.size() > 1 ? extent[1] : 0;
  header.depth = inner.size() > 2 ? extent[2] : 0;
  header.faces = image.kind == ImageKind::Cube || image.kind == ImageKind::CubeArray ? 6 : 1;
  header.layers =
      image.kind == ImageKind::Plain || image.kind == ImageKind::Cube ? 0 : image.shape[0] / header.faces;
  header.levels = image.levels;
  return header;
}

} // namespace

LoadedFile decodeKtx2(const InputFile &file) {
  auto header = file.littleEndian<Header>(0);
  if (header.identifier != Header{}.identifier)
    file.damaged("its signature was changed, as by a transfer in text mode");
  if (header.vkFormat == 0 || header.scheme == Scheme::BasisLz)
    file.unsupported("Basis Universal compression");
  if (header.scheme > Scheme::Zlib)
    file.unsupported(cat("supercompression scheme ", static_cast<uint32_t>(header.scheme)));
  std::optional<StoredLayout> layout = layoutOf(header.vkFormat);
  if (!layout)
    file.unsupported(cat("VkFormat ", header.vkFormat));
  auto [kind, shape] = shapeOf(file, header);
  if (header.height == 0 && infoOf(layout->format).compressed)
    file.damaged("a 1D image cannot be block-compressed");
  uint32_t levels = std::max(header.levels, 1U);
  file.checkSize(layout->format, kind, shape, levels);

  std::vector<size_t> offsets = {0};
  std::vector<std::string_view> data;
  for (uint32_t level = 0; level < levels; ++level) {
    offsets.push_back(levelOffset(layout->format, shape, kind, level + 1));
    data.push_back(
        levelData(file, header.scheme, level, layout->storedBytes(offsets[level + 1] - offsets[level])));
  }
  Image image = zeroImage(layout->format, kind, shape, levels);
  for (uint32_t level = 0; level < levels; ++level) {
    std::span to(&image.bytes[offsets[level]], offsets[level + 1] - offsets[level]);
    if (header.scheme == Scheme::None) {
      layout->unpack(data[level], to.data());
    } else if (layout->bytes == 0) {
      inflateLevel(file, header.scheme, data[level], to);
    } else {
      Bytes stored(layout->storedBytes(to.size()));
      inflateLevel(file, header.scheme, data[level], stored);
      layout->unpack(asText(stored), to.data());
    }
  }
  if (header.vkFormat == kBc1Rgb || header.vkFormat == kBc1RgbSrgb)
    makeOpaque(image);
  return {.contents = std::move(image), .notes = metadataNotes(file, header)};
}

void writeKtx2(const Sink &sink, const Image &image) {
  const FormatInfo &format = infoOf(image.format);
  std::vector<uint32_t> descriptor = descriptorOf(format);
  constexpr std::string_view keys("\x10\0\0\0KTXwriter\0Texel\0", 20);
  Header header = headerOf(image);
  header.descriptorOffset = sizeof header + (image.levels * sizeof(LevelEntry));
  header.descriptorBytes = descriptor[0];
  header.keysOffset = header.descriptorOffset + header.descriptorBytes;
  header.keysBytes = keys.size();

  // The smallest level comes first, each aligned to its texels and to four bytes.
  auto start = [&](uint32_t level) { return levelOffset(image.format, image.shape, image.kind, level); };
  uint64_t alignment = std::max<uint64_t>(format.bytes, 4);
  std::vector<LevelEntry> entries(image.levels);
  uint64_t position = header.keysOffset + header.keysBytes;
  for (uint64_t level = image.levels, end = position; level-- > 0;) {
    uint64_t size = start(level + 1) - start(level);
    entries[level] = {(end + alignment - 1) / alignment * alignment, size, size};
    end = entries[level].offset + size;
  }
  sink(cat(asText(std::span(&header, 1)), asText(entries), asText(descriptor), keys));
  for (uint32_t level = image.levels; level-- > 0;) {
    sink(std::string(entries[level].offset - position, '\0'));
    sink(asText(image.bytes).substr(start(level), entries[level].bytes));
    position = entries[level].offset + entries[level].bytes;
  }
}

} // namespace texel
