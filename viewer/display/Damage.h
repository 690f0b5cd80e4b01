// Which parts of the window changed. A software rasteriser pays for every pixel, so only those are drawn.
#pragma once

#include "viewer/display/Window.h"

#include <imgui.h>
#include <span>

namespace texel::display {

/// Pixels [left, right) × [top, bottom).
struct PixelRect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
  bool empty() const { return left >= right || top >= bottom; }
  bool operator==(const PixelRect &) const = default;
};

PixelRect intersection(PixelRect a, PixelRect b);
PixelRect clipOf(const ImDrawCmd &command);

constexpr int kTilePixels = 32;

/// For each tile, row by row, a hash of all that is drawn on it. `textures` holds a hash for each
/// texture's number.
std::vector<uint64_t> hashTiles(const ImDrawData &data, PixelSize size, std::span<const uint64_t> textures);

/// A few rectangles, apart from each other, that cover the tiles that differ. All differ from no tiles.
std::vector<PixelRect> findDamage(std::span<const uint64_t> before, std::span<const uint64_t> after,
                                  PixelSize size);

} // namespace texel::display
