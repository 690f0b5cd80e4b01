// `--probe`, in a source.
#pragma once

#include "compiler/frontend/Parse.h"

namespace texel {

/// Puts a `texel.probe` after the value's definition, in a module just parsed. Throws Error if there is none.
void markProbe(const Workspace &workspace, ModuleOp module, const Probe &probe);

} // namespace texel
