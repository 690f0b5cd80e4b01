// From what MLIR serialises to a valid module and its listings. Nothing here knows MLIR.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Kernel.h"

namespace texel {

using Words = std::vector<uint32_t>;

/// Turns marked calls into their instructions, and names blocks and their members. Lines stay, as OpLine.
Words finishModule(const Words &serialized, const Shader &shader);

/// Why `spirv-val` refuses the module for a Vulkan version; empty if it does not.
std::string validationError(const Words &module, Version vulkan);

Words optimizeModule(const Words &module, OptLevel level, Version vulkan);

/// The module without its OpLines, and the source line of each instruction that is left.
struct StrippedModule {
  Words words;
  std::vector<uint32_t> sourceLines;
};
StrippedModule stripLines(const Words &module);

/// The ids of the values that end a source line's instructions.
std::vector<uint32_t> lineResults(const Words &module);

Listing disassemble(const StrippedModule &module);

/// GLSL, HLSL or MSL, from a module with its lines.
Listing crossCompile(const Words &module, Language language);

} // namespace texel
