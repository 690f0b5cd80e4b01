#include "compiler/passes/images/Cubes.h"

#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

/// `value` on the faces +x, +y and +z, and its negative on the others.
Term outwards(Term face, Term value) {
  return select(named(equal(face & 1, 0), "is_positive"), value, -value);
}

Term byAxis(Term face, Term x, Term y, Term z) {
  HelperScope scope(face.formula());
  return scope.returning(select(face < 2, x, select(face < 4, y, z)),
                         {"by_axis", "One of three, by the axis of a cube's face.", "face x y z"});
}

} // namespace

Term faceOf(Term direction) {
  Formula &emit = direction.formula();
  HelperScope scope(emit);
  Term size = named(abs(direction), "size");
  auto along = [&](int64_t axis) { return select(direction[axis] < 0, emit.word(2 * axis + 1), 2 * axis); };
  Term face = select((size[2] >= size[0]) & (size[2] >= size[1]), along(2),
                     select(size[1] >= size[0], along(1), along(0)));
  return named(scope.returning(face, {"face_of", "The face of a cube that a direction points at."}), "face");
}

Term intoFace(Term face, Term vector) {
  Term x = vector[0];
  Term y = vector[1];
  Term z = vector[2];
  return pack({byAxis(face, outwards(face, -z), x, outwards(face, x)),
               byAxis(face, -y, outwards(face, z), -y), outwards(face, byAxis(face, x, y, z))});
}

Term outOfFace(Term face, Term vector) {
  Term across = vector[0];
  Term down = vector[1];
  Term major = outwards(face, vector[2]);
  return pack({byAxis(face, major, across, outwards(face, across)), byAxis(face, -down, major, -down),
               byAxis(face, outwards(face, -across), outwards(face, down), major)});
}

CubeTexel acrossEdge(CubeTexel texel, Term side) {
  // In half texels from the cube's centre, a texel past the edge lies further out than its own face.
  Term direction = outOfFace(texel.face, pack({2 * texel.x + 1 - side, 2 * texel.y + 1 - side, side}));
  Term face = faceOf(direction);
  Term local = intoFace(face, direction);
  auto index = [&](Term halves) { return clamp(shiftSigned(halves + side - 1, 1), 0, side - 1); };
  return {face, index(local[0]), index(local[1])};
}

} // namespace texel
