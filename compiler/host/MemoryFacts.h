// What all of a program's launches together say about its memrefs.
#pragma once

#include "compiler/host/fusion/Extents.h"

namespace texel {

class MemoryFacts {
public:
  explicit MemoryFacts(func::FuncOp host);

  /// Adds what holds for all the values that launches pass for one argument.
  void addTo(ArgumentFacts &facts, ArrayRef<Value> passed) const;

private:
  std::optional<Shape> shapeOf(Value memref) const;

  fusion::Extents extents_;
  /// The arguments and allocations that some launch had better not take as a buffer.
  DenseSet<Value> textures_;
};

} // namespace texel
