// Built-in pictures, generated at any size.
#pragma once

#include "compiler/core/Signature.h"

namespace texel {

struct Pattern {
  std::string_view name;
  std::string_view description;
};

/// The first is the default picture.
std::span<const Pattern> patterns();
bool isPattern(std::string_view name);

/// A 2D picture in an uncompressed format. Throws Error for an unknown name, listing the known ones.
Image makePattern(std::string_view name, uint32_t width, uint32_t height, Format format = Format::Rgba8);

/// The pattern as what an image or buffer argument holds, in a shape with no dynamic extents. Any rank,
/// kind, format and element type works; integers get 0 to 255.
Contents makePattern(std::string_view name, const Argument &argument, const Shape &shape);

} // namespace texel
