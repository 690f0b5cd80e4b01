// Where a workgroup's tile lies in the grid, and where an invocation stands in it.
#pragma once

#include "compiler/passes/contractions/Tiling.h"

namespace texel {

/// x, y and z, as i32.
using Point = std::array<Value, 3>;

/// The points of a box, x fastest.
SmallVector<Dim3> pointsOf(Dim3 box);

class Tile {
public:
  /// Leaves `emit` inside a test that the tile meets the grid; and, where factors are shared within a batch
  /// only, inside a loop over the batches that it meets.
  Tile(Emitter &emit, const Contraction &contraction, const Tiling &tiling, bool unchecked);

  const Tiling &tiling() const { return tiling_; }
  /// The invocation's number in its workgroup.
  Value invocation() const { return invocation_; }
  /// The offset in the tile of its block's first point.
  const Point &place() const { return place_; }
  /// That of any point of its block.
  Point offsetOf(Emitter &emit, Dim3 inBlock) const;

  /// Whether the point at an offset is one to compute.
  Value contains(Emitter &emit, const Point &offset) const;
  /// Runs the prologue for the point at an offset, and gives its values.
  IRMapping begin(Emitter &emit, const Point &offset) const;
  /// The same for an offset that the tile may not contain. Some point that is safe to read for stands in.
  IRMapping beginInside(Emitter &emit, const Point &offset) const;

private:
  /// One axis of the tile.
  struct Side {
    Value origin;
    /// The points to compute lie before `end`; and, unless it is null, from `first` on.
    Value first;
    Value end;
    /// A constant past which every store is dropped.
    std::optional<int64_t> bound;
    /// Whether even the points past `end` are safe to read for.
    bool whole = false;
  };

  void placeInvocation(Emitter &emit);
  void enterBatches(Emitter &emit);
  IRMapping runPrologue(Emitter &emit, const Point &point) const;

  const Contraction &contraction_;
  Tiling tiling_;
  std::array<Side, 3> sides_;
  Value invocation_;
  Point place_;
  /// The batch of all the points to compute, if there is a loop over batches.
  Value batch_;
};

} // namespace texel
