// The Language Server Protocol's framing and positions.
#pragma once

#include "compiler/language/Assist.h"

#include "llvm/Support/JSON.h"

namespace texel::language {

namespace json = llvm::json;

/// A message with its header.
std::string frame(json::Object message);

/// Takes the body of the first message off `buffer`, if it is all there.
std::optional<std::string> takeFrame(std::string &buffer);

/// Text that JSON can hold, whatever bytes it had.
json::Value jsonText(std::string_view text);

/// A document's text, and places in it: the protocol counts from 0, and in UTF-16 units.
class Positions {
public:
  explicit Positions(std::string_view text);

  /// The line and the column, from 1, of a Position; the nearest if it lies outside.
  std::pair<uint32_t, uint32_t> placeOf(const json::Object *position) const;
  size_t offsetOf(const json::Object *position) const;
  json::Object range(uint32_t line, uint32_t column, uint32_t endColumn) const;
  /// Of the word that starts there.
  json::Object rangeAt(const SourceLocation &location) const;

private:
  std::string_view lineAt(uint32_t line) const {
    return lines_[std::clamp<size_t>(line, 1, lines_.size()) - 1];
  }

  std::vector<std::string_view> lines_;
};

} // namespace texel::language
