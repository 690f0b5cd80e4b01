#include "app/model/editor/Rows.h"

#include "app/model/editor/Utf8.h"

#include <algorithm>

namespace texel {
namespace {

constexpr size_t kHangingIndent = 4;

} // namespace

Rows::Rows(const TextBuffer &buffer, const std::vector<Fold> &folds, size_t width) {
  rows_.clear();
  auto fold = folds.begin();
  for (size_t line = 0; line < buffer.lineCount(); ++line) {
    const std::string &text = buffer.line(line);
    if (fold != folds.end() && fold->begin == line) {
      rows_.push_back({.line = line, .folded = true});
      line = fold++->end - 1;
    } else if (width != 0) {
      wrap(text, line, width);
    } else {
      rows_.push_back({line, 0, text.size()});
      if (text.size() > columns_ || text.starts_with('\t'))
        columns_ = std::max(columns_, texel::columnOf(text, text.size()));
    }
  }
}

void Rows::wrap(std::string_view text, size_t line, size_t width) {
  size_t hanging = std::min(texel::columnOf(text, text.find_first_not_of(" \t")) + kHangingIndent, width / 2);
  size_t begin = 0;
  do {
    size_t indent = begin == 0 ? 0 : hanging;
    size_t end = begin + byteAtColumn(text.substr(begin), width - indent);
    if (end < text.size())
      if (size_t space = text.substr(begin, end - begin).rfind(' ');
          space != std::string_view::npos && space > (end - begin) / 3)
        end = begin + space + 1;
    rows_.push_back({line, begin, end, indent});
    begin = end;
  } while (begin < text.size());
}

size_t Rows::rowOf(TextPosition position) const {
  auto after = std::ranges::upper_bound(rows_, position, {},
                                        [](const Row &row) { return TextPosition{row.line, row.begin}; });
  return after - rows_.begin() - 1;
}

size_t Rows::columnOf(const TextBuffer &buffer, size_t row, size_t byte) const {
  const auto &[line, begin, end, indent, folded] = rows_[row];
  return indent + texel::columnOf(std::string_view(buffer.line(line)).substr(begin),
                                  std::clamp(byte, begin, end) - begin);
}

TextPosition Rows::positionAt(const TextBuffer &buffer, size_t row, size_t column) const {
  const auto &[line, begin, end, indent, folded] = rows_[row];
  std::string_view text = buffer.line(line);
  size_t byte = begin + byteAtColumn(text.substr(begin, end - begin), column - std::min(column, indent));
  // The end of a wrapped row is the start of the next.
  return {line, byte == end && end < text.size() && !folded ? utf8::previous(text, end) : byte};
}

} // namespace texel
