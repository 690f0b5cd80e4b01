// Values that go from one launch to another through memory of their own.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Allocates one at the start of the host function.
Value newCell(Value value, func::FuncOp host);

/// Marked for the device, as all that these two make.
void spill(ImplicitLocOpBuilder &builder, Value value, Value cell);
Value reload(ImplicitLocOpBuilder &builder, Type type, Value cell);

/// Has an `scf.for` or `scf.if` hand on the results at these positions through cells.
void handOnThroughCells(Operation *op, const llvm::BitVector &positions);

} // namespace texel
