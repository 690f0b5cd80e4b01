// Narrow floats held in f32: rounding to them, and their bits. Nothing here relies on how a device rounds or
// flushes a narrow type. All work lane by lane.
#pragma once

#include "compiler/passes/types/Formula.h"

#include <limits>

namespace texel {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Term hasSignBit(Term x);
Term copySign(Term magnitude, Term sign);

/// A float as an f32. An inexact f64 takes the odd neighbour, so that a second rounding is as good as one.
Term toF32Odd(Term x);
/// The same for an integer.
Term integerToF32Odd(Term x, Sign sign);

/// The nearest f32 of `fractionBits` that f16's least exponent allows, ties to even; it has no upper bound.
Term roundFraction(Term x, unsigned fractionBits);
/// The nearest f16 or bf16 of a float, ties to even, as an f32.
Term roundTo(Term x, Type narrow);
/// A float rounded to f16, bf16 or f32 in any mode, as an f32.
Term roundTo(Term x, Type narrow, arith::RoundingMode mode);

/// The 16 bits, in an i32, of an f32 that holds an f16 or a bf16.
Term narrowBits(Term x, Type narrow);
/// The f32 that the low 16 bits of an i32 stand for.
Term narrowValue(Term bits, Type narrow);

/// An f32 as the i64 bits of an f64, and back; values too small for f32 become zero.
Term doubleBits(Term x);
Term doubleValue(Term bits);

} // namespace texel
