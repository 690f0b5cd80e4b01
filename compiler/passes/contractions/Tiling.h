// How a contraction is cut up.
#pragma once

#include "compiler/passes/contractions/Contraction.h"

namespace texel {

/// The product of a size's extents along some axes.
uint32_t volume(Dim3 size, Axes axes = Axes().set());

/// The most words that a value takes. Narrow lanes may widen to a word, and three take the room of four.
uint32_t wordsOf(Type type);

/// A workgroup computes a box of the grid, its tile. Along each axis, point `i` of an invocation's block lies
/// `i` workgroups' widths from the first, so that neighbouring invocations touch neighbouring elements.
struct Tiling {
  Dim3 workgroup;
  Dim3 block;
  /// How many steps of the sum are in workgroup memory at a time.
  uint32_t chunk;

  Dim3 tile() const { return {workgroup[0] * block[0], workgroup[1] * block[1], workgroup[2] * block[2]}; }
};

/// A factor in workgroup memory has a row for each step of a chunk. A cell packs values that one invocation
/// reads, and neighbouring cells belong to neighbouring invocations.
struct PanelLayout {
  PanelLayout(const Factor &factor, const Tiling &tiling);

  /// The invocations that read different values.
  uint32_t readers;
  /// The values in a cell.
  uint32_t lanes;
  /// The cells of a row that one invocation reads.
  uint32_t cellsEach;
  /// The cells of a row, with any padding.
  uint32_t pitch;
};

} // namespace texel
