// The kernels built into the program.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace texel {

/// A file of assets/examples. Its first comment is `// Title: summary.`
struct Example {
  /// The file's name without `.mlir`.
  std::string_view name;
  std::string title;
  std::string summary;
  std::string_view text;
};

/// In the gallery's order, simplest first. Each looks right with its default parameters and the
/// built-in picture in every input.
std::span<const Example> examples();
const Example *findExample(std::string_view name);
/// What the studio opens when given no file.
const Example &defaultExample();

} // namespace texel
