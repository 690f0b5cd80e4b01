// Finds places in GLSL text, for which glslang gives only lines, or nothing.
#pragma once

#include "compiler/core/support/Diagnostic.h"

namespace texel::importer {

/// With blanks in the place of comments.
std::string withoutComments(std::string_view text);

/// Where `word` stands whole; `npos` if nowhere.
size_t findWord(std::string_view text, std::string_view word);

class Lines {
public:
  explicit Lines(const Source &file);

  /// The word in a line, or else the start of its code.
  SourceLocation locate(uint32_t line, std::string_view word = {}) const;
  /// Where a word first stands; the line is 0 if nowhere.
  SourceLocation find(std::string_view word) const;

private:
  std::string name_;
  std::string code_;
  std::vector<size_t> starts_ = {0};
};

} // namespace texel::importer
