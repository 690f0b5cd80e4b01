// The rows on the screen that a text's lines take, with some folded away and long ones wrapped.
#pragma once

#include "app/model/editor/Folds.h"
#include "app/model/editor/TextBuffer.h"

namespace texel {

struct Row {
  size_t line = 0;
  /// Its part of the line.
  size_t begin = 0;
  size_t end = 0;
  /// The screen column of `begin`.
  size_t indent = 0;
  /// Whether it stands for a whole fold.
  bool folded = false;
};

class Rows {
public:
  Rows() = default;
  /// `width` is in columns; 0 wraps nothing.
  Rows(const TextBuffer &buffer, const std::vector<Fold> &folds, size_t width);

  size_t size() const { return rows_.size(); }
  const Row &operator[](size_t row) const { return rows_[row]; }
  /// The columns that the longest row takes.
  size_t columns() const { return columns_; }
  size_t rowOf(TextPosition position) const;
  /// The screen column of a byte of a row's line, or of the row's nearest end.
  size_t columnOf(const TextBuffer &buffer, size_t row, size_t byte) const;
  TextPosition positionAt(const TextBuffer &buffer, size_t row, size_t column) const;

private:
  void wrap(std::string_view text, size_t line, size_t width);

  std::vector<Row> rows_ = {{}};
  size_t columns_ = 0;
};

} // namespace texel
