// The faces of a cube, as Vulkan lays them out. Directions are vectors of three floats or integers.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel {

/// The face that a direction points at, as an i32; z wins a tie, then y.
Term faceOf(Term direction);
/// A vector in a face's own axes: across, down, and outwards.
Term intoFace(Term face, Term vector);
Term outOfFace(Term face, Term vector);

/// The face and the texel that stand at (x, y) of `face`, where one of them may be just past its edge.
struct CubeTexel {
  Term face;
  Term x;
  Term y;
};
CubeTexel acrossEdge(CubeTexel texel, Term side);

} // namespace texel
