#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Refuses, at its line, whatever in a function or its callees lies outside the kernel language or its
/// budgets.
LogicalResult checkFunction(FunctionOpInterface root);

/// Refuses a memref type that no kernel can hold.
LogicalResult checkMemrefType(Location location, Type type);

/// Whether the result depends on the size or the place of the workgroup.
bool observesWorkgroup(FunctionOpInterface kernel);

} // namespace texel
