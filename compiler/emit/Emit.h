// From what MLIR serialises to a valid module and its listings. Nothing here knows MLIR.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Kernel.h"
#include "compiler/emit/ValueLabels.h"

namespace texel {

using Words = std::vector<uint32_t>;

/// Turns marked calls into their instructions, and names blocks and their members. Lines stay, as OpLine.
Words finishModule(const Words &serialized, const Shader &shader, const ValueLabels &labels);

/// Why `spirv-val` refuses the module for a Vulkan version; empty if it does not.
std::string validationError(const Words &module, Version vulkan);

/// Throws Error, with the cause, if the optimiser fails.
Words optimizeModule(const Words &module, OptLevel level, Version vulkan);

/// The module without its OpLines, and the source line of each instruction that is left.
struct StrippedModule {
  Words words;
  std::vector<uint32_t> sourceLines;
};
StrippedModule stripLines(const Words &module);

/// The ids of the values that end a source line's instructions.
std::vector<uint32_t> lineResults(const Words &module);

/// A kernel in each form that a listing can be written from.
struct FinishedKernel {
  const Shader &shader;
  /// The valid module, with its lines.
  const Words &words;
  const StrippedModule &stripped;
  /// The `spirv.module` as MLIR prints it; empty unless that language is wanted.
  const Listing &dialect;
  const ValueLabels &labels;
  CodeLayout layout;
};

/// The listing holds an error if the language cannot say what the kernel does.
Listing writeListing(const FinishedKernel &kernel, Language language);

} // namespace texel
