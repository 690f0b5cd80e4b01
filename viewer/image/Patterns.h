// Built-in pictures, generated at any size.
#pragma once

#include "compiler/core/program/Signature.h"

namespace texel {

struct Pattern {
  std::string_view name;
  std::string_view description;
};

/// The first is the default picture.
std::span<const Pattern> patterns();
bool isPattern(std::string_view name);

/// The pattern as what an image or buffer argument holds, in a shape with no dynamic extents. Any rank,
/// kind, format and element type works; integers get 0 to 255. Throws Error for an unknown name.
Contents makePattern(std::string_view name, const Argument &argument, const Shape &shape);

} // namespace texel
