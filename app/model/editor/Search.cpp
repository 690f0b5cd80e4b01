#include "app/model/editor/Search.h"

#include "app/model/editor/Highlight.h"

#include <algorithm>

namespace texel {
namespace {

/// Keeps the search for a partner as quick in a long file as in a short one.
constexpr size_t kMaxBracketLines = 2000;

char lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte; }

std::vector<size_t> bracketsOf(std::string_view line, char open, char close, Syntax syntax) {
  std::vector<size_t> places;
  if (line.find(open) == std::string_view::npos && line.find(close) == std::string_view::npos)
    return places;
  for (const Token &token : tokenize(line, syntax)) {
    char byte = line[token.begin];
    bool arrow = byte == '>' && token.begin > 0 && line[token.begin - 1] == '-';
    if (token.kind == TokenKind::Punctuation && (byte == open || byte == close) && !arrow)
      places.push_back(token.begin);
  }
  return places;
}

std::optional<TextPosition> partnerOf(const TextBuffer &buffer, TextPosition at, Syntax syntax) {
  std::string_view pairs = syntax == Syntax::Mlir ? "()[]{}<>" : "()[]{}";
  if (at.byte >= buffer.line(at.line).size())
    return std::nullopt;
  char own = buffer.line(at.line)[at.byte];
  size_t kind = pairs.find(own);
  if (kind == std::string_view::npos)
    return std::nullopt;
  bool forward = kind % 2 == 0;
  int depth = 0;
  for (size_t step = 0; step < kMaxBracketLines; ++step) {
    size_t line = forward ? at.line + step : at.line - step;
    if (line >= buffer.lineCount())
      break;
    std::vector<size_t> places = bracketsOf(buffer.line(line), own, pairs[kind ^ 1U], syntax);
    if (!forward)
      std::reverse(places.begin(), places.end());
    auto first = step == 0 ? std::find(places.begin(), places.end(), at.byte) : places.begin();
    if (step == 0 && first == places.end())
      break;
    for (; first != places.end(); ++first) {
      depth += buffer.line(line)[*first] == own ? 1 : -1;
      if (depth == 0)
        return TextPosition{line, *first};
    }
  }
  return std::nullopt;
}

} // namespace

std::vector<TextRange> findAll(const TextBuffer &buffer, const Query &query) {
  std::vector<TextRange> matches;
  if (query.text.empty())
    return matches;
  auto same = [&](char a, char b) { return query.matchCase ? a == b : lower(a) == lower(b); };
  for (size_t index = 0; index < buffer.lineCount(); ++index) {
    const std::string &line = buffer.line(index);
    for (auto at = line.begin();
         (at = std::search(at, line.end(), query.text.begin(), query.text.end(), same)) != line.end();) {
      size_t begin = at - line.begin();
      size_t end = begin + query.text.size();
      bool inWord = (begin > 0 && isWordByte(line[begin - 1]) && isWordByte(line[begin])) ||
                    (end < line.size() && isWordByte(line[end]) && isWordByte(line[end - 1]));
      if (query.wholeWord && inWord) {
        ++at;
        continue;
      }
      matches.push_back({{index, begin}, {index, end}});
      at += static_cast<ptrdiff_t>(query.text.size());
    }
  }
  return matches;
}

std::optional<std::pair<TextPosition, TextPosition>> matchBracket(const TextBuffer &buffer,
                                                                  TextPosition cursor, Syntax syntax) {
  for (size_t back = 0; back <= std::min<size_t>(cursor.byte, 1); ++back) {
    TextPosition at{cursor.line, cursor.byte - back};
    if (std::optional<TextPosition> partner = partnerOf(buffer, at, syntax))
      return std::pair(at, *partner);
  }
  return std::nullopt;
}

} // namespace texel
