// Fills a gap in the source map of cross-compiled code.
#pragma once

#include "compiler/core/program/Kernel.h"

namespace texel {

/// SPIRV-Cross writes a value that is used once into the statement that uses it, so the value's source line
/// has no line of its own in `shader`. For each such source line, the source line of that statement.
std::map<uint32_t, uint32_t> findInlinedLines(const Listing &spirv, const Listing &shader);

} // namespace texel
