// Floats narrower than 32 bits: half, bfloat16, and the signless 11 and 10-bit floats.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace texel {

struct SmallFloat {
  int exponentBits;
  int mantissaBits;

  int bias() const { return (1 << (exponentBits - 1)) - 1; }
  uint32_t infinity() const { return ((1U << exponentBits) - 1) << mantissaBits; }
  uint32_t signBit() const { return 1U << (exponentBits + mantissaBits); }

  double decode(uint32_t bits) const {
    uint32_t magnitude = bits & (signBit() - 1);
    int exponent = static_cast<int>(magnitude >> mantissaBits);
    uint32_t mantissa = magnitude & ((1U << mantissaBits) - 1);
    double value = std::numeric_limits<double>::quiet_NaN();
    if (magnitude == infinity()) {
      value = std::numeric_limits<double>::infinity();
    } else if (magnitude < infinity()) {
      auto step = static_cast<uint64_t>(std::max(exponent, 1) - bias() - mantissaBits + 1023);
      value =
          (exponent == 0 ? mantissa : mantissa | (1U << mantissaBits)) * std::bit_cast<double>(step << 52U);
    }
    return (bits & signBit()) != 0 ? -value : value;
  }

  /// The nearest value, ties to even, in one rounding.
  uint32_t encode(double value) const {
    uint32_t sign = std::signbit(value) ? signBit() : 0;
    if (std::isnan(value))
      return sign | infinity() | (1U << (mantissaBits - 1));
    auto bits = std::bit_cast<uint64_t>(std::abs(value));
    int exponent = static_cast<int>(bits >> 52U) - 1023;
    if (exponent > bias())
      return sign | infinity();
    int stored = std::max(exponent, 1 - bias());
    int dropped = 52 - mantissaBits + (stored - exponent);
    if (dropped > 54)
      return sign;
    uint64_t significand = (bits & ((uint64_t{1} << 52U) - 1)) | (uint64_t{1} << 52U);
    uint64_t odd = (significand >> dropped) & 1U;
    uint64_t rounded = (significand + (uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
    // The leading one adds to the exponent field, so a carry reaches the next binade, or infinity.
    return sign |
           static_cast<uint32_t>((static_cast<uint64_t>(stored + bias() - 1) << mantissaBits) + rounded);
  }
};

constexpr SmallFloat kHalf = {5, 10};
constexpr SmallFloat kBFloat = {8, 7};

} // namespace texel
