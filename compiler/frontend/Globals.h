// Globals that are not marked `constant`.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// The globals that `root` can reach and that need a buffer of their own, since something may write them or
/// they are no table. Workgroup memory is not among them.
SmallVector<memref::GlobalOp> variablesOf(FunctionOpInterface root);

/// Refuses a global that no program can have.
LogicalResult checkGlobal(memref::GetGlobalOp use, memref::GlobalOp global);

/// Refuses contents that cannot be compiled into a shader.
LogicalResult checkTable(Operation *op, Attribute contents);

} // namespace texel
