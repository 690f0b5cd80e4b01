// The desktop's fonts, for characters that the studio's own lack.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace texel {

struct SystemFont {
  std::string path;
  /// Its place in a collection.
  int index = 0;
  /// Those that it is the best for.
  std::vector<uint32_t> characters;
};

/// A character that no font has is left out.
std::vector<SystemFont> fontsFor(std::set<uint32_t> characters);

} // namespace texel
