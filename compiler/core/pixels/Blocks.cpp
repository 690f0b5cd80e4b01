// Decodes BC1 to BC7, as the Khronos Data Format Specification defines them.
#include "compiler/core/pixels/Codec.h"
#include "compiler/core/support/Bits.h"

#include <algorithm>
#include <cstring>

namespace texel {
namespace {

using Colour = std::array<uint8_t, 4>;
using Colours = std::array<Colour, 16>;

/// Reads a block from its lowest bit up.
class BitReader {
public:
  BitReader(const std::byte *block, size_t bytes) { std::memcpy(words_.data(), block, bytes); }

  uint32_t take(uint32_t count) {
    if (count == 0)
      return 0;
    auto value = static_cast<uint32_t>(words_[0] & ((uint64_t{1} << count) - 1));
    words_ = {(words_[0] >> count) | (words_[1] << (64 - count)), words_[1] >> count};
    return value;
  }

private:
  std::array<uint64_t, 2> words_{};
};

uint8_t widenTo8(uint32_t value, uint32_t width) {
  return (value << (8 - width)) | (value >> (2 * width - 8));
}

/// The nearest integer to (a × (parts − step) + b × step) / parts.
int blend(int a, int b, int step, int parts) {
  int sum = (a * (parts - step)) + (b * step);
  return ((2 * sum) + (sum < 0 ? -parts : parts)) / (2 * parts);
}

Colours decodeColours(const std::byte *block, bool mayBeTransparent) {
  BitReader bits(block, 8);
  std::array<uint32_t, 2> ends = {bits.take(16), bits.take(16)};
  std::array<Colour, 4> palette{};
  for (size_t i = 0; i < 2; ++i)
    palette[i] = {widenTo8(ends[i] >> 11U, 5), widenTo8((ends[i] >> 5U) & 63U, 6), widenTo8(ends[i] & 31U, 5),
                  255};
  int parts = mayBeTransparent && ends[0] <= ends[1] ? 2 : 3;
  for (int step = 1; step < parts; ++step)
    for (size_t c = 0; c < 4; ++c)
      palette[step + 1][c] = blend(palette[0][c], palette[1][c], step, parts);
  Colours colours{};
  for (Colour &colour : colours)
    colour = palette[bits.take(2)];
  return colours;
}

/// BC4, which is also BC3's alpha and each half of BC5.
void decodeRamp(const std::byte *block, bool isSigned, std::byte *to, size_t stride) {
  BitReader bits(block, 8);
  auto takeEnd = [&] {
    auto byte = static_cast<int>(bits.take(8));
    return isSigned && byte > 127 ? byte - 256 : byte;
  };
  std::array<int, 8> palette = {takeEnd(), takeEnd(), 0, 0, 0, 0, isSigned ? -127 : 0, isSigned ? 127 : 255};
  int parts = palette[0] > palette[1] ? 7 : 5;
  for (int step = 1; step < parts; ++step)
    palette[step + 1] = blend(std::max(palette[0], -127), std::max(palette[1], -127), step, parts);
  for (size_t i = 0; i < 16; ++i)
    to[i * stride] = static_cast<std::byte>(palette[bits.take(3)]);
}

// For each partition: the subset of each texel, in one or two bits, and where later subsets anchor.
// clang-format off
constexpr uint16_t kTwoSubsets[64] = {
  0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80, 0xE800, 0xFFE8,
  0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310, 0x3100, 0x8CCE, 0x088C, 0x3110,
  0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA, 0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696,
  0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC, 0x6996, 0xC33C, 0x9966, 0x0660, 0x0272, 0x04E4, 0x4E40, 0x2720,
  0xC936, 0x936C, 0x39C6, 0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22};
constexpr uint32_t kThreeSubsets[64] = {
  0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
  0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
  0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
  0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
  0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
  0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
  0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
  0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254};
constexpr uint8_t kSecondOfTwo[64] = {
  15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
  15,  2,  8,  2,  2,  8,  8, 15,  2,  8,  2,  2,  8,  8,  2,  2,
  15, 15,  6,  8,  2,  8, 15, 15,  2,  8,  2,  2,  2, 15, 15,  6,
   6,  2,  6,  8, 15, 15,  2,  2, 15, 15, 15, 15, 15,  2,  2, 15};
constexpr uint8_t kSecondOfThree[64] = {
   3,  3, 15, 15,  8,  3, 15, 15,  8,  8,  6,  6,  6,  5,  3,  3,
   3,  3,  8, 15,  3,  3,  6, 10,  5,  8,  8,  6,  8,  5, 15, 15,
   8, 15,  3,  5,  6, 10,  8, 15, 15,  3, 15,  5, 15, 15, 15, 15,
   3, 15,  5,  5,  5,  8,  5, 10,  5, 10,  8, 13, 15, 12,  3,  3};
constexpr uint8_t kThirdOfThree[64] = {
  15,  8,  8,  3, 15, 15,  3,  8, 15, 15, 15, 15, 15, 15, 15,  8,
  15,  8, 15,  3, 15,  8, 15,  8,  3, 15,  6, 10, 15, 15, 10,  8,
  15,  3, 15, 10, 10,  8,  9, 10,  6, 15,  8, 15,  3,  6,  6,  8,
  15,  3, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,  3, 15, 15,  8};
// clang-format on

struct Partition {
  uint32_t subsets = 1;
  uint32_t number = 0;

