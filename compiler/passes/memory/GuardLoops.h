#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Whether texel-guard-loops would guard this kernel, if a run asked for it.
bool mayLoopLong(func::FuncOp kernel);

} // namespace texel
