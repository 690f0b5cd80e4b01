// A group in overlapping tiles. A workgroup computes each launch that a stencil reads into workgroup memory,
// for its own tile and a halo, with a barrier after each. An invocation takes strips of a few rows, which
// share their loads.
#pragma once

#include "compiler/host/fusion/FusedKernel.h"
#include "compiler/host/fusion/Work.h"

namespace texel::fusion {

struct Tiling {
  /// Along x and y.
  using Pair = std::array<int32_t, 2>;
  /// A launch's points, from the tile's first.
  struct Region {
    Pair low;
    Pair size;

    int32_t strips(int32_t rows) const { return size[0] * ((size[1] + rows - 1) / rows); }
  };

  /// The root's points for one workgroup.
  Pair size{};
  /// The rows of a strip.
  int32_t strip = 1;
  uint32_t invocations = 1;
  /// For each launch that goes through workgroup memory, and for the root.
  std::map<size_t, Region> regions;
  /// The workgroup's memory, and which piece holds each result. A piece is used again once it has been read.
  SmallVector<MemRefType> pieces;
  std::map<Slot, size_t> pieceOf;
  int64_t bytes = 0;
  /// All that the workgroup touches.
  Region reach{};
};

/// Those that the choices and the target allow; none if the group is no stencil over a stencil of one size.
std::vector<Tiling> tilingsOf(const Group &group, const Context &context);
/// For one workgroup.
Work workOf(const Group &group, const Tiling &tiling, LoadRates rates);
/// Gives the kernel its body.
void writeTiles(const Group &group, const Tiling &tiling, FusedKernel &kernel);

} // namespace texel::fusion
