// The functions of f32 and f64 that GLSL lacks or leaves inaccurate, with C's special values.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel::functions {

Term expm1(Term x);
Term log1p(Term x);
Term sinh(Term x);
Term cosh(Term x);
Term tanh(Term x);
Term asinh(Term x);
Term acosh(Term x);
Term atanh(Term x);
Term atan(Term x);
Term atan2(Term y, Term x);
Term asin(Term x);
Term acos(Term x);
Term cbrt(Term x);
Term erf(Term x);
Term erfc(Term x);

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

// GLSL has these for f32 alone.
Term doubleExp(Term x);
Term doubleExp2(Term x);
Term doubleLog(Term x);
Term doubleLog2(Term x);
Term doubleSin(Term x);
Term doubleCos(Term x);

} // namespace texel::functions
