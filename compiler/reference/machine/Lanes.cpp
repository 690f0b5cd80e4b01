// Floats are computed as doubles and then rounded, which for + - * / and sqrt is the correctly rounded result
// of every narrower type.
#include "compiler/reference/machine/Lanes.h"

#include "compiler/core/pixels/Codec.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace texel::reference {
namespace {

using Wide = __int128;
using UnsignedWide = unsigned __int128;

/// One lane's operands, read in the way that the operation wants.
struct Operands {
  uint64_t a, b, c;
  const LaneRule &rule;
  Fault &fault;

  unsigned width() const { return rule.from.bits; }
  Wide sa() const { return signExtend(a, width()); }
  Wide sb() const { return signExtend(b, width()); }
  double fa() const { return floatValue(a, rule.from); }
  double fb() const { return floatValue(b, rule.from); }
  double fc() const { return floatValue(c, rule.from); }

  uint64_t poison(Fault why) const {
    fault = why;
    return 0;
  }
};

template <auto Function>
uint64_t integer(uint64_t a, uint64_t b, uint64_t c, const LaneRule &rule, Fault &fault) {
  return lowBits(static_cast<uint64_t>(Function(Operands{a, b, c, rule, fault})), rule.to.bits);
}

template <auto Function>
uint64_t real(uint64_t a, uint64_t b, uint64_t c, const LaneRule &rule, Fault &fault) {
  return floatBits(Function(Operands{a, b, c, rule, fault}), rule.to);
}

/// The low bits of a result that is given in full, for signed and for unsigned operands.
uint64_t wrapped(const Operands &o, Wide asSigned, UnsignedWide asUnsigned) {
  uint64_t bits = lowBits(static_cast<uint64_t>(asUnsigned), o.rule.to.bits);
  if (((o.rule.mode & kNoSignedWrap) != 0 && signExtend(bits, o.rule.to.bits) != asSigned) ||
      ((o.rule.mode & kNoUnsignedWrap) != 0 && bits != asUnsigned))
    o.fault = Fault::Wrapped;
  return bits;
}

enum class Round : uint8_t { Toward0, Down, Up };

Wide divide(const Operands &o, Wide a, Wide b, Round round) {
  if (b == 0)
    return o.poison(Fault::DivisionByZero);
  if (b == -1 && a == -(Wide{1} << (o.width() - 1)))
    return o.poison(Fault::DivisionOverflow);
  Wide quotient = a / b;
  if (quotient * b == a)
    return quotient;
  if ((o.rule.mode & kExact) != 0)
    o.fault = Fault::Inexact;
  bool negative = (a < 0) != (b < 0);
  return quotient + (round == Round::Up && !negative) - (round == Round::Down && negative);
}

Wide remainder(const Operands &o, Wide a, Wide b) { return b == 0 ? o.poison(Fault::DivisionByZero) : a % b; }

uint64_t shiftLeft(const Operands &o) {
  if (o.b >= o.width())
    return o.poison(Fault::OversizedShift);
  return wrapped(o, o.sa() * (Wide{1} << o.b), UnsignedWide{o.a} << o.b);
}

Wide shiftRight(const Operands &o, Wide a) {
  if (o.b >= o.width())
    return o.poison(Fault::OversizedShift);
  if ((o.rule.mode & kExact) != 0 && (o.a >> o.b << o.b) != o.a)
    o.fault = Fault::Inexact;
  return a >> o.b;
}

uint64_t integerPower(const Operands &o) {
  if (o.sb() < 0 && o.a == 0)
    return o.poison(Fault::DivisionByZero);
  if (o.sb() < 0 && o.sa() != 1 && o.sa() != -1)
    return 0;
  uint64_t power = 1;
  for (uint64_t base = o.a, exponent = o.b; exponent != 0; exponent >>= 1U, base *= base)
    power *= (exponent & 1U) != 0 ? base : 1;
  return power;
}

/// In the order of arith::CmpIPredicate.
bool compareIntegers(const Operands &o) {
  if (o.rule.mode < 2)
    return (o.a == o.b) == (o.rule.mode == 0);
  bool isSigned = o.rule.mode < 6;
  Wide a = isSigned ? o.sa() : o.a;
  Wide b = isSigned ? o.sb() : o.b;
  const bool results[] = {(a < b), a <= b, (a > b), a >= b};
  return results[(o.rule.mode - 2) % 4];
}

/// In the order of arith::CmpFPredicate.
bool compareFloats(const Operands &o) {
  double a = o.fa();
  double b = o.fb();
  if (std::isunordered(a, b))
    return o.rule.mode >= 8;
  const bool results[] = {false,  a == b,  (a > b), a >= b,  (a < b), a <= b, a != b, true,
                          a == b, (a > b), a >= b,  (a < b), a <= b,  a != b, false,  true};
  return results[o.rule.mode];
}

uint64_t signBit(const Operands &o) { return uint64_t{1} << (o.width() - 1); }

/// -0 counts as less than +0. One NaN wins if `keepNan`, and else loses.
uint64_t extreme(const Operands &o, bool greatest, bool keepNan) {
  double a = o.fa();
  double b = o.fb();
  if (std::isunordered(a, b))
    return std::isnan(a) == keepNan ? o.a : o.b;
  bool less = a == b ? std::signbit(a) : a < b;
  return less == greatest ? o.b : o.a;
}

/// A sticky last bit keeps the step through a double from rounding twice.
double fromInteger(const Operands &o, Wide value) {
  auto magnitude = static_cast<uint64_t>(value < 0 ? -value : value);
  if (o.rule.to.bits < 64 && magnitude >> 53U != 0 && (magnitude & 0x7FFU) != 0)
    magnitude = (magnitude & ~uint64_t{0x7FF}) | 0x800U;
  return value < 0 ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

Wide toInteger(const Operands &o, bool isSigned) {
  double whole = std::trunc(o.fa());
  double limit = std::ldexp(1.0, o.rule.to.bits - (isSigned ? 1 : 0));
  bool fits = whole >= (isSigned ? -limit : 0) && whole < limit;
  return fits ? static_cast<Wide>(whole) : o.poison(Fault::NotRepresentable);
}

/// The mode is an arith::RoundingMode.
uint64_t narrowFloat(const Operands &o) {
  enum Mode : uint8_t { NearestEven, Downward, Upward, TowardZero, NearestAway };
  double exact = o.fa();
  uint64_t nearest = floatBits(exact, o.rule.to);
  double rounded = floatValue(nearest, o.rule.to);
  if (o.rule.mode == NearestEven || rounded == exact || std::isnan(exact))
    return nearest;
  uint64_t inner = std::abs(rounded) > std::abs(exact) ? nearest - 1 : nearest;
  if (o.rule.mode == NearestAway)
    return floatValue(inner, o.rule.to) + floatValue(inner + 1, o.rule.to) == 2 * exact ? inner + 1 : nearest;
  bool outward = o.rule.mode != TowardZero && (o.rule.mode == Upward) == (exact > 0);
  return outward ? inner + 1 : inner;
}

double floatPower(const Operands &o) {
  double magnitude = std::pow(std::abs(o.fa()), static_cast<double>(signExtend(o.b, o.rule.mode)));
  return (o.b & 1U) != 0 ? std::copysign(magnitude, o.fa()) : magnitude;
}

bool isNormal(const Operands &o) {
  double least = o.width() == 64                                     ? 0x1p-1022
                 : o.rule.from == ElementType{ScalarKind::Float, 16} ? 0x1p-14
                                                                     : 0x1p-126;
  return std::isfinite(o.fa()) && std::abs(o.fa()) >= least;
}

uint64_t promise(const Operands &o) {
  if (((o.rule.mode & kNoNans) != 0 && std::isnan(o.fa())) ||
      ((o.rule.mode & kNoInfinities) != 0 && std::isinf(o.fa())))
    o.fault = Fault::NotFinite;
  return o.a;
}

/// The operands b and c of a bit field, kept inside the integer.
unsigned fieldOffset(const Operands &o) { return std::min<uint64_t>(o.b, o.width()); }
unsigned fieldCount(const Operands &o) { return std::min<uint64_t>(o.c, o.width() - fieldOffset(o)); }
UnsignedWide fieldMask(const Operands &o) {
  return ((UnsignedWide{1} << fieldCount(o)) - 1) << fieldOffset(o);
}
uint64_t field(const Operands &o) { return (o.a & fieldMask(o)) >> fieldOffset(o); }

uint64_t reverseBits(const Operands &o) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < o.width(); ++bit)
    reversed = (reversed << 1U) | (o.a >> bit & 1U);
  return reversed;
}

