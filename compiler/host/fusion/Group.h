// Consecutive launches of a chain as one kernel: whether that is legal, and how its reads are served.
#pragma once

#include "compiler/host/fusion/Chain.h"

namespace texel::fusion {

/// How a read finds a value that is computed in the same kernel.
enum class Reach : uint8_t {
  /// It is the one at the reader's own point.
  Same,
  /// It is a constant step away. The producer is computed for each such point, even outside its grid, so that
  /// neighbours share it; the edge rule then picks among those values.
  Near,
  /// The producer is computed anew, wherever the edge rule sends the indices.
  Far,
};

/// The last launch, the root, keeps its grid. The others are computed where their results are read.
struct Group {
  Group(const Chain &chain, size_t first, size_t last, const Context &context);

  size_t size() const { return last - first + 1; }
  const Part &root() const { return chain->part(last); }
  SmallVector<Slot> slots() const { return chain->slots(first, last); }
  /// Whether the fused kernel goes to memory for it.
  bool isBound(Slot slot) const;

  const Chain *chain;
  size_t first;
  size_t last;
  /// Why they cannot be one kernel; the rest is then incomplete.
  std::string obstacle;

  /// For each argument that is read and not from memory, what wrote it.
  std::map<Slot, Slot> producers;
  /// For each load from those.
  DenseMap<Operation *, Reach> reaches;
  /// Those of `producers` whose two launches have one grid.
  std::set<Slot> aligned;
  /// The results of other launches than the root that later code needs.
  std::set<Slot> stored;
  /// The launches whose results repeat, beyond the edges, as a wrapping read would have them.
  std::set<size_t> periodic;
  /// The launches that, with all that they read, may be computed outside their grid.
  std::set<size_t> speculatable;
  /// The launches that are computed for the invocation's own point alone.
  std::set<size_t> staying;
  Assumptions assumed;
};

/// The points, from the reader's own, among which the edge rule of a Near read picks.
SmallVector<Offset> candidatesOf(Offset step, Edge edge);

} // namespace texel::fusion
