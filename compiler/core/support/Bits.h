// Integers of 1 to 64 bits, held in the low end of a word.
#pragma once

#include <cstdint>

namespace texel {

inline uint64_t lowBits(uint64_t bits, unsigned width) { return bits & (~uint64_t{0} >> (64 - width)); }

inline int64_t signExtend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

} // namespace texel