/// The mode is a format, and b a channel of it.
const FormatInfo &formatOf(const Operands &o) { return infoOf(static_cast<Format>(o.rule.mode)); }
unsigned channelOffset(const Operands &o) {
  return std::accumulate(formatOf(o).bits.begin(), formatOf(o).bits.begin() + o.b, 0U);
}

uint64_t packChannel(const Operands &o) {
  const FormatInfo &format = formatOf(o);
  uint64_t bits = format.isInteger() || format.channels == 1 ? o.a : encodeChannel(format, o.b, o.fa());
  return lowBits(bits, format.bits[o.b]) << channelOffset(o);
}

uint64_t unpackChannel(const Operands &o) {
  const FormatInfo &format = formatOf(o);
  uint64_t bits = lowBits(o.a >> channelOffset(o), format.bits[o.b]);
  return format.channels == 1 ? bits : fromNumber(o.rule.to, decodeChannel(format, o.b, bits));
}

struct Entry {
  std::string_view name;
  LaneFunction function;
};

// clang-format off
#define BITS(name, value) {name, integer<[](const Operands &o) { return (value); }>}
#define REAL(name, value) {name, real<[](const Operands &o) { return (value); }>}
// clang-format on

constexpr Entry kFunctions[] = {
    BITS("addi", wrapped(o, o.sa() + o.sb(), UnsignedWide{o.a} + o.b)),
    BITS("subi", wrapped(o, o.sa() - o.sb(), UnsignedWide{o.a} - o.b)),
    BITS("muli", wrapped(o, o.sa() * o.sb(), UnsignedWide{o.a} * o.b)),
    BITS("divsi", divide(o, o.sa(), o.sb(), Round::Toward0)),
    BITS("divui", divide(o, o.a, o.b, Round::Toward0)),
    BITS("ceildivsi", divide(o, o.sa(), o.sb(), Round::Up)),
    BITS("ceildivui", divide(o, o.a, o.b, Round::Up)),
    BITS("floordivsi", divide(o, o.sa(), o.sb(), Round::Down)),
    BITS("remsi", remainder(o, o.sa(), o.sb())),
    BITS("remui", remainder(o, o.a, o.b)),
    BITS("andi", (o.a & o.b)),
    BITS("ori", o.a | o.b),
    BITS("xori", o.a ^ o.b),
    BITS("shli", shiftLeft(o)),
    BITS("shrsi", shiftRight(o, o.sa())),
    BITS("shrui", shiftRight(o, o.a)),
    BITS("minsi", std::min(o.sa(), o.sb())),
    BITS("maxsi", std::max(o.sa(), o.sb())),
    BITS("minui", std::min(o.a, o.b)),
    BITS("maxui", std::max(o.a, o.b)),
    BITS("cmpi", compareIntegers(o)),
    BITS("cmpf", compareFloats(o)),
    BITS("extsi", o.sa()),
    BITS("extui", o.a),
    BITS("trunci", wrapped(o, o.sa(), o.a)),
    BITS("index_cast", o.sa()),
    BITS("index_castui", o.a),
    BITS("bitcast", o.a),
    BITS("fptosi", toInteger(o, true)),
    BITS("fptoui", toInteger(o, false)),
    REAL("sitofp", fromInteger(o, o.sa())),
    REAL("uitofp", fromInteger(o, o.a)),
    REAL("extf", o.fa()),
    BITS("truncf", narrowFloat(o)),
    REAL("addf", o.fa() + o.fb()),
    REAL("subf", o.fa() - o.fb()),
    REAL("mulf", o.fa() * o.fb()),
    REAL("divf", o.fa() / o.fb()),
    REAL("remf", std::fmod(o.fa(), o.fb())),
    BITS("negf", o.a ^ signBit(o)),
    BITS("maximumf", extreme(o, true, true)),
    BITS("minimumf", extreme(o, false, true)),
    BITS("maxnumf", extreme(o, true, false)),
    BITS("minnumf", extreme(o, false, false)),

    BITS("absi", o.sa() < 0 ? -o.sa() : o.sa()),
    BITS("ctlz", o.width() - std::bit_width(o.a)),
    BITS("cttz", std::min<unsigned>(std::countr_zero(o.a), o.width())),
    BITS("ctpop", std::popcount(o.a)),
    BITS("ipowi", integerPower(o)),
    BITS("absf", (o.a & ~signBit(o))),
    BITS("copysign", (o.a & ~signBit(o)) | (o.b & signBit(o))),
    BITS("isnan", std::isnan(o.fa())),
    BITS("isinf", std::isinf(o.fa())),
    BITS("isfinite", std::isfinite(o.fa())),
    BITS("isnormal", isNormal(o)),
    REAL("fma", std::fma(o.fa(), o.fb(), o.fc())),
    REAL("floor", std::floor(o.fa())),
    REAL("ceil", std::ceil(o.fa())),
    REAL("trunc", std::trunc(o.fa())),
    REAL("round", std::round(o.fa())),
    REAL("roundeven", std::nearbyint(o.fa())),
    REAL("sqrt", std::sqrt(o.fa())),
    REAL("rsqrt", 1 / std::sqrt(o.fa())),
    REAL("cbrt", std::cbrt(o.fa())),
    REAL("powf", std::pow(o.fa(), o.fb())),
    REAL("fpowi", floatPower(o)),
    REAL("exp", std::exp(o.fa())),
    REAL("exp2", std::exp2(o.fa())),
    REAL("expm1", std::expm1(o.fa())),
    REAL("log", std::log(o.fa())),
    REAL("log2", std::log2(o.fa())),
    REAL("log10", std::log10(o.fa())),
    REAL("log1p", std::log1p(o.fa())),
    REAL("sin", std::sin(o.fa())),
    REAL("cos", std::cos(o.fa())),
    REAL("tan", std::tan(o.fa())),
    REAL("asin", std::asin(o.fa())),
    REAL("acos", std::acos(o.fa())),
    REAL("atan", std::atan(o.fa())),
    REAL("atan2", std::atan2(o.fa(), o.fb())),
    REAL("sinh", std::sinh(o.fa())),
    REAL("cosh", std::cosh(o.fa())),
    REAL("tanh", std::tanh(o.fa())),
    REAL("asinh", std::asinh(o.fa())),
    REAL("acosh", std::acosh(o.fa())),
    REAL("atanh", std::atanh(o.fa())),
    REAL("erf", std::erf(o.fa())),
    REAL("erfc", std::erfc(o.fa())),

    // Parts of other operations.
    BITS("carry", (UnsignedWide{o.a} + o.b) >> o.width()),
    BITS("mulsi_high", (o.sa() * o.sb()) >> o.width()),
    BITS("mului_high", (UnsignedWide{o.a} * o.b) >> o.width()),
    BITS("modulo", o.sa() - (divide(o, o.sa(), o.sb(), Round::Down) * o.sb())),
    BITS("field", field(o)),
    BITS("signed_field", fieldCount(o) == 0 ? 0 : signExtend(field(o), fieldCount(o))),
    BITS("without_field", (o.a & ~fieldMask(o))),
    BITS("as_field", ((UnsignedWide{o.a} << fieldOffset(o)) & fieldMask(o))),
    BITS("reverse_bits", reverseBits(o)),
    BITS("pack", packChannel(o)),
    BITS("unpack", unpackChannel(o)),
    // Word c of a ballot in which lane b alone says a.
    BITS("lane_bit", o.b / 32 == o.c ? o.a << (o.b % 32) : 0),
    BITS("assign", o.b),
    BITS("promise", promise(o)),
    REAL("step", o.fb() < o.fa() ? 0.0 : 1.0),
};

#undef BITS
#undef REAL

#define TEXEL_FUNCTION(Name, spelling, native)                                                               \
  static_assert(std::ranges::count(kFunctions, std::string_view(#spelling), &Entry::name) == 1);
#include "compiler/dialect/Maths.def"

} // namespace

LaneFunction laneFunction(std::string_view name) {
  const Entry *found = std::ranges::find(kFunctions, name, &Entry::name);
  return found == std::end(kFunctions) ? nullptr : found->function;
}

} // namespace texel::reference
