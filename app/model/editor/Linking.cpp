#include "app/model/editor/Linking.h"

#include <algorithm>
#include <unordered_map>

namespace texel {

std::map<uint32_t, uint32_t> findInlinedLines(const Listing &spirv, const Listing &shader) {
  std::set<uint32_t> present(shader.sourceLines.begin(), shader.sourceLines.end());
  std::vector<std::string_view> lines = split(spirv.text, '\n');
  std::map<uint32_t, uint32_t> inlined;
  // For each id, the source line of the statement that first uses it. Going backwards meets uses first.
  std::unordered_map<std::string_view, uint32_t> users;
  for (size_t index = std::min(lines.size(), spirv.sourceLines.size()); index-- > 0;) {
    std::vector<std::string_view> words = split(lines[index], ' ');
    std::erase(words, "");
    if (words.empty())
      continue;
    uint32_t line = spirv.sourceLines[index];
    uint32_t statement = present.contains(line) ? line : users[words.front()];
    if (statement == 0)
      continue;
    if (statement != line)
      inlined.emplace(line, statement);
    for (std::string_view word : std::span(words).subspan(1))
      if (word.starts_with('%'))
        users[word] = statement;
  }
  inlined.erase(0);
  return inlined;
}

} // namespace texel
