// The lowering of one kernel, as a whole.
#pragma once

#include "compiler/dialect/Texel.h"

namespace mlir {
class Pass;
} // namespace mlir

namespace texel {

using PassMaker = std::unique_ptr<Pass> (*)();

/// From a module with one kernel to one with a `spirv.module`. A pass may stand more than once.
std::span<const PassMaker> kernelPipeline();
/// Its start, which leaves one described function.
std::span<const PassMaker> openingPasses();

/// `afterPass` sees each step, by the pass's name, and may fail it.
LogicalResult runPasses(ModuleOp module, std::span<const PassMaker> passes,
                        function_ref<LogicalResult(StringRef)> afterPass = {});

} // namespace texel
