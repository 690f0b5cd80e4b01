#include "app/model/stored/Examples.h"

#include "compiler/core/support/Embedded.h"

#include <algorithm>
#include <vector>

namespace texel {
namespace embedded {
EmbeddedFiles exampleFiles();
}

namespace {

Example parseExample(const EmbeddedFile &file) {
  std::string_view heading = file.contents.substr(0, file.contents.find('\n')).substr(3);
  size_t colon = heading.find(": ");
  return {file.name.substr(0, file.name.rfind('.')), std::string(heading.substr(0, colon)),
          std::string(heading.substr(colon + 2)), file.contents};
}

} // namespace

std::span<const Example> examples() {
  static const std::vector<Example> all = [] {
    std::vector<Example> parsed;
    std::ranges::transform(embedded::exampleFiles(), std::back_inserter(parsed), parseExample);
    return parsed;
  }();
  return all;
}

const Example *findExample(std::string_view name) {
  for (const Example &example : examples())
    if (example.name == name)
      return &example;
  return nullptr;
}

const Example &defaultExample() { return examples().front(); }

} // namespace texel
