// Filtering and gathering, by the formulas of the Vulkan specification's chapter on image operations.
#pragma once

#include "compiler/reference/machine/Memory.h"

#include <functional>

namespace texel::reference {

using Point = std::array<double, 3>;
using TexelOffset = std::array<int64_t, 3>;

/// A lookup's operands as numbers, x first.
struct SampleRequest {
  Point coordinate{};
  TexelOffset offset{};
  int64_t layer = 0;
  std::optional<Compare> compare;
  double reference = 0;
  double lod = 0;
  std::optional<std::array<Point, 2>> gradients;
  double bias = 0;
  std::optional<double> minLod;
  /// The directions, -1, 0 or 1, in which to take what a device may decide: see Latitude.h.
  std::array<int, 2> lean{};
};

/// Reads a texel of the view's memory.
using TexelReader = std::function<Texel(Place)>;

class ImageSampler {
public:
  /// The coordinate is finite, and not zero for a cube.
  ImageSampler(const View &view, const SampleRequest &request, Locator &locator, const TexelReader &read);

  Texel sample();
  /// `offsets` is empty, or x and y of each of the four.
  Texel gather(uint32_t component, std::span<const int32_t> offsets);

private:
  double levelOfDetail() const;
  Texel sampleLevel(uint32_t level);
  /// The coordinate along an axis in texels.
  double scaled(unsigned axis, uint32_t level) const;
  /// The same for a filter of two texels, from the centre of the first.
  double fromCentre(unsigned axis, uint32_t level) const;
  /// The texel that a position picks alone.
  int64_t pick(double position, unsigned axis) const;
  int64_t extent(unsigned axis, uint32_t level) const;
  /// After the edge rule and the depth comparison.
  Texel texelAt(TexelOffset at, uint32_t level);
  Texel cubeTexel(int64_t x, int64_t y, uint32_t level);
  Texel fetch(TexelOffset at, int64_t slice, uint32_t level);

  const View &view_;
  SampleRequest request_;
  Locator &locator_;
  const TexelReader &read_;
  bool cube_;
  unsigned axes_;
  unsigned face_ = 0;
  /// The layer, or the first face of the cube.
  int64_t slice_ = 0;
};

} // namespace texel::reference
