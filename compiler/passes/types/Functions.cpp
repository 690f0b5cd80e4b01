#include "compiler/passes/types/Functions.h"

#include "compiler/frontend/Labels.h"
#include "compiler/passes/types/Floats.h"

#include <cmath>
#include <numbers>

namespace texel::functions {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;
using std::numbers::pi;

/// Where x * x + 1 is x * x, and the square cannot overflow yet.
constexpr double kHuge = 0x1p28;

/// The operations of `math`, which are expanded in their turn.
Term expOf(Term x) { return x.formula().make<math::ExpOp>(x); }
Term logOf(Term x) { return x.formula().make<math::LogOp>(x); }

/// Unlike `min` and `max`, these keep NaN.
Term atMost(Term x, double bound) { return select(x > bound, bound, x); }
Term atLeast(Term x, double bound) { return select(x < bound, bound, x); }

double factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
double alternating(int n) { return n % 2 == 0 ? 1 : -1; }

/// The sum of `coefficient(n) * x^n`, with as many terms as f32 or f64 needs.
Term series(Term x, int singleTerms, int doubleTerms, function_ref<double(int)> coefficient) {
  int last = (x.width() == 64 ? doubleTerms : singleTerms) - 1;
  Term sum = coefficient(last);
  for (int n = last - 1; n >= 0; --n)
    sum = sum * x + coefficient(n);
  return named(sum, "series");
}

/// log(1 + x) for |x| up to 1/2, as 2 atanh(x / (2 + x)).
Term logNearOne(Term x) {
  Term s = named(x / (2 + x), "s");
  return s * series(s * s, 8, 17, [](int n) { return 2.0 / (2 * n + 1); });
}

/// exp(x) - 1 for |x| up to 1/2.
Term expNearZero(Term x) {
  return x * series(x, 8, 15, [](int n) { return 1 / factorial(n + 1); });
}

/// The angle of the point (`x`, `y`) in the first quadrant.
Term angleOf(Term y, Term x) {
  Term steep = named(y > x, "steep");
  Term ratio = named(
      select(equal(x, y), select(equal(x, 0), x, 1), select(steep, x, y) / select(steep, y, x)), "ratio");
  Term turned = named(ratio > std::numbers::sqrt2 - 1, "turned");
  Term t = named(select(turned, (ratio - 1) / (ratio + 1), ratio), "t");
  Term angle = named(t * series(t * t, 9, 20, [](int n) { return alternating(n) / (2 * n + 1); }), "angle");
  angle = select(turned, angle + pi / 4, angle);
  return select(steep, pi / 2 - angle, angle);
}

/// erf(x) for |x| up to 1/2.
Term erfNearZero(Term x) {
  return x * series(x * x, 7, 13, [](int n) {
           return 2 * std::numbers::inv_sqrtpi * alternating(n) / (factorial(n) * (2 * n + 1));
         });
}

/// erfc(x) from 1/2 up. With t = 2 / (2 + x), erfc(x) exp(x^2) / t is smooth, and is interpolated here at
/// Chebyshev's nodes.
Term erfcTail(Term x) {
  constexpr double kLargest = 28;
  constexpr double kFirst = 2 / (2 + kLargest);
  constexpr double kLast = 0.8;
  int count = x.width() == 64 ? 24 : 11;
  std::vector<long double> weights(count);
  for (int node = 0; node < count; ++node) {
    long double angle = std::numbers::pi_v<long double> * (node + 0.5L) / count;
    long double t = kFirst + (kLast - kFirst) * (std::cos(angle) + 1) / 2;
    long double at = 2 / t - 2;
    for (int n = 0; n < count; ++n)
      weights[n] += std::erfc(at) * std::exp(at * at) / t * std::cos(n * angle) * 2 / count;
  }
  x = atMost(x, kLargest);
  Term t = named(2 / (2 + x), "t");
  Term twice = named((t - kFirst) * (4 / (kLast - kFirst)) - 2, "twice");
  Term next = x.like(0);
  Term sum = static_cast<double>(weights.back());
  for (int n = count - 2; n >= 1; --n)
    next = std::exchange(sum, sum * twice - next + static_cast<double>(weights[n]));
  return (sum * twice * 0.5 - next + static_cast<double>(weights[0] / 2)) * t * expOf(-(x * x));
}

unsigned fractionBitsOf(Term x) { return x.width() == 64 ? 52 : 23; }

/// `x` times 2 to an i32 power, in two steps that each stay within the exponent's range.
Term scaled(Term x, Term power) {
  auto factor = [&](Term exponent) {
    Term biased = convert(exponent + (x.width() == 64 ? 1023 : 127), x.formula().getIntegerType(x.width()));
    return fromBits(biased << fractionBitsOf(x), x.scalar());
  };
  Term half = named(shiftSigned(power, 1), "half");
  return x * factor(half) * factor(power - half);
}

/// The logarithm of an f64, given what a factor of 2 and a factor of e add to it.
Term logarithm(Term x, double ofTwo, double ofE) {
  Term tiny = named(x < 0x1p-1000, "tiny");
  Term bits = bitsOf(select(tiny, x * 0x1p100, x));
  Term fraction = named(fromBits(lowBits(bits, 52) | (int64_t{1023} << 52), x.scalar()), "fraction");
  Term exponent = convert(toWord(bits >> 52) - 1023, x.scalar());
  exponent = select(tiny, exponent - 100, exponent);
  Term upper = named(fraction > std::numbers::sqrt2, "upper");
  Term result = select(upper, exponent + 1, exponent) * ofTwo +
                logNearOne(select(upper, fraction * 0.5, fraction) - 1) * ofE;
  return select(x > 0, select(x < kInfinity, result, x), select(equal(x, 0), x.like(-kInfinity), kNan));
}

/// sin(x + quarters * pi / 2) of an f64.
Term sine(Term x, int quarters) {
  // pi / 2 in pieces of 27 bits, whose products with up to 2^26 turns are exact.
  Term turns = named(roundEven(x * (2 / pi)), "turns");
  Term r = x - turns * 0x1.921fb54p0 - turns * 0x1.10b461p-30 - turns * 0x1.a62633145c06ep-58;
  r = atLeast(atMost(r, 1), -1);
  Term square = named(r * r, "square");
  Term odd =
      named(r * series(square, 0, 9, [](int n) { return alternating(n) / factorial(2 * n + 1); }), "odd");
  Term even = named(series(square, 0, 10, [](int n) { return alternating(n) / factorial(2 * n); }), "even");
  Term quadrant = named(toWord(turns - 4 * floor(turns * 0.25)) + quarters, "quadrant");
  Term size = named(select(equal(quadrant & 1, 0), odd, even), "size");
  return select(abs(x) < kInfinity, select(equal(quadrant & 2, 0), size, -size), kNan);
}

} // namespace

