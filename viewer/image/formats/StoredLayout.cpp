#include "viewer/image/formats/StoredLayout.h"

#include "compiler/core/pixels/Codec.h"

#include <bit>
#include <cstring>

namespace texel {

uint64_t StoredLayout::storedBytes(uint64_t loadedBytes) const {
  return bytes == 0 ? loadedBytes : loadedBytes / infoOf(format).bytes * bytes;
}

void StoredLayout::unpack(std::string_view stored, std::byte *to) const {
  if (bytes == 0) {
    std::memcpy(to, stored.data(), stored.size());
    return;
  }
  const FormatInfo &info = infoOf(format);
  size_t channelBytes = info.bits[0] / 8;
  uint64_t one = encodeChannel(info, 3, 1);
  std::array<char, 24> texel{};
  for (; !stored.empty(); stored.remove_prefix(bytes)) {
    stored.copy(texel.data(), bytes);
    for (uint32_t c = 0; c < info.channels; ++c, to += channelBytes) {
      auto [shift, width] = channels[c];
      uint64_t largest = (uint64_t{1} << width) - 1;
      uint64_t value = 0;
      std::memcpy(&value, &texel[shift / 8], sizeof value);
      value = (value >> (shift % 8)) & largest;
      if (width == 0)
        value = c == 3 ? one : 0;
      else if (width != info.bits[0])
        value = ((value * ((uint64_t{1} << info.bits[0]) - 1)) + (largest / 2)) / largest;
      std::memcpy(to, &value, channelBytes);
    }
  }
}

StoredLayout layoutByOrder(Format format, std::string_view order) {
  uint32_t width = infoOf(format).bits[0];
  StoredLayout layout{format, static_cast<uint32_t>(order.size() * width / 8)};
  for (size_t c = 0; c < 4; ++c)
    if (size_t place = order.find("rgba"[c]); place != std::string_view::npos)
      layout.channels[c] = {static_cast<uint32_t>(place * width), width};
  return layout;
}

std::optional<StoredLayout> layoutByMasks(uint32_t bits, std::array<uint32_t, 4> masks) {
  if (bits == 0 || bits > 32 || bits % 8 != 0 || masks == std::array<uint32_t, 4>{})
    return std::nullopt;
  StoredLayout layout{Format::Rgba8, bits / 8};
  for (size_t c = 0; c < 4; ++c) {
    if (masks[c] == 0)
      continue;
    uint32_t shift = std::countr_zero(masks[c]);
    uint32_t width = std::popcount(masks[c]);
    if (width > 16 || shift + width > bits || !std::has_single_bit((masks[c] >> shift) + 1))
      return std::nullopt;
    layout.channels[c] = {shift, width};
    if (width > 8)
      layout.format = Format::Rgba16;
  }
  return layout;
}

} // namespace texel
