// The scalar and vector arithmetic of host code.
#pragma once

#include "compiler/core/program/Program.h"
#include "compiler/dialect/Texel.h"

namespace texel {

/// An operation as one HostOp, less its registers.
struct ScalarStep {
  HostOp op;
  SmallVector<Value> operands;
};

/// Nothing if the host cannot compute it.
std::optional<ScalarStep> scalarStepOf(Operation *op);

/// Whether texel-legalize-host rewrites it as operations that the host can compute.
bool hasHostSpelling(Operation *op);

} // namespace texel