Term expm1(Term x) { return select(abs(x) < 0.5, expNearZero(x), expOf(x) - 1); }

Term log1p(Term x) { return select(abs(x) < 0.5, logNearOne(x), logOf(1 + x)); }

Term log10(Term x) { return texel::log2(x) * (ln2 / std::numbers::ln10); }

Term sinh(Term x) {
  Term size = named(abs(x), "size");
  Term grown = named(expm1(size), "grown");
  Term root = named(expOf(size * 0.5), "root");
  return copySign(select(size > 20, (root * 0.5) * root, (grown + grown / (grown + 1)) * 0.5), x);
}

Term cosh(Term x) {
  Term root = named(expOf(abs(x) * 0.5), "root");
  return (root * 0.5) * root + 0.5 / (root * root);
}

Term tanh(Term x) {
  Term grown = named(expm1(2 * atMost(abs(x), 20)), "grown");
  return copySign(select(abs(x) > 20, 1, grown / (grown + 2)), x);
}

Term asinh(Term x) {
  Term size = named(abs(x), "size");
  Term square = named(x * x, "square");
  return copySign(select(size > kHuge, logOf(size) + ln2, log1p(size + square / (1 + sqrt(1 + square)))), x);
}

Term acosh(Term x) {
  Term past = named(x - 1, "past");
  return select(x >= 1, select(x > kHuge, logOf(x) + ln2, log1p(past + sqrt(past * (past + 2)))), kNan);
}

Term atanh(Term x) {
  Term size = named(abs(x), "size");
  Term inside = named(0.5 * log1p(2 * size / (1 - size)), "inside");
  return copySign(select(size < 1, inside, select(equal(size, 1), x.like(kInfinity), kNan)), x);
}

Term atan(Term x) { return copySign(angleOf(abs(x), x.like(1)), x); }

Term atan2(Term y, Term x) {
  Term angle = named(angleOf(abs(y), abs(x)), "angle");
  return copySign(select(hasSignBit(x), pi - angle, angle), y);
}

