// Places in a document: the protocol counts from 0 and in UTF-16 units, the compiler from 1 and in bytes.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <llvm/Support/JSON.h>

namespace texel::lsp {

namespace json = llvm::json;

/// The text must outlive it. Lines end in LF, CRLF or CR.
class Positions {
public:
  explicit Positions(std::string_view text);

  /// The line and the column of a Position; the nearest if it lies outside.
  std::pair<uint32_t, uint32_t> placeOf(const json::Object *position) const;
  size_t offsetOf(const json::Object *position) const;
  json::Object positionOf(uint32_t line, uint32_t column) const;
  json::Object range(uint32_t line, uint32_t column, uint32_t endColumn) const;
  /// Of the word that starts there.
  json::Object rangeAt(const SourceLocation &location) const;

private:
  std::string_view lineAt(uint32_t line) const {
    return lines_[std::clamp<size_t>(line, 1, lines_.size()) - 1];
  }

  /// Without their ends.
  std::vector<std::string_view> lines_;
};

} // namespace texel::lsp
