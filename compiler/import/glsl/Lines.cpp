#include "compiler/import/glsl/Lines.h"

#include <algorithm>

namespace texel::importer {

std::string withoutComments(std::string_view text) {
  std::string code(text);
  for (size_t at = code.find('/'); at != std::string::npos && at + 1 < code.size();
       at = code.find('/', at + 1)) {
    if (code[at + 1] != '/' && code[at + 1] != '*')
      continue;
    size_t end =
        code[at + 1] == '/' ? code.find('\n', at) : std::min(code.find("*/", at + 2), code.size()) + 2;
    for (end = std::min(end, code.size()); at < end; ++at)
      code[at] = code[at] == '\n' ? '\n' : ' ';
    --at;
  }
  return code;
}

size_t findWord(std::string_view text, std::string_view word) {
  auto isLetter = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  size_t at = word.empty() ? std::string_view::npos : text.find(word);
  while (at != std::string_view::npos && (isLetter(at - 1) || isLetter(at + word.size())))
    at = text.find(word, at + 1);
  return at;
}

Lines::Lines(const Source &file) : name_(file.name), code_(withoutComments(file.text)) {
  for (size_t at = code_.find('\n'); at != std::string::npos; at = code_.find('\n', at + 1))
    starts_.push_back(at + 1);
  if (starts_.size() > 1 && starts_.back() == code_.size())
    starts_.pop_back();
}

SourceLocation Lines::locate(uint32_t line, std::string_view word) const {
  line = std::clamp<size_t>(line, 1, starts_.size());
  std::string_view text = std::string_view(code_).substr(starts_[line - 1]);
  text = text.substr(0, text.find('\n'));
  size_t column = findWord(text, word);
  column = column != std::string_view::npos ? column : text.find_first_not_of(" \t");
  return {name_, line, column == std::string_view::npos ? 1 : static_cast<uint32_t>(column) + 1};
}

SourceLocation Lines::find(std::string_view word) const {
  size_t at = findWord(code_, word);
  return at == std::string::npos ? SourceLocation{name_}
                                 : locate(std::ranges::upper_bound(starts_, at) - starts_.begin(), word);
}

} // namespace texel::importer
