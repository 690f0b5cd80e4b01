// The steps that shape a tree into readable text, in their order. None changes a value.
#pragma once

#include "compiler/emit/readable/Tree.h"

namespace texel::tree {

/// How the languages differ in what these steps and the printer write.
struct Dialect {
  /// Whether it says NoContraction with `precise` variables.
  bool hasPrecise = true;
  /// Whether a signed integer that overflows wraps.
  bool signedWraps = false;
  /// Whether texels have signed coordinates.
  bool signedCoordinates = true;
  /// Whether vectors are compared and negated by functions, and bit fields have signed places, as in GLSL.
  bool likeGlsl = false;
  /// Whether `float4(x)` fills all lanes.
  bool splatsByConstructor = true;
  /// The function that takes (if false, if true, conditions).
  std::string_view selectLanes{};
};

/// Says small things in their shortest way: `-x`, `~x`, `!x`, `v.xy`, one condition for a whole vector.
void tidy(Tree &tree, Function &function);
/// Leaves the function indexed.
void dropUnused(Function &function);

/// Moves what is labelled as machinery into functions.
void outlineHelpers(Tree &tree);

/// Makes the integers signed that are used so, and leaves a cast wherever a sign does not fit. The function's
/// callees must have had their turn.
void chooseSigns(Tree &tree, Function &function, const Dialect &dialect);

/// Decides which values are written into their uses, and which are `precise`.
void layOut(Tree &tree, Function &function, const Dialect &dialect);

} // namespace texel::tree
