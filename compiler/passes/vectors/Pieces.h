// A wide vector as the values that SPIR-V can hold.
#pragma once

#include "compiler/passes/Emitter.h"

namespace texel {

/// A lane of a vector of 2 to 4, or a scalar.
struct Lane {
  Value holder;
  int64_t index = 0;
};
using LaneList = SmallVector<Lane>;

/// Each row is cut into pieces of four lanes, and what is left. Any type but a wide vector is its only piece.
SmallVector<Type> pieceTypesOf(Type type);

/// The lanes of pieces, in order.
LaneList lanesIn(ValueRange pieces);

/// The pieces of a `type` with these lanes. Those that exist already cost nothing.
SmallVector<Value> assemble(Emitter &emit, ArrayRef<Lane> lanes, Type type);

} // namespace texel
