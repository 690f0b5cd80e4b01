#include "compiler/core/pixels/Codec.h"

#include "compiler/core/pixels/SmallFloat.h"
#include "compiler/core/support/Bits.h"

#include <cstring>

namespace texel {
namespace {

uint32_t maskOf(uint32_t width) { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }

/// Ties to even, for magnitudes under 2^51: the sum has no bits left for a fraction.
int64_t roundSmall(double value) { return static_cast<int64_t>((value + 0x1.8p52) - 0x1.8p52); }

uint32_t quantize(double value, double low, uint32_t steps) {
  return std::isnan(value) ? 0 : static_cast<uint32_t>(roundSmall(std::clamp(value, low, 1.0) * steps));
}

/// As Vulkan converts to these formats: negatives become zero, and finite values stay finite.
uint32_t encodeUnsignedFloat(double value, uint32_t width) {
  SmallFloat type = {5, static_cast<int>(width) - 5};
  if (value <= 0)
    return 0;
  uint32_t bits = type.encode(std::abs(value));
  return std::isfinite(value) ? std::min(bits, type.infinity() - 1) : bits;
}

float decodeSrgb(uint32_t code) {
  static const std::array<float, 256> table = [] {
    std::array<float, 256> values{};
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(srgbToLinear(static_cast<double>(i) / 255));
    return values;
  }();
  return table[code];
}

bool isPacked(const FormatInfo &format) { return format.bits[0] % 8 != 0; }

template <class Word>
void decodeWords(const FormatInfo &format, const std::byte *from, std::span<Texel> texels) {
  for (Texel &texel : texels) {
    texel = {0, 0, 0, 1};
    for (uint32_t channel = 0; channel < format.channels; ++channel, from += sizeof(Word)) {
      Word word = 0;
      std::memcpy(&word, from, sizeof word);
      texel[channel] = decodeChannel(format, channel, word);
    }
  }
}

template <class Word>
void encodeWords(const FormatInfo &format, std::span<const Texel> texels, std::byte *to) {
  for (const Texel &texel : texels)
    for (uint32_t channel = 0; channel < format.channels; ++channel, to += sizeof(Word)) {
      auto word = static_cast<Word>(encodeChannel(format, channel, texel[channel]));
      std::memcpy(to, &word, sizeof word);
    }
}

} // namespace

double srgbToLinear(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double linearToSrgb(double value) {
  return value <= 0.0031308 ? value * 12.92 : (1.055 * std::pow(value, 1 / 2.4)) - 0.055;
}

double decodeChannel(const FormatInfo &format, uint32_t channel, uint32_t bits) {
  uint32_t width = format.bits[channel];
  switch (format.numeric) {
  case Numeric::Float:
    return width == 32 ? std::bit_cast<float>(bits) : kHalf.decode(bits);
  case Numeric::Ufloat:
    return SmallFloat{5, static_cast<int>(width) - 5}.decode(bits);
  case Numeric::Srgb:
    return channel < 3 ? decodeSrgb(bits) : static_cast<float>(bits) / 255;
  case Numeric::Unorm:
    return static_cast<float>(bits) / static_cast<float>(maskOf(width));
  case Numeric::Snorm:
    return std::max(static_cast<float>(signExtend(bits, width)) / static_cast<float>(maskOf(width - 1)),
                    -1.0F);
  case Numeric::Sint:
    return static_cast<double>(signExtend(bits, width));
  case Numeric::Uint:
    break;
  }
  return bits;
}

uint32_t encodeChannel(const FormatInfo &format, uint32_t channel, double value) {
  uint32_t width = format.bits[channel];
  switch (format.numeric) {
  case Numeric::Float:
    return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : kHalf.encode(value);
  case Numeric::Ufloat:
    return encodeUnsignedFloat(value, width);
  case Numeric::Srgb:
    return quantize(channel < 3 ? linearToSrgb(value) : value, 0, 255);
  case Numeric::Unorm:
    return quantize(value, 0, maskOf(width));
  case Numeric::Snorm:
    return quantize(value, -1, maskOf(width - 1)) & maskOf(width);
  case Numeric::Sint:
  case Numeric::Uint:
    break;
  }
  uint64_t bits = std::abs(value) < 0x1p51 ? roundSmall(value) : fromNumber({ScalarKind::Integer, 32}, value);
  return bits & maskOf(width);
}

void decodeTexels(const FormatInfo &format, const std::byte *from, std::span<Texel> texels) {
  if (!isPacked(format)) {
    auto *decode = format.bits[0] == 8    ? decodeWords<uint8_t>
                   : format.bits[0] == 16 ? decodeWords<uint16_t>
                                          : decodeWords<uint32_t>;
    decode(format, from, texels);
    return;
  }
  for (Texel &texel : texels) {
    uint32_t word = 0;
    std::memcpy(&word, from, sizeof word);
    from += sizeof word;
    texel[3] = 1;
    for (uint32_t channel = 0; channel < format.channels; word >>= format.bits[channel++])
      texel[channel] = decodeChannel(format, channel, word & maskOf(format.bits[channel]));
  }
}

void encodeTexels(const FormatInfo &format, std::span<const Texel> texels, std::byte *to) {
  if (!isPacked(format)) {
    auto *encode = format.bits[0] == 8    ? encodeWords<uint8_t>
                   : format.bits[0] == 16 ? encodeWords<uint16_t>
                                          : encodeWords<uint32_t>;
    encode(format, texels, to);
    return;
  }
  for (const Texel &texel : texels) {
    uint32_t word = 0;
    for (uint32_t channel = 0, shift = 0; channel < format.channels; shift += format.bits[channel++])
      word |= encodeChannel(format, channel, texel[channel]) << shift;
    std::memcpy(to, &word, sizeof word);
    to += sizeof word;
  }
}

} // namespace texel
