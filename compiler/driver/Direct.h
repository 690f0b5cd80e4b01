// `--lowering direct`: a shader's own SPIR-V, with none of Texel's passes, to compare against.
#pragma once

#include "compiler/driver/Compiler.h"

namespace texel {

/// `signature` is that of the imported kernel. Throws Error.
Kernel directKernel(const CompileRequest &request, const Signature &signature,
                    std::vector<Diagnostic> &warnings);

} // namespace texel
