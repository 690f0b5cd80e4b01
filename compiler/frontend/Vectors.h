// Vectors of any shape. SPIR-V holds one dimension of 2 to 4 lanes; any other vector is called wide.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

using Position = SmallVector<int64_t, 4>;

bool isWide(Type type);
/// Whether an operand or a result is wide.
bool usesWide(Operation *op);
/// Whether it is an operation of the vector dialect that the lowering has to rewrite as simpler ones.
bool isCompositeVectorOperation(Operation *op);

/// A scalar's is empty.
ArrayRef<int64_t> vectorShapeOf(Type type);
/// Lanes are numbered in row-major order.
Position positionOf(int64_t lane, ArrayRef<int64_t> shape);
int64_t laneOf(ArrayRef<int64_t> position, ArrayRef<int64_t> shape);

/// A scalar or vector type with `si` and `ui` integers as plain ones.
Type withoutSign(Type type);
/// A memref of wide vectors as it lies in memory: scalars, with the lanes as further dimensions. Any other
/// memref as it is.
MemRefType asStored(MemRefType type);

/// Refuses a scalar or vector type that no kernel can compute with.
LogicalResult checkValueType(Location location, Type type);
/// Refuses what upstream's verifiers let through, but has no meaning here.
LogicalResult checkVectorOperation(Operation *op);
/// About how many operations this one becomes, once its vectors are split.
uint64_t expandedSizeOf(Operation *op);

} // namespace texel
