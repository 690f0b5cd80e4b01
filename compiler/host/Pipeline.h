// A whole program is one module: its host function, allocations, launches and kernels.
#pragma once

#include "compiler/core/program/Program.h"
#include "compiler/passes/Pipeline.h"

namespace texel {

/// From a parsed file to its host function and, in the order of their first launches, a module for each
/// kernel.
std::span<const PassMaker> hostPipeline();
/// Its start, which leaves the signature on the host function.
std::span<const PassMaker> describingPasses();

/// Such a module as a Program, which still lacks the kernels: one for each module inside, in order.
FailureOr<Program> translateToProgram(ModuleOp module);

} // namespace texel
