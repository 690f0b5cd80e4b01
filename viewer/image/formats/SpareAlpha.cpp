// Alpha in bits that a file does not declare as such. Some writers put alpha there, and others a filler.
#include "viewer/image/formats/Formats.h"

#include <algorithm>

namespace texel {

bool takeSpareByte(uint32_t bits, std::array<uint32_t, 4> &masks) {
  uint32_t spare = ~(masks[0] | masks[1] | masks[2]);
  if (bits != 32 || masks[3] != 0 || (spare != 0xFF000000 && spare != 0xFF))
    return false;
  masks[3] = spare;
  return true;
}

void settleAlpha(const InputFile &file, LoadedFile &loaded, AlphaClaim claim) {
  Bytes &bytes = std::get<Image>(loaded.contents).bytes;
  size_t texel = infoOf(std::get<Image>(loaded.contents).format).bytes;
  bool varies = false;
  for (size_t last = texel - 1; last < bytes.size() && !varies; last += texel)
    varies = bytes[last] != bytes[texel - 1];
  if (claim == AlphaClaim::None && varies)
    loaded.notes.push_back(
        cat("'", file.name, "' declares no alpha, but its spare bytes vary; they were taken as alpha"));
  if (varies || (claim == AlphaClaim::Doubtful && bytes[texel - 1] != std::byte{0}))
    return;
  if (claim == AlphaClaim::Doubtful)
    loaded.notes.push_back(
        cat("'", file.name, "' declares alpha, but it is 0 everywhere; it was taken as opaque"));
  for (size_t alpha = texel / 4 * 3; alpha < bytes.size(); alpha += texel)
    std::fill_n(&bytes[alpha], texel / 4, std::byte{0xFF});
}

} // namespace texel
