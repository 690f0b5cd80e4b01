// The default picture: balloons over a lake at dusk, above a strip of test patches.
#pragma once

#include "compiler/core/pixels/Image.h"

namespace texel {

/// Paints a picture a row at a time, in display values. `variant` moves its hills and turns its colours.
class Scene {
public:
  Scene(uint32_t width, uint32_t height, uint32_t variant);
  void paintRow(uint32_t y, std::span<Texel> row) const;

private:
  /// What depends on x alone: the top and the slope of each ridge, and the nearest two pines.
  struct Column {
    std::array<float, 3> top;
    std::array<float, 3> slope;
    std::array<float, 2> pineX;
    std::array<float, 2> pineTop;
  };
  struct Colour;

  Colour land(float x, float y, const Column &column) const;
  Colour lake(uint32_t column, float x, float y) const;
  Colour balloons(Colour behind, float x, float y) const;
  Colour patches(uint32_t column, float y) const;
  float coverage(float inside) const;

  /// Places are in heights of the picture, from its top left corner.
  float pixel_;
  float aspect_;
  uint32_t variant_;
  std::vector<Column> columns_;
};

/// A well-mixed number from 0 up to 1.
float hashToUnit(uint32_t a, uint32_t b = 0, uint32_t c = 0);

} // namespace texel
