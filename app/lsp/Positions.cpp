#include "app/lsp/Positions.h"

#include <llvm/ADT/StringExtras.h>

namespace texel::lsp {
namespace {

/// How many UTF-16 units begin at this byte of UTF-8.
uint32_t unitsOf(char c) {
  auto byte = static_cast<uint8_t>(c);
  return byte >= 0xF0 ? 2 : (byte & 0xC0U) == 0x80 ? 0 : 1;
}

} // namespace

Positions::Positions(std::string_view text) {
  for (size_t end = text.find_first_of("\r\n"); end != std::string_view::npos;
       end = text.find_first_of("\r\n")) {
    lines_.push_back(text.substr(0, end));
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  lines_.push_back(text);
}

std::pair<uint32_t, uint32_t> Positions::placeOf(const json::Object *position) const {
  int64_t line = position ? position->getInteger("line").value_or(0) : 0;
  int64_t units = position ? position->getInteger("character").value_or(0) : 0;
  if (line >= std::ssize(lines_))
    return {lines_.size(), lines_.back().size() + 1};
  line = std::max<int64_t>(line, 0);
  std::string_view text = lines_[line];
  size_t column = 0;
  for (; column < text.size() && (units > 0 || unitsOf(text[column]) == 0); ++column)
    units -= unitsOf(text[column]);
  return {line + 1, column + 1};
}

size_t Positions::offsetOf(const json::Object *position) const {
  auto [line, column] = placeOf(position);
  return lineAt(line).data() - lines_.front().data() + column - 1;
}

json::Object Positions::positionOf(uint32_t line, uint32_t column) const {
  uint32_t units = 0;
  for (char c : lineAt(line).substr(0, std::max(column, 1U) - 1))
    units += unitsOf(c);
  return json::Object{{"line", std::max(line, 1U) - 1}, {"character", units}};
}

json::Object Positions::range(uint32_t line, uint32_t column, uint32_t endColumn) const {
  return json::Object{{"start", positionOf(line, column)}, {"end", positionOf(line, endColumn)}};
}

json::Object Positions::rangeAt(const SourceLocation &location) const {
  llvm::StringRef word =
      llvm::StringRef(lineAt(location.line)).substr(location.column).take_while([](char c) {
        return llvm::isAlnum(c) || llvm::StringRef("_.$").contains(c);
      });
  return range(location.line, location.column, location.column + 1 + word.size());
}

} // namespace texel::lsp
