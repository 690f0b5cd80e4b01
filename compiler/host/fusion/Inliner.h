// Writes a group's launches into one kernel, each computed where its results are read.
#pragma once

#include "compiler/host/fusion/FusedKernel.h"

namespace texel::fusion {

/// Computes launches at constant offsets from one point, each once. All that it makes goes to the emitter's
/// place, which must only move forwards.
class Inliner {
public:
  using Point = std::array<Value, 3>;

  /// What a kernel in tiles knows.
  struct Surroundings {
    /// Loads a result from workgroup memory, or gives null if it is not there.
    function_ref<Value(Slot, Offset)> fromTile;
    /// Whether no edge is near.
    bool interior;
  };

  Inliner(const Group &group, FusedKernel &kernel, Emitter &emit, Point origin,
          Surroundings surroundings = {})
      : group_(group), chain_(*group.chain), kernel_(kernel), emit_(emit), origin_(origin),
        surroundings_(surroundings) {}

  /// The root, and the stores of the other results that later code needs.
  void runRoot(Offset at);
  /// What a written argument holds at a point of its grid. Outside the grid it is junk.
  Value contentsOf(Slot written, Offset at);

private:
  /// The values stored, by argument.
  using Results = DenseMap<size_t, Value>;

  Results &evaluate(size_t index, Offset at);
  IRMapping mapInputs(size_t index, Offset at);
  void detach(Slot slot, const IRMapping &copies, Results &results);
  Value readNear(Slot reader, const Read &read, Offset at);
  Value pickAlong(int axis, Slot written, Edge edge, Offset at, Offset step);
  Value readFar(Slot written, memref::LoadOp load, Edge edge);

  Value coordinate(size_t axis, int32_t offset);
  Value isInside(const Domain &domain, size_t axis, int32_t offset);
  Value select(Value condition, Value a, Value b);

  const Group &group_;
  const Chain &chain_;
  FusedKernel &kernel_;
  Emitter &emit_;
  Point origin_;
  Surroundings surroundings_;
  std::map<std::pair<Slot, Offset>, Value> contents_;
  std::map<std::pair<size_t, Offset>, Results> results_;
  std::map<std::pair<size_t, int32_t>, Value> coordinates_;
  DenseMap<std::pair<Value, Value>, Value> tests_;
  DenseMap<std::tuple<Value, Value, Value>, Value> selections_;
};

} // namespace texel::fusion
