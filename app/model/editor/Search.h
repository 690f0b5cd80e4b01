// Finding things in a text: strings, and the partner of a bracket.
#pragma once

#include "app/model/editor/TextBuffer.h"
#include "compiler/core/program/Kernel.h"

namespace texel {

struct Query {
  std::string text;
  bool matchCase = false;
  bool wholeWord = false;
  bool operator==(const Query &) const = default;
};

/// In order, and not overlapping. A match lies within one line.
std::vector<TextRange> findAll(const TextBuffer &buffer, const Query &query);

/// The bracket that touches the cursor, and its partner. Comments, strings and arrows hold no brackets.
std::optional<std::pair<TextPosition, TextPosition>> matchBracket(const TextBuffer &buffer,
                                                                  TextPosition cursor, Syntax syntax);

} // namespace texel
