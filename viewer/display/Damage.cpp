#include "viewer/display/Damage.h"

#include "viewer/display/Gui.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace texel::display {
namespace {

/// Each rectangle sends the vertices under it through the pipeline again, so near ones are merged.
constexpr int kMergePixels = 2 * kTilePixels;

int tilesAcross(int pixels) { return (pixels + kTilePixels - 1) / kTilePixels; }

uint64_t mixed(uint64_t hash, uint64_t value) {
  return std::rotl((hash ^ value) * 0x9E3779B97F4A7C15ULL, 29);
}

int toPixel(float coordinate) { return static_cast<int>(std::clamp(coordinate, -1.0F, 1e6F)); }

PixelRect enclosing(PixelRect a, PixelRect b) {
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
          std::max(a.bottom, b.bottom)};
}

void addMerged(std::vector<PixelRect> &rects, PixelRect rect) {
  for (size_t i = 0; i < rects.size();) {
    PixelRect reach{rect.left - kMergePixels, rect.top - 1, rect.right + kMergePixels, rect.bottom + 1};
    if (intersection(rects[i], reach).empty()) {
      ++i;
      continue;
    }
    rect = enclosing(rect, rects[i]);
    rects.erase(rects.begin() + static_cast<ptrdiff_t>(i));
    i = 0;
  }
  rects.push_back(rect);
}

} // namespace

PixelRect intersection(PixelRect a, PixelRect b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

PixelRect clipOf(const ImDrawCmd &command) {
  const ImVec4 &clip = command.ClipRect;
  return {toPixel(clip.x), toPixel(clip.y), toPixel(clip.z), toPixel(clip.w)};
}

std::vector<uint64_t> hashTiles(const ImDrawData &data, PixelSize size, std::span<const uint64_t> textures) {
  int across = tilesAcross(size.width);
  std::vector<uint64_t> tiles(static_cast<size_t>(across) * tilesAcross(size.height), 1);
  for (int index = 0; index < data.CmdListsCount; ++index) {
    const ImDrawList &list = *data.CmdLists[index];
    for (const ImDrawCmd &command : list.CmdBuffer) {
      PixelRect clip = intersection(clipOf(command), {0, 0, size.width, size.height});
      auto corners = std::bit_cast<std::array<uint64_t, 2>>(clip);
      uint64_t seed = mixed(mixed(textures[textureOf(command)], corners[0]), corners[1]);
      const ImDrawIdx *indices = list.IdxBuffer.Data + command.IdxOffset;
      for (uint32_t first = 0; first < command.ElemCount; first += 3) {
        uint64_t hash = seed;
        ImVec2 low{FLT_MAX, FLT_MAX};
        ImVec2 high{-FLT_MAX, -FLT_MAX};
        for (ImDrawIdx corner : std::span(indices + first, 3)) {
          const ImDrawVert &vertex = list.VtxBuffer.Data[command.VtxOffset + corner];
          hash = mixed(mixed(hash, std::bit_cast<uint64_t>(vertex.pos)), std::bit_cast<uint64_t>(vertex.uv));
          hash = mixed(hash, vertex.col);
          low = {std::min(low.x, vertex.pos.x), std::min(low.y, vertex.pos.y)};
          high = {std::max(high.x, vertex.pos.x), std::max(high.y, vertex.pos.y)};
        }
        PixelRect box =
            intersection(clip, {toPixel(low.x), toPixel(low.y), toPixel(high.x + 1), toPixel(high.y + 1)});
        if (box.empty())
          continue;
        for (int y = box.top / kTilePixels; y < tilesAcross(box.bottom); ++y)
          for (int x = box.left / kTilePixels; x < tilesAcross(box.right); ++x)
            tiles[(y * across) + x] = mixed(tiles[(y * across) + x], hash);
      }
    }
  }
  return tiles;
}

std::vector<PixelRect> findDamage(std::span<const uint64_t> before, std::span<const uint64_t> after,
                                  PixelSize size) {
  PixelRect whole{0, 0, size.width, size.height};
  if (before.size() != after.size())
    return {whole};
  std::vector<PixelRect> rects;
  int across = tilesAcross(size.width);
  for (size_t tile = 0; tile < after.size(); ++tile) {
    int left = static_cast<int>(tile) % across * kTilePixels;
    int top = static_cast<int>(tile) / across * kTilePixels;
    if (before[tile] != after[tile])
      addMerged(rects, intersection(whole, {left, top, left + kTilePixels, top + kTilePixels}));
  }
  return rects;
}

} // namespace texel::display
