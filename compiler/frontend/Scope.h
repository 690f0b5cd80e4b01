// What MLIR has and Texel leaves out: each is refused with the way to be rid of it.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Where the parser's `message` about `line` is that a dialect is unknown, a better one.
std::optional<std::string> explainUnknownDialect(StringRef message, StringRef line);

/// Refuses scalable vectors and floats of 8 bits or fewer, in all that the entry reaches.
LogicalResult refuseOutOfScope(FunctionOpInterface entry);

} // namespace texel
