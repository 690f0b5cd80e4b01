// The functions of f32 and f64 that GLSL lacks or leaves inaccurate, with C's special values.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel::functions {

// Those for which GLSL's instruction always serves in f32 take only f64.
#define TEXEL_FUNCTION(Name, name, native) Term name(Term x);
#include "compiler/dialect/Maths.def"

Term atan2(Term y, Term x);

/// What is known of a power's operands; each fact spares some special cases.
struct PowerFacts {
  /// Where this is not negative, the base is also finite.
  double leastBase = -1;
  bool finiteExponent = false;
  bool noNans = false;
};
Term pow(Term x, Term y, PowerFacts facts);
/// The exact remainder of scalars, with the sign of `x`.
Term fmod(Term x, Term y);

} // namespace texel::functions
