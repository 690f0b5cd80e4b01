#pragma once

#include "compiler/passes/Lowering.h"

namespace texel {

/// Whether texel-gather-atomics will keep an argument in workgroup memory, if a workgroup has enough points.
bool hasTableOfAtomics(func::FuncOp kernel, const Lowering &lowering);

} // namespace texel
