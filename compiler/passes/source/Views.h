// Where the elements of a view lie in what it views. Nothing here tests a range.
#pragma once

#include "compiler/passes/Emitter.h"

namespace texel {

inline MemRefType typeOfView(Value view) { return cast<MemRefType>(view.getType()); }

/// As an `index`.
Value sizeAlong(Emitter &emit, Value view, unsigned dimension);

/// What offsets and strides count from: the whole memref, or the nearest view that has other elements.
Value baseOf(Value view);
/// The whole memref or the `memref.view` in which a view's elements lie.
Value storeOf(Value view);
/// What one access to a view moves: a scalar, or a vector of 2 to 4.
Type unitOf(Value view);
/// Whether `view` gives places in its base, whatever lies between.
inline bool restartsAtBase(Operation *view) {
  return isa<memref::ReinterpretCastOp, memref::ExtractStridedMetadataOp>(view);
}
/// The place in the base of an element of such a view.
Value positionInBase(Emitter &emit, Operation *view, ArrayRef<Value> indices);

/// The same element's indices in the first operand of any other view that keeps the element's type.
SmallVector<Value> parentIndices(Emitter &emit, Operation *view, ArrayRef<Value> indices);

/// An element's place in row-major order, and its indices from that.
Value linearize(Emitter &emit, Value view, ArrayRef<Value> indices);
SmallVector<Value> delinearize(Emitter &emit, Value view, Value position);

/// Replaces the offset, the sizes and the strides. The base buffer stays, as a view of rank 0.
void resolveMetadata(memref::ExtractStridedMetadataOp op);

} // namespace texel
