// A GLSL expression over a kernel's values, as operations.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <map>

namespace texel {

/// `scope` has each value's type as MLIR prints it, by its name without `%`. Integers count as signed, and a
/// matrix's rows are its rows. The last line defines `result`. Throws Error, with no place.
std::vector<std::string> expandExpression(std::string_view expression,
                                          const std::map<std::string, std::string> &scope,
                                          const std::string &result);

} // namespace texel
