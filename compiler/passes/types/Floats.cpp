#include "compiler/passes/types/Floats.h"

#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

constexpr int64_t kSignBit = 0x80000000;
constexpr int64_t kMagnitudeBits = 0x7fffffff;
constexpr int64_t kExponentBits = 0x7f800000;
/// An f32's exponent field, in place.
constexpr int64_t exponentField(int64_t biased) { return biased << 23; }
/// How much greater f32's exponent bias is than f16's, and f64's than f32's.
constexpr int64_t kHalfBiasGap = 112;
constexpr int64_t kDoubleBiasGap = 896;

Term asF32(Term bits) { return fromBits(bits, bits.formula().getF32Type()); }

/// The next value of a type away from zero (1), or towards it (-1).
Term neighbour(Term x, Type narrow, int step) {
  return narrow.isF32() ? asF32(bitsOf(x) + step) : narrowValue(narrowBits(x, narrow) + step, narrow);
}

} // namespace

Term hasSignBit(Term x) { return bitsOf(x) < 0; }

Term copySign(Term magnitude, Term sign) {
  uint64_t top = uint64_t{1} << (sign.width() - 1);
  HelperScope scope(sign.formula());
  return scope.returning(fromBits((bitsOf(magnitude) & (top - 1)) | (bitsOf(sign) & top), sign.scalar()),
                         {"copy_sign", "One number with the sign bit of another.", "magnitude signed_one"});
}

Term toF32Odd(Term x) {
  Term nearest = toF32(x);
  if (x.width() <= 32)
    return nearest;
  Term back = abs(convert(nearest, x.scalar()));
  Term bits = bitsOf(nearest);
  Term wanted = abs(x);
  return asF32(select(back > wanted, (bits - 1) | 1, select(back < wanted, bits | 1, bits)));
}

Term integerToF32Odd(Term x, Sign sign) {
  if (x.width() <= 24)
    return toF32(x, sign);
  Term magnitude = sign == Sign::Signed ? abs(x) : x;
  Term dropped = max((x.width() - 24) - x.formula().make<math::CountLeadingZerosOp>(magnitude), 0);
  Term unit = 1 << dropped;
  Term kept = magnitude & -unit;
  Term result = toF32(select(equal(kept, magnitude), kept, kept | unit), Sign::Unsigned);
  return sign == Sign::Signed ? select(x < 0, -result, result) : result;
}

Term roundFraction(Term x, unsigned fractionBits) {
  Term exponent = named(max(bitsOf(x) & kExponentBits, exponentField(kHalfBiasGap + 1)), "exponent");
  Term steps = named(roundEven(x * asF32(exponentField(254 + fractionBits) - exponent)), "steps");
  return steps * asF32(exponent - exponentField(fractionBits));
}

Term roundTo(Term x, Type narrow) {
  x = toF32Odd(x);
  HelperScope scope(x.formula());
  HelperText text{"round_to_" + spelling(narrow),
                  cat("The nearest ", spelling(narrow), ", with ties to even."), "value"};
  if (narrow.isF16()) {
    Term rounded = named(roundFraction(x, 10), "rounded");
    return scope.returning(select(abs(rounded) > 65504, rounded * kInfinity, rounded), text);
  }
  Term bits = bitsOf(x);
  Term rounded = bits + 0x7fff + ((bits >> 16) & 1);
  return scope.returning(
      asF32(select((bits & kMagnitudeBits) > kExponentBits, bits | 0x400000, named(rounded, "rounded")) &
            0xffff0000),
      text);
}

Term roundTo(Term x, Type narrow, arith::RoundingMode mode) {
  Term nearest = narrow.isF32() ? toF32(x) : roundTo(x, narrow);
  auto sizeOf = [&](Term value) { return abs(convert(value, x.scalar())); };
  Term wanted = abs(x);
  Term inner = select(sizeOf(nearest) > wanted, neighbour(nearest, narrow, -1), nearest);
  Term outer = select(sizeOf(nearest) < wanted, neighbour(nearest, narrow, 1), nearest);
  switch (mode) {
  case arith::RoundingMode::toward_zero:
    return inner;
  case arith::RoundingMode::upward:
    return select(x > 0, outer, inner);
  case arith::RoundingMode::downward:
    return select(x < 0, outer, inner);
  case arith::RoundingMode::to_nearest_away:
    return select(equal(wanted - sizeOf(inner), sizeOf(outer) - wanted), outer, nearest);
  case arith::RoundingMode::to_nearest_even:
    break;
  }
  return nearest;
}

Term narrowBits(Term x, Type narrow) {
  HelperScope scope(x.formula());
  Term bits = bitsOf(x);
  if (narrow.isBF16())
    return bits >> 16;
  Term magnitude = named(bits & kMagnitudeBits, "magnitude");
  Term subnormal = named(toWord(abs(x) * 0x1p24), "subnormal");
  Term normal = named((magnitude - exponentField(kHalfBiasGap)) >> 13, "normal");
  Term finite = named(select(magnitude < exponentField(kHalfBiasGap + 1), subnormal, normal), "finite");
  return scope.returning(select(magnitude < kExponentBits, finite, (magnitude >> 13) & 0x7fff) |
                             ((bits >> 16) & 0x8000),
                         {"bits_of_f16", "The 16 bits of a value that an f16 can hold.", "value"});
}

Term narrowValue(Term bits, Type narrow) {
  if (narrow.isBF16())
    return asF32(bits << 16);
  HelperScope scope(bits.formula());
  Term magnitude = named(bits & 0x7fff, "magnitude");
  Term moved = named(magnitude << 13, "moved");
  Term subnormal = named(bitsOf(toF32(magnitude) * 0x1p-24), "subnormal");
  Term finite = named(select(magnitude < 0x400, subnormal, moved + exponentField(kHalfBiasGap)), "finite");
  return scope.returning(
      asF32(select(magnitude < 0x7c00, finite, moved | kExponentBits) | ((bits << 16) & kSignBit)),
      {"f16_from_bits", "The value of the f16 in a word's lower half.", "bits"});
}

Term doubleBits(Term x) {
  Type wide = x.formula().getI64Type();
  Term bits = bitsOf(x);
  Term magnitude = bits & kMagnitudeBits;
  Term tiny = magnitude < exponentField(1);
  Term high = select(magnitude < kExponentBits, (magnitude >> 3) + (kDoubleBiasGap << 20),
                     (magnitude >> 3) | 0x7ff00000);
  high = select(tiny, 0, high) | (bits & kSignBit);
  Term low = select(tiny, 0, bits << 29);
  return (convert(high, wide, Sign::Unsigned) << 32) | convert(low, wide, Sign::Unsigned);
}

Term doubleValue(Term bits) {
  Term high = toWord(bits >> 32);
  Term low = toWord(bits);
  Term magnitude = high & kMagnitudeBits;
  Term cut = ((magnitude - (kDoubleBiasGap << 20)) << 3) | (low >> 29);
  Term result = cut + (((low & 0x1fffffff) + 0x0fffffff + (cut & 1)) >> 29);
  result = select(magnitude < ((kDoubleBiasGap + 1) << 20), 0, result);
  result = select(magnitude >= ((kDoubleBiasGap + 255) << 20), kExponentBits, result);
  Term notNumber = (magnitude | toWord(unequal(low, 0), Sign::Unsigned)) > 0x7ff00000;
  return asF32(select(notNumber, 0x7fc00000, result) | (high & kSignBit));
}

} // namespace texel
