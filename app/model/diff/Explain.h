// Says in a few sentences what differs between two programs, and why.
#pragma once

#include "app/model/diff/ProgramDiff.h"

namespace texel {

struct Explanation {
  /// Those that it holds for, if there are others.
  std::vector<std::string> kernels;
  /// In B's source, or 0.
  uint32_t line = 0;
  /// Names stand in backticks.
  std::string text;

  /// The text, after the kernels.
  std::string sentence() const;
};

/// From what the compiler decided on each side, and from their SPIR-V. Never empty.
std::vector<Explanation> explain(const Program &a, const Program &b, const CodeComparison &spirv,
                                 const SourceMap &sources);

/// `a`, `a and b`, or `a, b and c`.
std::string listed(const std::vector<std::string> &items);

} // namespace texel
