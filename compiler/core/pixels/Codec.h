// Texels to and from their format's bits, many at a time.
#pragma once

#include "compiler/core/pixels/Image.h"

namespace texel {

/// Consecutive texels of an uncompressed format, as `loadTexel` and `storeTexel` treat them.
void decodeTexels(const FormatInfo &format, const std::byte *from, std::span<Texel> texels);
void encodeTexels(const FormatInfo &format, std::span<const Texel> texels, std::byte *to);

/// One channel's bits, in the low end of a word.
double decodeChannel(const FormatInfo &format, uint32_t channel, uint32_t bits);
uint32_t encodeChannel(const FormatInfo &format, uint32_t channel, double value);

/// A compressed block's 16 texels, row by row, in the format's `decoded` form: at most 128 bytes.
void decodeBlock(const FormatInfo &format, const std::byte *block, std::byte *texels);

double srgbToLinear(double value);
double linearToSrgb(double value);

} // namespace texel
