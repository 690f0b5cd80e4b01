// What flags name in a source.
#pragma once

#include "compiler/driver/Compiler.h"
#include "compiler/frontend/Parse.h"

namespace texel {

/// Throws Error if a choice names no argument of the right kind, of the entry or of its kernels.
void checkNames(const Choices &choices, const Signature &entry, std::span<const Signature> kernels);

/// Puts a `texel.probe` after the value's definition, in a module just parsed. Throws Error if there is none.
void markProbe(const Workspace &workspace, ModuleOp module, const Probe &probe);

} // namespace texel
