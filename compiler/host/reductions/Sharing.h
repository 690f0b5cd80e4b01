// The cost model of reductions: how many invocations share one, and how they lie in a workgroup.
#pragma once

#include "compiler/host/KnownValues.h"
#include "compiler/host/reductions/Reduction.h"

namespace texel {

/// Stands for an extent that the compiler cannot know.
constexpr int64_t kUsualExtent = 2048;

/// An estimate of the turns of the longest nest inside an operation; and of that with the operation itself.
uint64_t workIn(Operation *op, KnownValues &estimates);
uint64_t workOf(Operation *op, KnownValues &estimates);

/// A kernel's grid.
struct GridShape {
  /// The axes along which it is certainly 1. A workgroup's invocations along these have no point of their
  /// own.
  std::array<bool, 3> spare = {true, true, true};
  /// An estimate.
  uint64_t points = 1;
  /// Whether the estimate is only a guess, as when no run is in view.
  bool guessed = false;

  bool runsOnce() const { return firstUsed() == 3; }
  /// Each is 3 if there is no such axis.
  unsigned firstSpare() const { return llvm::find(spare, true) - spare.begin(); }
  unsigned firstUsed() const { return llvm::find(spare, false) - spare.begin(); }
};

/// A workgroup that takes `points()` of the grid, with `lanes()` invocations for each.
struct Layout {
  std::array<bool, 3> spare = {true, true, true};
  Dim3 workgroup = {1, 1, 1};
  /// Whether neighbouring invocations are lanes of one point, and not the same lane of neighbouring points.
  bool lanesAdjoin = true;

  uint32_t invocations() const { return workgroup[0] * workgroup[1] * workgroup[2]; }
  uint32_t lanes() const;
  uint32_t points() const { return invocations() / lanes(); }
};

/// How a reduction reads memory, and estimates of its size.
struct Profile {
  /// The loops of the nest, with that which moves along memory last.
  SmallVector<unsigned, 2> order;
  /// By loop.
  SmallVector<uint64_t, 2> trips;
  uint64_t turns = 1;
  /// The turns, with the loops inside one counted out.
  uint64_t work = 1;
  /// Whether each point reads along rows of its own.
  bool alongRows = false;
  bool readsImage = false;
  /// Whether the trips are only a guess.
  bool guessed = false;
};

/// Nothing where sharing would not pay, or where tiling does better.
std::optional<Profile> profileOf(const Reduction &reduction, const GridShape &grid, KnownValues &known,
                                 KnownValues &estimates);

/// The profile of joining this many partial results for each point.
Profile profileOfParts(uint32_t parts);

/// Lanes stand idle while each point runs a long loop of its own, and must not keep other points waiting.
Profile besideLongLoop(Profile profile, const GridShape &grid);

/// The workgroup for a reduction, whose partial results take `bytes` in each invocation. With `alone`,
/// no other workgroup will help with its points.
Layout chooseLayout(const Profile &profile, const GridShape &grid, uint32_t bytes, const Target &target,
                    bool alone);

/// How many workgroups of this layout should share each point.
uint32_t chooseParts(const Profile &profile, const GridShape &grid, const Layout &layout);

/// How many invocations in all would share each point.
uint64_t mostSharers(const Profile &profile, const GridShape &grid, const Target &target);

/// How many turns an invocation takes at once, so that their loads are in flight together.
uint32_t chooseBatch(const Reduction &reduction, const Profile &profile, uint64_t sharers);

} // namespace texel
