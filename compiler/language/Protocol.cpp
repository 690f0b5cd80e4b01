#include "compiler/language/Protocol.h"

#include "compiler/core/support/Text.h"
#include "compiler/language/Scope.h"

namespace texel::language {
namespace {

/// How many UTF-16 units begin at this byte of UTF-8.
uint32_t unitsOf(char c) {
  auto byte = static_cast<uint8_t>(c);
  return byte >= 0xF0 ? 2 : (byte & 0xC0U) == 0x80 ? 0 : 1;
}

} // namespace

std::string frame(json::Object message) {
  message["jsonrpc"] = "2.0";
  std::string body;
  llvm::raw_string_ostream(body) << json::Value(std::move(message));
  return cat("Content-Length: ", body.size(), "\r\n\r\n", body);
}

std::optional<std::string> takeFrame(std::string &buffer) {
  size_t length = 0;
  for (llvm::StringRef rest = buffer; rest.contains('\n');) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    if (line.consume_front_insensitive("Content-Length:")) {
      length = parseNumber<size_t>(line.trim()).value_or(0);
    } else if (line.trim().empty() && length != 0) {
      if (rest.size() < length)
        break;
      std::string body = rest.take_front(length).str();
      buffer.erase(0, buffer.size() - rest.size() + length);
      return body;
    }
  }
  return std::nullopt;
}

json::Value jsonText(std::string_view text) {
  return json::isUTF8(text) ? std::string(text) : json::fixUTF8(text);
}

Positions::Positions(std::string_view text) : lines_(split(text, '\n')) {}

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

json::Object Positions::range(uint32_t line, uint32_t column, uint32_t endColumn) const {
  auto position = [&](uint32_t at) {
    uint32_t units = 0;
    for (char c : lineAt(line).substr(0, std::max(at, 1U) - 1))
      units += unitsOf(c);
    return json::Object{{"line", std::max(line, 1U) - 1}, {"character", units}};
  };
  return json::Object{{"start", position(column)}, {"end", position(endColumn)}};
}

json::Object Positions::rangeAt(const SourceLocation &location) const {
  llvm::StringRef rest = llvm::StringRef(lineAt(location.line)).substr(location.column);
  return range(location.line, location.column, location.column + 1 + rest.take_while(isWordCharacter).size());
}

} // namespace texel::language
