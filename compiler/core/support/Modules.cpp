#include "compiler/core/support/Modules.h"

#include "compiler/core/support/Text.h"

namespace texel {
namespace {

bool isMarker(std::string_view line) {
  constexpr std::string_view kBlank = " \t\r";
  line = line.substr(0, line.find_last_not_of(kBlank) + 1);
  return !line.empty() && line.substr(line.find_first_not_of(kBlank)) == "// -----";
}

} // namespace

std::vector<ModuleText> splitModules(std::string_view text) {
  std::vector<ModuleText> modules = {{1, text}};
  uint32_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    if (!isMarker(line))
      continue;
    std::string_view &last = modules.back().text;
    last = last.substr(0, line.data() - last.data());
    modules.push_back({number, text.substr(line.data() - text.data())});
  }
  return modules;
}

} // namespace texel
