// Vulkan's sampling rules as loads from the view, whose own edge rule then applies, and arithmetic.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/images/Cubes.h"
#include "compiler/passes/images/ImageLookup.h"

namespace texel {
namespace {

Term passes(Compare compare, Term reference, Term depth) {
  switch (compare) {
  case Compare::Less:
    return reference < depth;
  case Compare::Equal:
    return equal(reference, depth);
  case Compare::LessEqual:
    return reference <= depth;
  case Compare::Greater:
    return reference > depth;
  case Compare::NotEqual:
    return unequal(reference, depth);
  case Compare::GreaterEqual:
    return reference >= depth;
  case Compare::Never:
  case Compare::Always:
    break;
  }
  return depth.formula()(depth.formula().boolean(compare == Compare::Always));
}

Term blend(Term a, Term b, Term weight) {
  weight = convert(weight, a.scalar());
  HelperScope scope(a.formula());
  return scope.returning(a * (1 - weight) + b * weight, {"blend", "From a to b.", "a weight b"});
}

/// One mip level of a lookup.
class Level {
public:
  Level(const ImageLookup &lookup, Term level)
      : lookup_(lookup), emit_(lookup.emit), level_(level), size_(named(lookup.size(level), "size")),
        first_(named(lookup.firstTexel(size_), "first")) {
    if (lookup.offset)
      first_ = first_ + lookup.offset;
    if (lookup.layer)
      layer_ = clamp(lookup.layer, 0, (lookup.cube ? lookup.extent(0) / 6 : lookup.extent(0)) - 1);
  }

  Term nearest() const { return read(unpack(first_), lookup_.face); }

  Term linear() const {
    Term position = named(lookup_.position(size_), "position");
    Terms texels = footprint();
    for (Term weight : unpack(named(position - floor(position), "weight"))) {
      for (size_t pair = 0; pair < texels.size() / 2; ++pair)
        texels[pair] = blend(texels[2 * pair], texels[2 * pair + 1], weight);
      texels.truncate(texels.size() / 2);
    }
    return texels[0];
  }

  Term gather() const {
    if (lookup_.offsets)
      return eachLane(4, [&](int64_t which) {
        return read(unpack(first_ + constantWords(emit_, lookup_.offsets.asArrayRef().slice(2 * which, 2))),
                    {});
      });
    Terms texels = footprint();
    return pack({texels[2], texels[3], texels[1], texels[0]});
  }

private:
  /// A texel in at least f32.
  Term load(ArrayRef<Term> at, Term face) const {
    SmallVector<Value> indices;
    if (face || layer_)
      indices.push_back(!face ? layer_ : layer_ ? layer_ * 6 + face : face);
    llvm::append_range(indices, llvm::reverse(at));
    for (Value &index : indices)
      index = emit_.cast(index, emit_.getIndexType());
    Term texel = emit_(level_ ? FetchOp::create(emit_, lookup_.type.getElementType(), lookup_.view, indices,
                                                emit_.cast(level_, emit_.getIndexType()), Value())
                                    .getResult()
                              : memref::LoadOp::create(emit_, lookup_.view, indices).getResult());
    return named(texel.isFloat() && texel.width() < 32 ? toF32(texel) : texel, "texel");
  }

  Term read(ArrayRef<Term> at, Term face) const { return contribution(load(at, face)); }

  /// What a texel gives the filter: itself, one channel, or a comparison.
  Term contribution(Term texel) const {
    if (!lookup_.compare)
      return lookup_.gathers ? texel[lookup_.component] : texel;
    Numeric numeric = formatOf(lookup_.image).numeric;
    bool normalised = numeric != Numeric::Float && numeric != Numeric::Ufloat;
    Term reference = normalised ? clamp(lookup_.reference, 0, 1) : lookup_.reference;
    return select(passes(*lookup_.compare, reference, toF32(texel[0])), reference.like(1), 0);
  }

  /// The texels of the linear filter, x changing fastest.
  Terms footprint() const {
    if (lookup_.cube)
      return cubeFootprint();
    Terms first = unpack(first_);
    Terms texels;
    for (size_t corner = 0; corner < size_t{1} << first.size(); ++corner) {
      Terms at = first;
      for (size_t axis = 0; axis < at.size(); ++axis)
        at[axis] = (corner >> axis & 1) != 0 ? at[axis] + 1 : at[axis];
      texels.push_back(read(at, {}));
    }
    return texels;
  }

  Terms cubeFootprint() const {
    Term side = size_[0];
    Terms texels;
    Terms missing;
    for (int corner = 0; corner < 4; ++corner) {
      Term x = first_[0] + (corner & 1);
      Term y = first_[1] + (corner >> 1);
      missing.push_back(~below(x, side) & ~below(y, side));
      auto inside = [&](Term index) { return select(missing.back(), clamp(index, 0, side - 1), index); };
      CubeTexel texel = acrossEdge({lookup_.face, inside(x), inside(y)}, side);
      texels.push_back(load({texel.x, texel.y}, texel.face));
    }
    // Only three texels meet at a cube's corner. The fourth is their mean, where there is such a thing.
    Terms result;
    for (int corner = 0; corner < 4; ++corner) {
      Term texel = texels[corner];
      if (texel.isFloat())
        texel = select(missing[corner], (texels[corner ^ 3] + texels[corner ^ 1] + texels[corner ^ 2]) / 3,
                       texel);
      result.push_back(contribution(texel));
    }
    return result;
  }

  const ImageLookup &lookup_;
  Formula &emit_;
  Term level_;
  Term size_;
  Term first_;
  Term layer_;
};

Term filter(const ImageLookup &lookup) {
  if (lookup.gathers)
    return Level(lookup, {}).gather();
  if (lookup.filter == Filter::Nearest)
    return Level(lookup, lookup.nearestLevel()).nearest();
  if (!usesLevels(lookup.op))
    return Level(lookup, {}).linear();
  Term last = lookup.lastLevel();
  Term detail = named(clamp(lookup.levelOfDetail(), 0, toF32(last)), "detail");
  Term fine = named(toWord(detail), "level");
  Term weight = named(detail - floor(detail), "level_weight");
  Term value = Level(lookup, fine).linear();
  return lookup.emit.when(
      weight > 0, [&] { return Terms{blend(value, Level(lookup, fine + 1).linear(), weight)}; }, value)[0];
}

} // namespace

Term sampleInSoftware(const ImageLookup &lookup) {
  return convert(filter(lookup), getElementTypeOrSelf(lookup.op->getResult(0)));
}

} // namespace texel
