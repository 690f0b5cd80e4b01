// From text to the machine's code.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/reference/machine/Code.h"

namespace texel::reference {

/// With `records`, the code can give a trace. Throws Error.
Code translate(const Source &source, const Choices &choices, bool records);

} // namespace texel::reference
