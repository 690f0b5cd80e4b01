// `--lowering stock`: MLIR's own way to SPIR-V, with none of Texel's repairs, to compare against.
#pragma once

#include "compiler/frontend/Parse.h"

namespace texel {

/// Leaves a `spirv.module` in a module that `extractKernel` made, and fills in the shader's interface.
/// `afterPass` sees each step. Throws Error where stock MLIR refuses the kernel.
void lowerByStock(Workspace &workspace, ModuleOp module, function_ref<void(StringRef)> afterPass);

} // namespace texel