  uint32_t subsetOf(uint32_t texel) const {
    if (subsets == 3)
      return (kThreeSubsets[number] >> (2 * texel)) & 3U;
    return subsets == 2 ? (kTwoSubsets[number] >> texel) & 1U : 0;
  }
  bool isAnchor(uint32_t texel) const {
    return texel == 0 || (subsets == 2 && texel == kSecondOfTwo[number]) ||
           (subsets == 3 && (texel == kSecondOfThree[number] || texel == kThirdOfThree[number]));
  }
};

/// Each texel's weight out of 64. An anchor's index lacks its top bit.
std::array<int, 16> takeWeights(BitReader &bits, uint32_t width, Partition partition) {
  std::array<int, 16> weights{};
  for (uint32_t i = 0; i < 16; ++i)
    weights[i] = blend(0, 64, static_cast<int>(bits.take(width - partition.isAnchor(i))), (1 << width) - 1);
  return weights;
}

int interpolate(int a, int b, int weight) { return ((a * (64 - weight)) + (b * weight) + 32) >> 6; }

struct Bc7Mode {
  uint8_t subsets, partitionBits, rotationBits, selectorBits, colourBits, alphaBits;
  /// How many low bits that all channels share the block holds: one for each end, or for each subset.
  uint8_t sharedBits;
  uint8_t indexBits, secondIndexBits;
};
constexpr Bc7Mode kBc7Modes[] = {{3, 4, 0, 0, 4, 0, 6, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0},
                                 {3, 6, 0, 0, 5, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 4, 2, 0},
                                 {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
                                 {1, 0, 0, 0, 7, 7, 2, 4, 0}, {2, 6, 0, 0, 5, 5, 4, 2, 0}};

std::array<Colour, 6> takeBc7Ends(BitReader &bits, const Bc7Mode &mode) {
  std::array<Colour, 6> ends{};
  uint32_t count = 2U * mode.subsets;
  auto widthOf = [&](size_t channel) { return channel < 3 ? mode.colourBits : mode.alphaBits; };
  for (size_t c = 0; c < 4; ++c)
    for (uint32_t end = 0; end < count; ++end)
      ends[end][c] = bits.take(widthOf(c));
  uint32_t shared = bits.take(mode.sharedBits);
  uint32_t extra = mode.sharedBits == 0 ? 0 : 1;
  for (uint32_t end = 0; end < count; ++end) {
    uint32_t low = (shared >> (end * mode.sharedBits / count)) & 1U;
    for (size_t c = 0; c < 4; ++c)
      ends[end][c] = widthOf(c) == 0 ? 255 : widenTo8((ends[end][c] << extra) | low, widthOf(c) + extra);
  }
  return ends;
}

Colours decodeBc7(const std::byte *block) {
  BitReader bits(block, 16);
  size_t number = 0;
  while (number < 8 && bits.take(1) == 0)
    ++number;
  if (number == 8)
    return {};
  const Bc7Mode &mode = kBc7Modes[number];
  Partition partition = {mode.subsets, bits.take(mode.partitionBits)};
  uint32_t rotation = bits.take(mode.rotationBits);
  bool swapped = bits.take(mode.selectorBits) != 0;
  std::array<Colour, 6> ends = takeBc7Ends(bits, mode);
  auto colourWeights = takeWeights(bits, mode.indexBits, partition);
  auto alphaWeights = mode.secondIndexBits == 0 ? colourWeights : takeWeights(bits, mode.secondIndexBits, {});
  if (swapped)
    std::swap(colourWeights, alphaWeights);
  Colours colours{};
  for (uint32_t i = 0; i < 16; ++i) {
    uint32_t first = 2 * partition.subsetOf(i);
    for (size_t c = 0; c < 4; ++c)
      colours[i][c] =
          interpolate(ends[first][c], ends[first + 1][c], c < 3 ? colourWeights[i] : alphaWeights[i]);
    if (rotation != 0)
      std::swap(colours[i][rotation - 1], colours[i][3]);
  }
  return colours;
}

struct Bc6Mode {
  uint8_t code, endBits;
  /// The widths of the other ends, which are differences from the first unless they are as wide.
  std::array<uint8_t, 3> otherBits;
  /// Runs of four characters, in the block's order: channel, end, first bit and last bit (in hex).
  std::string_view layout;
};
// clang-format off
constexpr Bc6Mode kBc6Modes[] = {
  {0, 10, {5, 5, 5}, "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 "
                     "r304 b333"},
  {1, 7, {6, 6, 6}, "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 "
                    "b203 r205 r305"},
  {2, 11, {5, 4, 4}, "r009 g009 b009 r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 r204 b322 r304 "
                     "b333"},
  {6, 11, {4, 5, 4}, "r009 g009 b009 r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 r203 b300 b322 "
                     "r303 g244 b333"},
  {10, 11, {4, 4, 5}, "r009 g009 b009 r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 r203 b312 r303 "
                      "b343"},
  {14, 9, {5, 5, 5}, "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 "
                     "r304 b333"},
  {18, 8, {6, 5, 5}, "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 b311 b203 r205 "
                     "r305"},
  {22, 8, {5, 6, 5}, "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 "
                     "b322 r304 b333"},
  {26, 8, {5, 5, 6}, "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 b105 b203 r204 "
                     "b322 r304 b333"},
  {30, 6, {6, 6, 6}, "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 "
                     "b105 b203 r205 r305"},
  {3, 10, {10, 10, 10}, "r009 g009 b009 r109 g109 b109"},
  {7, 11, {9, 9, 9}, "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa"},
  {11, 12, {8, 8, 8}, "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba"},
  {15, 16, {4, 4, 4}, "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa"},
};
// clang-format on

using Bc6Ends = std::array<std::array<int, 3>, 4>;

int widenTo16(int value, int width, bool isSigned) {
  if (width == 16 || value == 0)
    return value;
  if (!isSigned)
    return value == (1 << width) - 1 ? 0xFFFF : ((value << 16) + 0x8000) >> width;
  int size = std::abs(value);
  int wide = size >= (1 << (width - 1)) - 1 ? 0x7FFF : ((size << 15) + 0x4000) >> (width - 1);
  return value < 0 ? -wide : wide;
}

Bc6Ends takeBc6Ends(BitReader &bits, const Bc6Mode &mode, bool isSigned) {
  Bc6Ends ends{};
  auto digit = [](char hex) { return hex <= '9' ? hex - '0' : hex - 'a' + 10; };
  for (size_t at = 0; at < mode.layout.size(); at += 5) {
    std::string_view run = mode.layout.substr(at, 4);
    int &value = ends[digit(run[1])][std::string_view("rgb").find(run[0])];
    int step = run[2] <= run[3] ? 1 : -1;
    for (int bit = digit(run[2]); bit != digit(run[3]) + step; bit += step)
      value |= static_cast<int>(bits.take(1) << bit);
  }
  for (size_t c = 0; c < 3; ++c) {
    int base = ends[0][c];
    for (size_t end = 0; end < 4; ++end) {
      int value = ends[end][c];
      if (end > 0 && mode.otherBits[c] != mode.endBits)
        value = static_cast<int>(lowBits(base + signExtend(value, mode.otherBits[c]), mode.endBits));
      ends[end][c] = widenTo16(isSigned ? static_cast<int>(signExtend(value, mode.endBits)) : value,
                               mode.endBits, isSigned);
    }
  }
  return ends;
}

void decodeBc6(const std::byte *block, bool isSigned, std::byte *to) {
  std::array<std::array<uint16_t, 4>, 16> halves{};
  halves.fill({0, 0, 0, 0x3C00});
  BitReader bits(block, 16);
  uint32_t code = bits.take(2);
  if (code >= 2)
    code |= bits.take(3) << 2U;
  const Bc6Mode *mode = std::ranges::find(kBc6Modes, code, &Bc6Mode::code);
  if (mode != std::end(kBc6Modes)) {
    Bc6Ends ends = takeBc6Ends(bits, *mode, isSigned);
    Partition partition = (code & 3U) == 3 ? Partition{} : Partition{2, bits.take(5)};
    auto weights = takeWeights(bits, partition.subsets == 1 ? 4 : 3, partition);
    for (uint32_t i = 0; i < 16; ++i)
      for (size_t c = 0, first = 2 * partition.subsetOf(i); c < 3; ++c) {
        int value = interpolate(ends[first][c], ends[first + 1][c], weights[i]);
        halves[i][c] = ((std::abs(value) * 31) >> (isSigned ? 5 : 6)) | (value < 0 ? 0x8000 : 0);
      }
  }
  std::memcpy(to, halves.data(), sizeof halves);
}

} // namespace

void decodeBlock(const FormatInfo &format, const std::byte *block, std::byte *texels) {
  auto put = [&](const Colours &colours) { std::memcpy(texels, colours.data(), sizeof colours); };
  switch (format.format) {
  case Format::Bc1:
  case Format::Bc1Srgb:
    put(decodeColours(block, true));
    break;
  case Format::Bc2:
  case Format::Bc2Srgb: {
    Colours colours = decodeColours(block + 8, false);
    BitReader alphas(block, 8);
    for (Colour &colour : colours)
      colour[3] = widenTo8(alphas.take(4), 4);
    put(colours);
    break;
  }
  case Format::Bc3:
  case Format::Bc3Srgb:
    put(decodeColours(block + 8, false));
    decodeRamp(block, false, texels + 3, 4);
    break;
  case Format::Bc6h:
  case Format::Bc6hSigned:
    decodeBc6(block, format.format == Format::Bc6hSigned, texels);
    break;
  case Format::Bc7:
  case Format::Bc7Srgb:
    put(decodeBc7(block));
    break;
  default:
    for (size_t c = 0; c < format.channels; ++c)
      decodeRamp(block + (8 * c), format.numeric == Numeric::Snorm, texels + c, format.channels);
  }
}

} // namespace texel
