// The rows of Maths.def as an enumeration. A `switch` on it with no default fails the build if it lacks a
// row.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

enum class PixelMaths : uint8_t {
#define TEXEL_PIXEL_MATHS(Name, instruction, flags) Name,
#include "compiler/dialect/Maths.def"
};

inline std::optional<PixelMaths> pixelMathsOf(Operation *op) {
#define TEXEL_PIXEL_MATHS(Name, instruction, flags)                                                          \
  if (isa<Name##Op>(op))                                                                                     \
    return PixelMaths::Name;
#include "compiler/dialect/Maths.def"
  return std::nullopt;
}

} // namespace texel
