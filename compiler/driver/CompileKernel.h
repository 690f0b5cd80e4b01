// One kernel, from a module of its own to a Kernel.
#pragma once

#include "compiler/frontend/Parse.h"
#include "compiler/passes/Lowering.h"

namespace texel {

/// What is wanted besides the shader.
struct Outputs {
  std::set<Language> listings;
  bool stages = false;
};

/// Lowers a module that `extractKernel` made, with the settings of `lowering`. Throws Error.
Kernel compileKernel(Workspace &workspace, ModuleOp module, const Lowering &lowering, const Outputs &outputs);

/// Serialises, finishes, validates and optimises a `spirv.module`, into the kernel's shader and listings.
void emitKernel(Workspace &workspace, Operation *spirvModule, Lowering &lowering,
                const std::set<Language> &listings);

std::string printed(Operation *op);

} // namespace texel
