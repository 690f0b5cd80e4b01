// The differences in code, as a terminal shows them.
#pragma once

#include "app/model/diff/ProgramDiff.h"

namespace texel::cli {

/// A count for each kernel, then each that differs: in two columns, or in one if the terminal is narrow.
std::string codeColumns(const CodeComparison &view, const std::vector<std::string> &source, size_t context);

} // namespace texel::cli
