// Files that hold several modules between `// -----` lines, as upstream's tests do.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace texel {

struct ModuleText {
  /// From 1.
  uint32_t firstLine = 1;
  std::string_view text;
};

/// At least one.
std::vector<ModuleText> splitModules(std::string_view text);

} // namespace texel
