// How a file stores texels, which may be in none of Texel's formats.
#pragma once

#include "compiler/core/pixels/Image.h"

namespace texel {

struct StoredLayout {
  /// Where a channel's bits lie in a stored texel. With no width, the channel is absent.
  struct Channel {
    uint32_t shift = 0;
    uint32_t width = 0;
  };

  /// What the texels load as.
  Format format;
  /// A stored texel's size; 0 if it is stored as `format` itself.
  uint32_t bytes = 0;
  std::array<Channel, 4> channels{};

  /// The stored size of what takes `loadedBytes` in `format`.
  uint64_t storedBytes(uint64_t loadedBytes) const;
  /// A channel of another width than the format's is rescaled, as a normalised value.
  void unpack(std::string_view stored, std::byte *to) const;
};

/// Channels as wide as `format`'s, in an order such as "bgra" or "rgb".
StoredLayout layoutByOrder(Format format, std::string_view order);
/// Normalised channels, by the masks of red, green, blue and alpha. Fails on a mask with a gap.
std::optional<StoredLayout> layoutByMasks(uint32_t bits, std::array<uint32_t, 4> masks);

/// Sample `index` of those of 1, 2, 4 or 8 bits that fill each byte from the top.
inline uint32_t packedSample(std::string_view bytes, uint32_t bits, size_t index) {
  size_t first = index * bits;
  return (static_cast<uint8_t>(bytes[first / 8]) >> (8 - bits - (first % 8))) & ((1U << bits) - 1);
}

} // namespace texel
