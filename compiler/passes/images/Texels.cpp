#include "compiler/passes/images/Texels.h"

#include "compiler/frontend/Labels.h"
#include "compiler/passes/types/Floats.h"

#include <cmath>

namespace texel {
namespace {

/// Adding this to a smaller positive f32 rounds it to an integer, which is then in the sum's low bits.
constexpr double kRounder = 0x1p23;

Sign signOf(const FormatInfo &format) {
  return format.numeric == Numeric::Sint ? Sign::Signed : Sign::Unsigned;
}

/// The bits of a normalised channel, without any sign.
unsigned magnitudeBits(Numeric numeric, unsigned bits) { return numeric == Numeric::Snorm ? bits - 1 : bits; }
double greatestCode(unsigned bits) { return std::ldexp(1, static_cast<int>(bits)) - 1; }

/// `function` of the channels and their width: of all at once, unless their widths differ.
Term mapChannels(Term channels, const FormatInfo &format, function_ref<Term(Term, unsigned)> function) {
  if (format.bits[0] == format.bits[format.channels - 1])
    return function(channels, format.bits[0]);
  return eachLane(format.channels, [&](int64_t lane) { return function(channels[lane], format.bits[lane]); });
}

Term mapColors(Term channels, function_ref<Term(Term)> function) {
  return pack({function(channels[0]), function(channels[1]), function(channels[2]), channels[3]});
}

/// Of a positive `x`; the result for any other is not used.
Term powerOf(Term x, double exponent) {
  using enum arith::FastMathFlags;
  return exp2(log2(x, nnan | ninf) * exponent, nnan);
}

Term linearFromSrgb(Term x) {
  HelperScope scope(x.formula());
  return scope.returning(select(x <= 0.04045, x * (1 / 12.92), powerOf((x - 1) * (1 / 1.055) + 1, 2.4)),
                         {"linear_from_srgb", "Undoes the sRGB curve.", "value"});
}

Term srgbFromLinear(Term x) {
  HelperScope scope(x.formula());
  return scope.returning(select(x > 0.0031308, powerOf(x, 1 / 2.4) * 1.055 - 0.055, x * 12.92),
                         {"srgb_from_linear", "Applies the sRGB curve.", "value"});
}

/// kRounder plus the integer nearest to `x * (2^bits - 1)`, with `x` clamped to [0, 1]. The product itself
/// would round first, and could land on a tie that is none.
Term nearestCode(Term x, unsigned bits, StoreRounding rounding) {
  Formula &emit = x.formula();
  double greatest = greatestCode(bits);
  x = named(clamp(x, 0, 1), "clamped");
  if (rounding == StoreRounding::Relaxed)
    return roundEven(x * greatest) + kRounder;
  if (rounding == StoreRounding::Fused)
    return emit.make<math::FmaOp>(x, x.like(greatest), x.like(kRounder));
  // The product is `scaled - x`, and every step here is exact.
  Term scaled = named(x * (greatest + 1), "scaled");
  Term whole = named(roundEven(scaled), "whole");
  return named(named(select(named(scaled - whole + 0.5, "excess") < x, whole - 1, whole), "code") + kRounder,
               "biased");
}

/// `code / (2^bits - 1)`, correctly rounded: the reciprocal's first piece gives an exact product.
Term normalize(Term code, unsigned bits) {
  double first = std::ldexp(1, -static_cast<int>(bits));
  if (2 * bits <= 16)
    first += first * first;
  HelperScope scope(code.formula());
  return scope.returning(
      code * first + code * (1 / greatestCode(bits) - first),
      {cat("normalize_", bits, "_bits"), cat("code / ", greatestCode(bits), ", correctly rounded."), "code"});
}

/// The 11 and 10-bit floats are f16's without the sign and the last bits. A finite value never overflows
/// them.
Term roundUnsigned(Term x, unsigned bits) {
  unsigned fraction = bits - 5;
  double greatest = 65536 - std::ldexp(1, 15 - static_cast<int>(fraction));
  HelperScope scope(x.formula());
  Term finite = named(roundFraction(min(x, greatest), fraction), "finite");
  return scope.returning(
      select(x <= 0, 0, select(x < kInfinity, finite, select(isNan(x), kNan, x))),
      {cat("round_to_uf", bits), cat("The nearest unsigned float of ", bits, " bits."), "value"});
}

/// Each channel's bits, in the low end of a word whose other bits may hold anything.
Term encodeChannels(Term x, Numeric numeric, unsigned bits, StoreRounding rounding) {
  Type half = x.formula().getF16Type();
  switch (numeric) {
  case Numeric::Float:
    return narrowBits(roundTo(x, half), half);
  case Numeric::Ufloat:
    return narrowBits(roundUnsigned(x, bits), half) >> (15 - bits);
  case Numeric::Snorm: {
    Term code = bitsOf(nearestCode(abs(x), bits - 1, rounding));
    return select(x < 0, -code, code);
  }
  case Numeric::Unorm:
  case Numeric::Srgb:
    return bitsOf(nearestCode(x, bits, rounding));
  case Numeric::Sint:
  case Numeric::Uint:
    break;
  }
  return x;
}

Term decodeChannels(Term code, Numeric numeric, unsigned bits) {
  Type half = code.formula().getF16Type();
  switch (numeric) {
  case Numeric::Float:
    return narrowValue(code, half);
  case Numeric::Ufloat:
    return narrowValue(lowBits(code, bits) << (15 - bits), half);
  case Numeric::Snorm:
    return max(normalize(toF32(signExtend(code, bits)), bits - 1), -1);
  case Numeric::Unorm:
  case Numeric::Srgb:
    return normalize(toF32(lowBits(code, bits)), bits);
  case Numeric::Sint:
    return signExtend(code, bits);
  case Numeric::Uint:
    break;
  }
  return lowBits(code, bits);
}

} // namespace

Type channelType(MLIRContext *context, const FormatInfo &format) {
  return format.isInteger() ? Type(IntegerType::get(context, 32)) : Float32Type::get(context);
}

Term withChannels(Term texel, int64_t count) {
  if (texel.lanes() == count)
    return texel;
  return eachLane(count, [&](int64_t lane) {
    return lane < texel.lanes() ? texel[lane] : texel[0].like(lane == 3 ? 1 : 0);
  });
}

Term toElement(Term channels, const FormatInfo &format, Type element) {
  return convert(withChannels(channels, lanesOf(element)), getElementTypeOrSelf(element), signOf(format));
}

Term toChannels(Term element, const FormatInfo &format) {
  Term channels = format.isInteger()     ? toWord(element, signOf(format))
                  : format.bits[0] == 32 ? toF32(element)
                                         : toF32Odd(element);
  return withChannels(channels, format.channels);
}

Term roundChannels(Term channels, const FormatInfo &format, StoreRounding rounding) {
  if (format.bits[0] == 32 || (rounding == StoreRounding::Relaxed && !format.isInteger()))
    return channels;
  return mapChannels(channels, format, [&](Term x, unsigned bits) {
    if (format.isInteger())
      return decodeChannels(x, format.numeric, bits);
    if (format.numeric == Numeric::Float || format.numeric == Numeric::Ufloat)
      return bits == 16 ? roundTo(x, x.formula().getF16Type()) : roundUnsigned(x, bits);
    bool isSigned = format.numeric == Numeric::Snorm;
    bits = magnitudeBits(format.numeric, bits);
    Term code = nearestCode(isSigned ? abs(x) : x, bits, rounding);
    double step = static_cast<float>(1 / greatestCode(bits));
    Term size = rounding == StoreRounding::Fused
                    ? x.formula().make<math::FmaOp>(code, x.like(step), x.like(-kRounder * step))
                    : (code - kRounder) * step;
    return isSigned ? select(x < 0, -size, size) : size;
  });
}

Term quantize(Term element, const FormatInfo &format, StoreRounding rounding) {
  Term channels = toChannels(element, format);
  if (format.numeric == Numeric::Unorm)
    channels = mapChannels(channels, format, [&](Term x, unsigned bits) {
      return normalize(nearestCode(x, bits, rounding) - kRounder, bits);
    });
  else if (format.numeric == Numeric::Snorm || format.numeric == Numeric::Srgb)
    channels = decodeTexel(encodeTexel(channels, format, rounding), format);
  else
    channels = roundChannels(channels, format, StoreRounding::Exact);
  return toElement(channels, format, element.type());
}

Type texelType(MLIRContext *context, const FormatInfo &format) {
  if (format.bits[0] == 32)
    return withLanes(channelType(context, format), format.channels);
  return withLanes(IntegerType::get(context, 8 * std::min<unsigned>(format.bytes, 4)),
                   format.bytes == 8 ? 2 : 1);
}

Term decodeTexel(Term texel, const FormatInfo &format) {
  if (format.bits[0] == 32)
    return texel;
  Formula &emit = texel.formula();
  if (format.format == Format::Rgba8)
    return emit.glsl(GLSLstd450UnpackUnorm4x8, texel, withLanes(emit.getF32Type(), 4));
  Term words = toWord(texel, Sign::Unsigned);
  unsigned position = 0;
  Term codes = eachLane(format.channels, [&](int64_t lane) {
    unsigned first = std::exchange(position, position + format.bits[lane]);
    return words[first / 32] >> (first % 32);
  });
  Term channels = mapChannels(
      codes, format, [&](Term code, unsigned bits) { return decodeChannels(code, format.numeric, bits); });
  return format.numeric == Numeric::Srgb ? mapColors(channels, linearFromSrgb) : channels;
}

Term encodeTexel(Term channels, const FormatInfo &format, StoreRounding rounding) {
  if (format.bits[0] == 32)
    return channels;
  Formula &emit = channels.formula();
  if (format.format == Format::Rgba8 && rounding == StoreRounding::Relaxed)
    return emit.glsl(GLSLstd450PackUnorm4x8, channels, emit.getI32Type());
  if (format.numeric == Numeric::Srgb)
    channels = mapColors(channels, srgbFromLinear);
  Term codes = mapChannels(channels, format, [&](Term x, unsigned bits) {
    return encodeChannels(x, format.numeric, bits, rounding);
  });
  Terms words;
  unsigned position = 0;
  for (int64_t lane = 0; lane < format.channels; position += format.bits[lane++]) {
    if (position % 32 == 0)
      words.push_back(codes[lane]);
    else
      words.back() = emit.instruction(
          spv::Op::OpBitFieldInsert, emit.getI32Type(),
          {words.back(), codes[lane], emit.word(position % 32), emit.word(format.bits[lane])});
  }
  return convert(pack(words), getElementTypeOrSelf(texelType(emit.getContext(), format)));
}

void lowerPacking(Operation *op, StoreRounding rounding) {
  Formula emit(op);
  Term in = emit(op->getOperand(0));
  auto packing = dyn_cast<PackOp>(op);
  const FormatInfo &format = infoOf(packing ? packing.getFormat() : cast<UnpackOp>(op).getFormat());
  HelperScope scope(emit);
  Term result = packing ? bitsOf(encodeTexel(in, format, rounding))
                        : decodeTexel(fromBits(in, texelType(emit.getContext(), format)), format);
  if (format.channels > 1 && (packing || format.format != Format::Rgba8))
    scope.close(result.value(),
                {cat(packing ? "pack_" : "unpack_", format.format),
                 cat(packing ? "The bits of a texel of " : "The value of a texel of ", format.format, "."),
                 packing ? "value" : "word"});
  replaceOp(op, result.value());
}

} // namespace texel
