// One kernel, from a module of its own to a Kernel.
#pragma once

#include "compiler/frontend/Parse.h"

namespace texel {

/// What is wanted besides the shader.
struct Outputs {
  std::set<Language> listings;
  bool stages = false;
};

/// Lowers a copy of a module that texel-split-kernels made. Throws Error.
Kernel compileKernel(Workspace &workspace, ModuleOp module, const Outputs &outputs);

/// Serialises, finishes, validates and optimises a `spirv.module`, into the kernel's shader and listings.
Kernel emitKernel(Workspace &workspace, Operation *spirvModule, Kernel kernel,
                  const std::set<Language> &listings);

/// Under TEXEL_VALIDATE, which tests set, fails if a pass has left invalid IR.
LogicalResult verifyAfter(StringRef pass, ModuleOp module);

/// Without the module's own attributes.
std::string printed(ModuleOp module);

/// Appends the module as that pass left it, or notes that the pass changed nothing.
void recordStage(std::vector<Stage> &stages, StringRef pass, ModuleOp module);

} // namespace texel
