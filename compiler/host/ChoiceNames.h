// What the choices name in a program.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Throws Error if a choice names no argument of the right kind, of the entry or of its kernels.
void checkNames(func::FuncOp host, std::span<const Signature> kernels);

bool isSpecialized(const Choices &choices, const Signature &entry, unsigned position);

/// Lets choices still name a kernel that is now part of a fused one.
void recordFusedKernel(func::FuncOp host, const Signature &kernel);

} // namespace texel
