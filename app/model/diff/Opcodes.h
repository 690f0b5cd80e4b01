// Counts of SPIR-V's instructions, and their changes in words.
#pragma once

#include "app/model/diff/CodeDiff.h"

#include <functional>

namespace texel {

using OpcodeCounts = std::map<std::string, int>;

/// `5 OpImageFetch became OpImageRead`, `B gains 2 OpSelect`; empty if the counts are equal.
std::string describeChange(OpcodeCounts lost, OpcodeCounts gained);
/// The same, of the differing rows that `counts` accepts.
std::string describeRows(const CodeDiff &code, const std::function<bool(const DiffRow &)> &counts);

struct Accesses {
  OpcodeCounts counts;
  uint32_t firstLine = 0;
};

/// The instructions that read or write an argument, found by following its variables through the SPIR-V.
Accesses accessesOf(const Kernel &kernel, uint32_t argument);

} // namespace texel
