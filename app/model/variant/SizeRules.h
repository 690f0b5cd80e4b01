// The sizes that a program's operations fix, from those that are known.
#pragma once

#include "compiler/core/program/Signature.h"

namespace texel {

/// Fills in each dynamic extent of `shapes`, which go by argument, that the signature's rules leave no choice
/// for. Throws Error if one would be negative.
void applySizeRules(const Signature &signature, std::vector<Shape> &shapes);

/// A warning for each operation whose operands' sizes do not agree.
std::vector<Diagnostic> checkSizeRules(const Signature &signature, const Inputs &inputs);

} // namespace texel