Term asin(Term x) { return select(abs(x) <= 1, copySign(angleOf(abs(x), sqrt((1 - x) * (1 + x))), x), kNan); }

Term acos(Term x) { return select(abs(x) <= 1, atan2(sqrt((1 - x) * (1 + x)), x), kNan); }

Term cbrt(Term x) {
  Term size = named(abs(x), "size");
  Term guess = named(texel::exp2(texel::log2(size) * (1.0 / 3)), "guess");
  Term root = named(guess - (guess - size / (guess * guess)) * (1.0 / 3), "root");
  return select((size > 0) & (size < kInfinity), copySign(root, x), x);
}

Term erf(Term x) { return select(abs(x) < 0.5, erfNearZero(x), copySign(1 - erfcTail(abs(x)), x)); }

Term erfc(Term x) {
  Term tail = named(erfcTail(abs(x)), "tail");
  return select(abs(x) < 0.5, 1 - erfNearZero(x), select(x < 0, 2 - tail, tail));
}

Term pow(Term x, Term y, PowerFacts facts) {
  Term size = named(facts.leastBase >= 0 ? x : abs(x), "size");
  using enum arith::FastMathFlags;
  bool positive = facts.leastBase >= std::numeric_limits<float>::min();
  Term logarithm = named(texel::log2(size, positive                               ? nnan | ninf
                                           : facts.leastBase >= 0 || facts.noNans ? nnan
                                                                                  : none),
                         "logarithm");
  Term power =
      named(texel::exp2(y * logarithm,
                        facts.noNans || (facts.leastBase >= 0 && facts.finiteExponent) ? nnan : none),
            "power");
  // In these two cases the product would be zero times infinity, or NaN.
  if (!facts.finiteExponent)
    power = select(equal(size, 1), 1, power);
  if (!positive)
    power = select(equal(y, 0), 1, power);
  if (facts.leastBase >= 0)
    return power;
  Term whole = named(equal(floor(y), y), "whole");
  power = select(whole & unequal(floor(y * 0.5) * 2, y) & hasSignBit(x), -power, power);
  return facts.noNans ? power : select(~whole & (x < 0) & (x > -kInfinity), kNan, power);
}

Term fmod(Term x, Term y) {
  // Long division of the significands, shifting in as many bits at a time as the integer has room for.
  Formula &emit = x.formula();
  unsigned fraction = fractionBitsOf(x);
  auto split = [&](Term size) {
    Term bits = bitsOf(size);
    Term exponent = max(toWord(bits >> fraction), 1);
    return std::pair(bits - (convert(exponent - 1, bits.scalar()) << fraction), exponent);
  };
  auto [dividend, top] = split(abs(x));
  Term divisor;
  Term bottom;
  std::tie(divisor, bottom) = split(abs(y));
  Term valid = named((abs(x) < kInfinity) & (abs(y) > 0), "valid");
  divisor = max(divisor, 1);
  Terms state = emit.loop(
      {dividend % divisor, select(valid, top - bottom, 0)}, [](ArrayRef<Term> now) { return now[1] > 0; },
      [&](ArrayRef<Term> now) {
        Term step = named(min(now[1], x.width() - fraction - 1), "step");
        return Terms{(now[0] << convert(step, divisor.scalar())) % divisor, now[1] - step};
      });
  Term rest = named(scaled(convert(state[0], x.scalar()), bottom - (x.width() == 64 ? 1075 : 150)), "rest");
  return select(valid, select(abs(x) < abs(y), x, copySign(rest, x)), kNan);
}

Term exp(Term x) {
  x = atLeast(atMost(x, 710), -750);
  Term power = named(roundEven(x * log2e), "power");
  // ln 2 in two pieces; the first has few enough bits for its product to be exact.
  return scaled(1 + expNearZero(x - power * 0x1.62e42feep-1 - power * 0x1.a39ef35793c76p-33), toWord(power));
}

Term exp2(Term x) {
  x = atLeast(atMost(x, 1025), -1080);
  Term power = named(roundEven(x), "power");
  return scaled(1 + expNearZero((x - power) * ln2), toWord(power));
}

Term log(Term x) { return logarithm(x, ln2, 1); }
Term log2(Term x) { return logarithm(x, 1, log2e); }
Term sin(Term x) { return select(equal(x, 0), x, sine(x, 0)); }
Term cos(Term x) { return sine(x, 1); }
Term tan(Term x) { return sin(x) / cos(x); }

} // namespace texel::functions
