// Adds the way out to the errors that MLIR's parser gives a beginner, and a fix where that is certain.
#pragma once

#include "compiler/core/support/Diagnostic.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace texel {

/// `diagnostics` are those of parsing the normalised `text` in `context`.
void addLessons(std::vector<Diagnostic> &diagnostics, std::string_view text, mlir::MLIRContext &context);

} // namespace texel
