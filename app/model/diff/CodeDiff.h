// The differences of meaning between two listings of a kernel.
#pragma once

#include "app/model/diff/SourceMap.h"
#include "compiler/core/program/Kernel.h"

namespace texel {

enum class DiffKind : uint8_t { Same, Changed, Removed, Added };

/// Bytes [begin, end) of a line.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

/// One row of a side-by-side view. Lines count from 0; a side with no line has -1. A line whose move means
/// nothing is Same, where B has it. So is a line that means nothing, even if the other side lacks it.
struct DiffRow {
  DiffKind kind = DiffKind::Same;
  int32_t a = -1;
  int32_t b = -1;
  /// Where it comes from in B's source, or 0.
  uint32_t sourceLine = 0;
  /// The words that differ, where the two lines are alike.
  std::vector<Span> marksA;
  std::vector<Span> marksB;
};

struct CodeDiff {
  std::vector<std::string> linesA;
  std::vector<std::string> linesB;
  std::vector<DiffRow> rows;
  /// A changed row counts in both.
  size_t removed = 0;
  size_t added = 0;

  bool same() const { return removed + added == 0; }
};

/// Names and numbers of values are no difference, so long as each use keeps its definition.
CodeDiff diffCode(const Listing &a, const Listing &b, Syntax syntax, const SourceMap &sources = {});

} // namespace texel
