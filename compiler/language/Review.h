// What the compiler has to say about a file, for an editor's margin.
#pragma once

#include "compiler/core/support/Diagnostic.h"

namespace texel::language {

/// The errors, warnings and notes of lowering each of its kernels with the choices in `flags`. A remark's
/// first diagnostic is the message, and the others explain it.
std::vector<std::vector<Diagnostic>> review(const Source &source, const std::string &flags);

} // namespace texel::language
