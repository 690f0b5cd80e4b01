// The state that a module carries from pass to pass, as attributes of the dialect (TexelState.td).
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

namespace attr {
/// On a kernel's module: a list of NoteAttr.
constexpr llvm::StringLiteral kNotes = "texel.notes";
} // namespace attr

/// Those of the nearest module that has them, from `op` outwards; else the defaults.
const Choices &choicesOf(Operation *op);
const RunFacts &runOf(Operation *op);
/// Likewise; else the target that the choices name, or the file's own, or `desktop`. Throws Error for a bad
/// name.
const Target &targetOf(Operation *op);

/// A pass's options are choices without their dashes. Throws Error.
Choices parseOptions(StringRef options, Choices base = {});
/// Adds a pass's options to the choices that the module carries. Throws Error.
void applyOptions(ModuleOp module, StringRef options);

/// All that the passes have recorded of a module's kernel.
Kernel recordOf(ModuleOp module);

/// Takes the state off a module.
void dropState(ModuleOp module);

} // namespace texel
