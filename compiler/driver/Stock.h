// `--lowering stock`: MLIR's own way to SPIR-V, with none of Texel's repairs, to compare against.
#pragma once

#include "compiler/frontend/Parse.h"
#include "compiler/passes/Lowering.h"

namespace texel {

/// Leaves a `spirv.module` in a module that `extractKernel` made, and fills in the shader's interface.
/// `afterPass` sees each step. Throws Error where stock MLIR refuses the kernel.
void lowerByStock(Workspace &workspace, ModuleOp module, Lowering &lowering,
                  function_ref<void(const std::string &)> afterPass);

} // namespace texel
