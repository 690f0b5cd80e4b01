// Sizes as messages spell them.
#pragma once

#include "compiler/core/pixels/Element.h"
#include "compiler/core/support/Text.h"

namespace texel {

/// As `--size` spells it, x first: `640x480`, `?x?`. A shape of rank 0 is `1`.
inline std::string sizeText(const Shape &shape) {
  std::vector<std::string> extents;
  for (size_t i = shape.size(); i-- > 0;)
    extents.push_back(shape[i] == kDynamic ? "?" : cat(shape[i]));
  return shape.empty() ? "1" : join(extents, "x");
}

/// `3 bytes`, or rounded up as `512 MiB`.
inline std::string bytesText(uint64_t bytes) {
  constexpr uint64_t kMebibyte = 1U << 20U;
  return bytes < kMebibyte ? cat(bytes, " bytes") : cat(((bytes - 1) / kMebibyte) + 1, " MiB");
}

} // namespace texel
