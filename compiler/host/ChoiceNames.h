// What the choices name in a program.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Throws Error if a choice names no argument of the right kind, of the entry or of its kernels.
void checkNames(const Choices &choices, const Signature &entry, std::span<const Signature> kernels);

bool isSpecialized(const Choices &choices, const Signature &entry, unsigned position);

} // namespace texel
