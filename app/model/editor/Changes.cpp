#include "app/model/editor/Changes.h"

#include "compiler/core/support/Text.h"

namespace texel {

TextChange replacingLine(std::string_view text, uint32_t line, const std::string &replacement) {
  return {line, 1, static_cast<uint32_t>(split(text, '\n').at(line - 1).size() + 1), replacement};
}

std::vector<TextChange> changedLines(std::string_view before, std::string_view after) {
  std::vector<std::string_view> old = split(before, '\n');
  std::vector<std::string_view> fresh = split(after, '\n');
  std::vector<TextChange> changes;
  for (uint32_t i = 0; i < old.size(); ++i) {
    std::string line =
        cat(i < fresh.size() ? fresh[i] : "", i + 1 == old.size() && fresh.size() > old.size() ? "\n" : "");
    if (line != old[i])
      changes.push_back({i + 1, 1, static_cast<uint32_t>(old[i].size() + 1), line});
  }
  return changes;
}

} // namespace texel
