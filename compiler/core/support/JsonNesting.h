// LLVM's JSON parser recurses, so text from outside is measured before it is parsed.
#pragma once

#include <string_view>

namespace texel {

constexpr int kMaxJsonNesting = 100;

inline bool jsonNestsTooDeep(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxJsonNesting; ++i) {
    char letter = text[i];
    if (quoted && letter == '\\')
      ++i;
    else if (letter == '"')
      quoted = !quoted;
    else if (!quoted)
      depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
  }
  return depth > kMaxJsonNesting;
}

} // namespace texel
