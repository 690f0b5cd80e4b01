#include "app/model/editor/Folds.h"

namespace texel {
namespace {

bool holds(std::string_view line, std::initializer_list<std::string_view> words) {
  for (std::string_view word : words)
    if (line.find(word) != std::string_view::npos)
      return true;
  return false;
}

/// Empty for a line that stays in view.
std::string_view spirvLabel(std::string_view line, bool inFunction) {
  if (inFunction || holds(line, {"OpCapability", "OpExtension", "OpTypeImage"}))
    return "";
  return "declarations";
}

/// Helpers and structures: each block at the left margin except the entry point.
std::vector<Fold> shaderFolds(const std::vector<std::string_view> &lines) {
  std::vector<Fold> folds;
  for (size_t line = 1; line < lines.size(); ++line) {
    if (lines[line] != "{" || holds(lines[line - 1], {"main(", "main0("}))
      continue;
    size_t begin = line;
    while (line + 1 < lines.size() && !lines[line].starts_with('}'))
      ++line;
    if (line - begin > 3)
      folds.push_back({begin + 1, line, lines[begin - 1].ends_with(')') ? "helper" : "members"});
  }
  return folds;
}

} // namespace

std::vector<Fold> findBoilerplate(std::string_view text, Syntax syntax) {
  std::vector<std::string_view> lines = split(text, '\n');
  if (syntax != Syntax::Spirv)
    return syntax == Syntax::Shader ? shaderFolds(lines) : std::vector<Fold>{};
  std::vector<Fold> folds;
  bool inFunction = false;
  for (size_t line = 0; line < lines.size(); ++line) {
    inFunction = inFunction || holds(lines[line], {"OpFunction "});
    std::string_view label = spirvLabel(lines[line], inFunction);
    if (label.empty())
      continue;
    if (!folds.empty() && folds.back().end == line)
      ++folds.back().end;
    else
      folds.push_back({line, line + 1, lines[line].starts_with(';') ? "header" : label});
  }
  std::erase_if(folds, [](const Fold &fold) { return fold.end - fold.begin < 3; });
  return folds;
}

} // namespace texel
