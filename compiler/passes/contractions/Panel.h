// One factor's way through workgroup memory: from memory to registers, to the panel, and to its readers.
#pragma once

#include "compiler/passes/contractions/Steps.h"
#include "compiler/passes/contractions/Tile.h"

namespace texel {

class Panel {
public:
  /// Works out which cells of `memory` this invocation fills.
  Panel(Emitter &emit, const Factor &factor, const Tile &tile, Value memory);

  /// The type of its memory.
  static MemRefType typeFor(const Factor &factor, const Tiling &tiling);

  /// Computes this invocation's share of a chunk's cells.
  SmallVector<Value> fetch(Emitter &emit, const Steps &steps, Value chunk);
  size_t cellsFetched() const { return shares_.size(); }
  Type cellType() const { return getElementTypeOrSelf(memory_); }
  void store(Emitter &emit, ValueRange cells) const;
  /// Gives the factor its value, for a step of the chunk, at each point of the block.
  void read(Emitter &emit, Value step, MutableArrayRef<IRMapping> points) const;

private:
  /// A cell that this invocation fills.
  struct Share {
    Value step;
    Value column;
    /// Null if it always exists.
    Value exists;
    /// The prologue's values for each lane.
    SmallVector<IRMapping, 0> points;
  };

  const Factor &factor_;
  const Tile &tile_;
  PanelLayout layout_;
  Value memory_;
  /// This invocation's first cell in a row.
  Value reader_;
  std::vector<Share> shares_;
};

} // namespace texel
