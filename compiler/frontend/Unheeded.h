// What a source says that has no effect.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Erases each `texel.probe` that the source has, with a warning.
void dropOwnProbes(ModuleOp module);

/// Emits a warning for each other such thing that the entry reaches.
void warnOfUnheeded(ModuleOp module, FunctionOpInterface entry, const Choices &choices);

} // namespace texel
