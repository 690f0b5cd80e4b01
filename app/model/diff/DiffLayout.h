// How a CodeDiff is laid out, alike in the terminal, the page and the window.
#pragma once

#include "app/model/diff/CodeDiff.h"

namespace texel {

constexpr size_t kContextRows = 2;

enum class EntryKind : uint8_t {
  Row,
  /// Equal rows that are left out.
  Fold,
  /// The source line of the row that follows.
  Source,
};

struct DiffEntry {
  EntryKind kind = EntryKind::Row;
  /// Its place in `CodeDiff::rows`.
  size_t row = 0;
  /// How many rows a fold holds.
  size_t count = 0;
  /// Whether a change starts here: differing rows, with few equal ones between them.
  bool startsChange = false;
  /// The number to show beside it; 0 for an equal row, and where the entry above has the same.
  uint32_t sourceLine = 0;
};

/// Keeps `context` equal rows on each side of a change, and the folds whose first rows are `opened`.
std::vector<DiffEntry> layOut(const CodeDiff &diff, size_t context, const std::set<size_t> &opened = {});

/// A part of a line, and the column at which it is shown.
struct Piece {
  Span bytes;
  size_t column = 0;
};

/// The line in pieces of at most `columns`, cut at spaces where it can be, and less deeply indented.
std::vector<Piece> wrapCode(std::string_view line, size_t columns, Syntax syntax);
/// How far a line is indented where room is short.
size_t narrowIndent(std::string_view line, Syntax syntax);

/// Line `number` of the source, without its indentation; empty if there is none.
std::string_view sourceText(const std::vector<std::string> &source, uint32_t number);

/// `+12 -3`, or `same`.
std::string describeCounts(size_t removed, size_t added);

} // namespace texel
