// How a memref's elements lie in cells of a type that its storage class can hold.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel {

/// The bytes that a lane of this type takes in tightly packed memory.
unsigned laneBytesOf(Type element);

/// Whether a 64-bit atomic is exact if done word by word. Sums and bitwise updates reach the right total so,
/// though no invocation sees a whole old value.
bool worksByWords(Operation *atomic);

/// Accesses the elements of a memref whose element type has become `cell()`. Indices are i32s that count
/// elements.
class Cells {
public:
  virtual ~Cells() = default;

  /// Each lane is held in `container`. With `split`, each lane is a cell of its own.
  static std::unique_ptr<Cells> ofLanes(Type element, Type container, bool split);
  /// Elements are packed tightly in cells of `wordsPerCell` i32s.
  static std::unique_ptr<Cells> ofWords(Type element, unsigned wordsPerCell);

  virtual Type cell() const = 0;
  virtual int64_t cellsFor(int64_t elements) const = 0;
  /// The cells of a constant table.
  virtual DenseElementsAttr convertTable(DenseElementsAttr table) const = 0;

  /// Each of these replaces an access.
  virtual void load(Formula &emit, memref::LoadOp op, Term index) const = 0;
  virtual void store(Formula &emit, memref::StoreOp op, Term index) const = 0;
  virtual void atomic(Formula &emit, Operation *op, Value memref, Term index) const = 0;
};

} // namespace texel
