#include "app/model/diff/DiffLayout.h"

#include "app/model/editor/Utf8.h"

#include <algorithm>
#include <utility>

namespace texel {
namespace {

/// Within a change, source lines stand at least this many rows apart; the rows between have their numbers.
constexpr size_t kRowsPerSourceLine = 4;

size_t indentOf(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

/// The source line to put above a change, whose first rows may have none: a helper's comment, or a type.
uint32_t openingLine(std::span<const DiffRow> rows) {
  for (const DiffRow &row : rows.first(std::min(rows.size(), kRowsPerSourceLine + 1)))
    if (row.kind == DiffKind::Same || row.sourceLine != 0)
      return row.kind == DiffKind::Same ? 0 : row.sourceLine;
  return 0;
}

} // namespace

std::vector<DiffEntry> layOut(const CodeDiff &diff, size_t context, const std::set<size_t> &opened) {
  const std::vector<DiffRow> &rows = diff.rows;
  std::vector<DiffEntry> entries;
  uint32_t shownLine = 0;
  uint32_t numbered = 0;
  size_t shownAt = 0;
  bool startsChange = true;
  for (size_t row = 0; row < rows.size();) {
    size_t end = row;
    while (end < rows.size() && rows[end].kind == DiffKind::Same)
      ++end;
    size_t before = row == 0 ? 0 : std::min(context, end - row);
    size_t after = end == rows.size() ? 0 : std::min(context, end - row - before);
    size_t hidden = end - row - before - after;
    // One row takes no more room than its fold.
    bool folds = context < rows.size() && hidden > (context == 0 ? 0U : 1U) && !opened.contains(row + before);
    if (end - row > 2 * kContextRows + 1 || folds) {
      startsChange = true;
      numbered = shownLine = 0;
    }
    for (size_t fold = row + before; row < end; row += entries.back().count)
      entries.push_back(folds && row == fold ? DiffEntry{EntryKind::Fold, row, hidden}
                                             : DiffEntry{EntryKind::Row, row, 1});
    for (size_t first = row; row < rows.size() && rows[row].kind != DiffKind::Same; ++row) {
      uint32_t line = row == first ? openingLine(std::span(rows).subspan(row)) : rows[row].sourceLine;
      if (line != 0 && line != shownLine &&
          (row == first || shownLine == 0 || row >= shownAt + kRowsPerSourceLine)) {
        entries.push_back({EntryKind::Source, row, 0, std::exchange(startsChange, false), line});
        numbered = shownLine = line;
        shownAt = row;
      }
      bool repeats = line == 0 || std::exchange(numbered, line) == line;
      entries.push_back({EntryKind::Row, row, 1, std::exchange(startsChange, false), repeats ? 0 : line});
    }
  }
  return entries;
}

size_t narrowIndent(std::string_view line, Syntax syntax) {
  return indentOf(line) / (syntax == Syntax::Shader ? 2 : 1);
}

std::vector<Piece> wrapCode(std::string_view line, size_t columns, Syntax syntax) {
  constexpr size_t kHanging = 2;
  constexpr size_t kFewestColumns = 8;
  columns = std::max(columns, kFewestColumns);
  size_t indent = std::min(narrowIndent(line, syntax), columns / 5);
  std::vector<Piece> pieces;
  size_t begin = indentOf(line);
  do {
    size_t column = indent + (pieces.empty() ? 0 : kHanging);
    size_t end = begin;
    for (size_t room = columns - column; room > 0; --room)
      end = utf8::next(line, end);
    if (size_t space = line.rfind(' ', end);
        end < line.size() && space != std::string_view::npos && space > (begin + end) / 2)
      end = space;
    pieces.push_back({{begin, end}, column});
    begin = line.find_first_not_of(' ', end);
  } while (begin < line.size());
  return pieces;
}

std::string_view sourceText(const std::vector<std::string> &source, uint32_t number) {
  std::string_view line = number >= 1 && number <= source.size() ? std::string_view(source[number - 1]) : "";
  return line.substr(indentOf(line));
}

std::string describeCounts(size_t removed, size_t added) {
  return removed + added == 0 ? "same" : cat('+', added, " -", removed);
}

} // namespace texel
