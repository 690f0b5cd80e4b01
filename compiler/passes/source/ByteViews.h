// `memref.view`, which takes bytes as other elements.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel {

/// Gives an allocation of bytes the element of its views, where they are its only uses and all agree.
void retypePool(Value allocation);

/// Whether its source holds its units whole, and not as bytes.
bool sharesUnits(memref::ViewOp view);

/// The indices in its source that hold a unit of the view: one if it shares them, else one for each byte.
SmallVector<Value> sourceIndicesOf(Emitter &emit, memref::ViewOp view, ArrayRef<Value> indices);

/// A unit as it lies in memory, lowest byte first.
Value joinBytes(ArrayRef<Term> bytes, Type unit);
Terms bytesOf(Term unit);

} // namespace texel
