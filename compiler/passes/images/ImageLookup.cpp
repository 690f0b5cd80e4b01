#include "compiler/passes/images/ImageLookup.h"

#include "compiler/passes/images/Cubes.h"

namespace texel {
namespace {

/// Positions are clamped to this, so that they fit an i32 with room for an offset.
constexpr double kFarthest = 0x1p30;

template <class Op> void readShared(ImageLookup &lookup, Op op) {
  Formula &emit = lookup.emit;
  lookup.compare = op.getCompare();
  lookup.coordinate = emit(op.getCoordinate());
  lookup.layer = op.getLayer() ? emit(emit.cast(op.getLayer(), emit.getI32Type())) : Term();
  lookup.reference = emit(op.getReference());
  lookup.offset = emit(op.getOffset());
}

} // namespace

ImageLookup::ImageLookup(Formula &formula, Operation *operation)
    : emit(formula), op(operation), view(op->getOperand(0)), type(cast<MemRefType>(view.getType())),
      image(imageBehind(view)), gathers(isa<GatherOp>(op)), cube(isCube(type)),
      filter(gathers ? Filter::Linear : filterOf(type)) {
  if (auto gather = dyn_cast<GatherOp>(op)) {
    readShared(*this, gather);
    component = gather.getComponent();
    offsets = gather.getOffsetsAttr();
  } else {
    auto sample = cast<SampleOp>(op);
    readShared(*this, sample);
    lod = emit(sample.getLod());
    gradX = emit(sample.getGradX());
    gradY = emit(sample.getGradY());
    bias = emit(sample.getBias());
    minLod = emit(sample.getMinLod());
  }
  if (cube) {
    face = faceOf(coordinate);
    local = intoFace(face, coordinate);
  }
}

Term ImageLookup::extent(unsigned dimension) const {
  return emit(
      emit.cast(SizeOp::create(emit, emit.getIndexType(), view, dimension, Value()), emit.getI32Type()));
}

Term ImageLookup::size(Term level) const {
  Term first = eachLane(spatialRank(type), [&](int64_t axis) { return extent(type.getRank() - 1 - axis); });
  return level ? max(first >> level, 1) : first;
}

Term ImageLookup::lastLevel() const {
  return emit(emit.cast(LevelsOp::create(emit, emit.getIndexType(), view), emit.getI32Type())) - 1;
}

Term ImageLookup::squaredStride() const {
  auto squaredLength = [&](Term gradient) {
    if (cube) {
      Term change = intoFace(face, gradient);
      gradient = eachLane(2, [&](int64_t axis) {
        return 0.5 * (change[axis] - local[axis] / local[2] * change[2]) / local[2];
      });
    }
    Term texels = gradient * toF32(size({}));
    return texels.lanes() == 1 ? texels * texels : emit.make<DotOp>(texels, texels);
  };
  return max(squaredLength(gradX), squaredLength(gradY));
}

Term ImageLookup::levelOfDetail() const {
  Term detail = gradX ? 0.5 * log2(squaredStride()) : lod ? lod : emit(emit.f32(0));
  detail = bias ? detail + bias : detail;
  return minLod ? max(detail, minLod) : detail;
}

Term ImageLookup::nearestLevel() const {
  if (!usesLevels(op))
    return {};
  return toWord(emit.make<math::CeilOp>(clamp(levelOfDetail(), 0, toF32(lastLevel())) + 0.5)) - 1;
}

Term ImageLookup::position(Term levelSize) const {
  Term point = cube ? 0.5 * (pack({local[0], local[1]}) / local[2]) + 0.5 : coordinate;
  // Rounding, or a direction of zero, must not leave the face.
  Term texels = (cube ? clamp(point, 0, 1) : point) * toF32(levelSize);
  return clamp(filter == Filter::Linear ? texels - 0.5 : texels, -kFarthest, kFarthest);
}

Term ImageLookup::firstTexel(Term levelSize) const {
  Term texel = toWord(floor(position(levelSize)));
  return cube ? min(texel, levelSize - 1) : texel;
}

} // namespace texel
