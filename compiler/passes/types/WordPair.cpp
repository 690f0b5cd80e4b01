#include "compiler/passes/types/WordPair.h"

#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

Term oneIf(Term condition) { return toWord(condition, Sign::Unsigned); }

/// Of a word that is not zero.
Term leadingZeros(Term x) { return 31 - x.formula().glsl(GLSLstd450FindUMsb, x); }

/// The bits that `x << count` loses. Two shifts keep each under 32.
Term lostLeft(Term x, Term count) { return (x >> 1) >> (31 - count); }

/// One 16-bit digit of (`rest`, `digit`) / `divisor`, by Knuth's algorithm D. The divisor's top bit is set,
/// so the estimate is at most 2 too high.
Term quotientDigit(Term rest, Term digit, Term divisor) {
  Term top = named(divisor >> 16, "top");
  Term bottom = named(divisor & 0xffff, "bottom");
  Term estimate = named(rest / top, "estimate");
  Term remainder = named(rest - estimate * top, "remainder");
  for (int correction = 0; correction < 2; ++correction) {
    Term tooHigh =
        named(below(remainder, 0x10000) & below((remainder << 16) | digit, estimate * bottom), "too_high");
    estimate = estimate - oneIf(tooHigh);
    remainder = select(tooHigh, remainder + top, remainder);
  }
  return estimate;
}

/// `a / divisor`, where the divisor's top bit is set and the quotient fits a word.
Term divideByWord(WordPair a, Term divisor) {
  Term upper = named(quotientDigit(a.high, a.low >> 16, divisor), "upper");
  Term rest = ((a.high << 16) | (a.low >> 16)) - upper * divisor;
  return (upper << 16) | quotientDigit(rest, a.low & 0xffff, divisor);
}

} // namespace

WordPair operator+(WordPair a, WordPair b) {
  Term low = a.low + b.low;
  return {low, a.high + b.high + oneIf(below(low, a.low))};
}

WordPair operator-(WordPair a, WordPair b) {
  return {a.low - b.low, a.high - b.high - oneIf(below(a.low, b.low))};
}

WordPair operator*(WordPair a, WordPair b) {
  Formula &emit = a.low.formula();
  auto product = arith::MulUIExtendedOp::create(emit, a.low, b.low);
  return {emit(product.getLow()), emit(product.getHigh()) + a.low * b.high + a.high * b.low};
}

WordPair operator/(WordPair a, WordPair b) {
  // A one-word divisor takes two steps of long division. A longer one has a one-word quotient, which its top
  // 32 bits give to within one.
  Term zero = a.low.like(0);
  Term oneWord = named(equal(b.high, 0), "one_word");
  Term leading = named(select(oneWord, b.low, b.high), "leading");
  Term shift = named(leadingZeros(leading), "shift");
  Term divisor = named((leading << shift) | select(oneWord, 0, lostLeft(b.low, shift)), "divisor");
  Term upper = named(a.high / leading, "upper");
  WordPair rest = WordPair{a.low, a.high - upper * leading} << shift;
  Term lower = named(
      divideByWord(select(oneWord, rest, shiftRight(a, a.low.like(1), Sign::Unsigned)), divisor), "lower");

  Term estimate = named(lower >> (31 - shift), "estimate");
  estimate = estimate - oneIf(unequal(estimate, 0));
  estimate = estimate + oneIf(~less(a - WordPair{estimate, zero} * b, b, Sign::Unsigned));
  return select(oneWord, {lower, upper}, {estimate, zero});
}

WordPair operator%(WordPair a, WordPair b) { return a - (a / b) * b; }

WordPair divideSigned(WordPair a, WordPair b) {
  return negateIf((a.high ^ b.high) < 0, negateIf(a.high < 0, a) / negateIf(b.high < 0, b));
}

WordPair operator<<(WordPair a, Term count) {
  Term part = named(count & 31, "part");
  Term low = a.low << part;
  return select(count < 32, {low, (a.high << part) | lostLeft(a.low, part)}, {low.like(0), low});
}

WordPair shiftRight(WordPair a, Term count, Sign sign) {
  Term part = named(count & 31, "part");
  Term high = sign == Sign::Signed ? shiftSigned(a.high, part) : a.high >> part;
  Term fill = sign == Sign::Signed ? shiftSigned(a.high, 31) : high.like(0);
  return select(count < 32, {(a.low >> part) | ((a.high << 1) << (31 - part)), high}, {high, fill});
}

Term equal(WordPair a, WordPair b) { return equal(a.low, b.low) & equal(a.high, b.high); }

Term less(WordPair a, WordPair b, Sign sign) {
  return (sign == Sign::Signed ? a.high < b.high : below(a.high, b.high)) |
         (equal(a.high, b.high) & below(a.low, b.low));
}

WordPair select(Term condition, WordPair a, WordPair b) {
  return {select(condition, a.low, b.low), select(condition, a.high, b.high)};
}

WordPair negateIf(Term condition, WordPair a) {
  Term zero = a.low.like(0);
  return select(condition, WordPair{zero, zero} - a, a);
}

Term toFloat(WordPair a, Type scalar, Sign sign) {
  if (scalar.isF64())
    return convert(a.high, scalar, sign) * 0x1p32 + convert(a.low, scalar, Sign::Unsigned);
  if (sign == Sign::Signed) {
    Term negative = named(a.high < 0, "negative");
    Term size = toFloat(negateIf(negative, a), scalar, Sign::Unsigned);
    return select(negative, -size, size);
  }
  // The top 32 bits, with any others folded into the last, round as the whole does.
  Term shift = named(leadingZeros(a.high | 1), "shift");
  Term top = named((a.high << shift) | lostLeft(a.low, shift) | oneIf(unequal(a.low << shift, 0)), "top");
  Term scale = fromBits((127 + 32 - shift) << 23, scalar);
  return select(equal(a.high, 0), toF32(a.low, Sign::Unsigned), toF32(top, Sign::Unsigned) * scale);
}

WordPair fromFloat(Term x) {
  Term size = abs(x);
  Term high = floor(size * 0x1p-32);
  return negateIf(x < 0, {toWord(size - high * 0x1p32, Sign::Unsigned), toWord(high, Sign::Unsigned)});
}

} // namespace texel
