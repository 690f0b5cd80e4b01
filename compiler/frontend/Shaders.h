// A GLSL or SPIR-V source, as the kernel that it is imported to.
#pragma once

#include "compiler/frontend/Parse.h"

namespace texel {

/// Its operations stand at the shader's lines, and its values have the shader's names. Throws Error.
OwningOpRef<ModuleOp> readShader(Workspace &workspace, const Source &source, const Choices &choices);

/// Warns of the choices that count only for a shader, or only for a kernel file.
void warnOfForeignChoices(ModuleOp module, const Source &source, const Choices &choices);

} // namespace texel
