// A `texel.sample` or a `texel.gather`, and the arithmetic that chooses its texels. Hardware and software
// sampling share this, so that they choose the same ones.
#pragma once

#include "compiler/passes/images/Images.h"

namespace texel {

/// Operands that are absent are null. Vectors have x first.
struct ImageLookup {
  ImageLookup(Formula &formula, Operation *operation);

  Formula &emit;
  Operation *op;
  Value view;
  MemRefType type;
  BlockArgument image;
  bool gathers;
  bool cube;
  /// A gather takes the four texels of the linear filter.
  Filter filter;
  std::optional<Compare> compare;
  Term coordinate, layer, reference, offset;
  Term lod, gradX, gradY, bias, minLod;
  uint32_t component = 0;
  DenseI32ArrayAttr offsets;
  /// For a cube: the face, and the coordinate in its axes.
  Term face, local;

  /// A dimension of the view at level 0.
  Term extent(unsigned dimension) const;
  /// The extents of a level, or of the first if it is null.
  Term size(Term level) const;
  Term lastLevel() const;

  /// The squared length of the longer gradient, in texels of the first level.
  Term squaredStride() const;
  /// With the bias and the lower bound, but not yet clamped to the levels that there are.
  Term levelOfDetail() const;
  /// Null where it can only be the first.
  Term nearestLevel() const;

  /// In texels, before any offset; the linear filter's first texel lies at its floor.
  Term position(Term levelSize) const;
  /// The nearest texel, or the first of the linear filter, before any offset.
  Term firstTexel(Term levelSize) const;
};

/// Loads the texels and filters them in the kernel.
Term sampleInSoftware(const ImageLookup &lookup);
/// For a whole image in fetch mode. It is null where an operand needs the software.
FailureOr<Term> sampleInHardware(const ImageLookup &lookup, Lowering &lowering);

} // namespace texel
