// GLSL's built-in functions, which SPIR-V has as extended instructions.
#include "compiler/import/raise/Raiser.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <numbers>

namespace texel::importer {
namespace {

using Names = std::map<uint32_t, std::string>;

// clang-format off
const Names kPlain = {
    {GLSLstd450Round, "math.roundeven"}, {GLSLstd450RoundEven, "math.roundeven"},
    {GLSLstd450Trunc, "math.trunc"}, {GLSLstd450Floor, "math.floor"}, {GLSLstd450Ceil, "math.ceil"},
    {GLSLstd450Fract, "texel.fract"}, {GLSLstd450FAbs, "math.absf"}, {GLSLstd450SAbs, "math.absi"},
    {GLSLstd450Sin, "math.sin"}, {GLSLstd450Cos, "math.cos"}, {GLSLstd450Tan, "math.tan"},
    {GLSLstd450Exp, "math.exp"}, {GLSLstd450Log, "math.log"},
    {GLSLstd450Exp2, "math.exp2"}, {GLSLstd450Log2, "math.log2"},
    {GLSLstd450Sqrt, "math.sqrt"}, {GLSLstd450InverseSqrt, "math.rsqrt"}, {GLSLstd450Fma, "math.fma"},
    {GLSLstd450FMin, "arith.minnumf"}, {GLSLstd450NMin, "arith.minnumf"},
    {GLSLstd450FMax, "arith.maxnumf"}, {GLSLstd450NMax, "arith.maxnumf"},
    {GLSLstd450UMin, "arith.minui"}, {GLSLstd450SMin, "arith.minsi"},
    {GLSLstd450UMax, "arith.maxui"}, {GLSLstd450SMax, "arith.maxsi"}};

/// GLSL has these as the device does, which is what `afn` allows.
const Names kApproximate = {
    {GLSLstd450Asin, "math.asin"}, {GLSLstd450Acos, "math.acos"}, {GLSLstd450Atan, "math.atan"},
    {GLSLstd450Sinh, "math.sinh"}, {GLSLstd450Cosh, "math.cosh"}, {GLSLstd450Tanh, "math.tanh"},
    {GLSLstd450Asinh, "math.asinh"}, {GLSLstd450Acosh, "math.acosh"}, {GLSLstd450Atanh, "math.atanh"},
    {GLSLstd450Atan2, "math.atan2"}};

const Names kPacked = {
    {GLSLstd450PackSnorm4x8, "rgba8_snorm"}, {GLSLstd450PackUnorm4x8, "rgba8"},
    {GLSLstd450PackSnorm2x16, "rg16_snorm"}, {GLSLstd450PackUnorm2x16, "rg16"},
    {GLSLstd450PackHalf2x16, "rg16f"}};

const Names kUnpacked = {
    {GLSLstd450UnpackSnorm4x8, "rgba8_snorm"}, {GLSLstd450UnpackUnorm4x8, "rgba8"},
    {GLSLstd450UnpackSnorm2x16, "rg16_snorm"}, {GLSLstd450UnpackUnorm2x16, "rg16"},
    {GLSLstd450UnpackHalf2x16, "rg16f"}};
// clang-format on

/// Whether all of its lanes are one scalar.
bool isSplat(const Value *value) {
  if (!isConstant(value))
    return madeBy(value, "vector.broadcast") != nullptr;
  return std::ranges::count(value->op->numbers, value->op->numbers[0]) == value->type.lanes();
}

struct FloatLayout {
  int64_t mantissaBits;
  int64_t bias;
};

FloatLayout layoutOf(const Type &type) {
  return type.bits == 16   ? FloatLayout{10, 15}
         : type.bits == 32 ? FloatLayout{23, 127}
                           : FloatLayout{52, 1023};
}

} // namespace

Value *Raiser::pixelMaths(const std::string &name, const Values &operands, const Type &result) {
  return build_.make(name, operands,
                     cat(placeholders(operands.size()), fastMath(flags_), " : ", operands.at(0)->type.text()),
                     result);
}

/// The operands from `first` to before `end` steer the others, and are scalars where the source's were.
Value *Raiser::steered(const std::string &name, Values operands, size_t first, size_t end) {
  Type type = operands.at(end - 1)->type;
  auto controls = std::span(operands).subspan(first, end - first);
  bool areScalars = !type.shape.empty() && std::ranges::all_of(controls, isSplat);
  for (Value *&control : controls)
    control = areScalars ? build_.lane(control, 0) : control;
  bool rounds = name == "texel.mix" || name == "texel.smoothstep";
  return build_.make(name, operands,
                     cat(placeholders(operands.size()), fastMath(rounds ? flags_ : ""), " : ", type.text(),
                         areScalars ? ", " + type.scalar().text() : ""),
                     type);
}

Value *Raiser::length(Value *vector) {
  return vector->type.shape.empty() ? build_.apply("math.absf", {vector})
                                    : pixelMaths("texel.length", {vector}, vector->type.scalar());
}

Value *Raiser::raiseGeometry(uint32_t function, const Values &in) {
  Value *x = in.at(0);
  auto real = [&](double number) { return build_.real(x->type.scalar(), number); };
  auto times = [&](Value *a, Value *b) { return floats("arith.mulf", {a, b}); };
  auto minus = [&](Value *a, Value *b) { return floats("arith.subf", {a, b}); };
  switch (function) {
  case GLSLstd450Length:
    return length(x);
  case GLSLstd450Distance:
    return length(minus(x, in.at(1)));
  case GLSLstd450Cross:
    return pixelMaths("texel.cross", in, x->type);
  case GLSLstd450Normalize:
    return x->type.shape.empty() ? build_.apply("arith.divf", {x, length(x)})
                                 : pixelMaths("texel.normalize", in, x->type);
  case GLSLstd450FaceForward:
    return build_.select(build_.compare("olt", dot(in.at(2), in[1]), real(0)), x,
                         build_.apply("arith.negf", {x}));
  case GLSLstd450Reflect:
    return minus(x, scale(in.at(1), times(real(2), dot(in.at(1), x))));
  case GLSLstd450Refract: {
    Value *ratio = build_.resize(in.at(2), x->type.bits, true);
    Value *cosine = dot(in[1], x);
    Value *squared = times(ratio, ratio);
    Value *k = minus(real(1), times(squared, minus(real(1), times(cosine, cosine))));
    Value *bent = times(ratio, cosine);
    bent = scale(in[1], floats("arith.addf", {bent, build_.apply("math.sqrt", {k})}));
    bent = minus(scale(x, ratio), bent);
    return build_.select(build_.compare("olt", k, real(0)), build_.zero(x->type), bent);
  }
  case GLSLstd450Determinant:
    return pixelMaths("texel.determinant", in, x->type.scalar());
  case GLSLstd450MatrixInverse:
    return pixelMaths("texel.inverse", in, x->type);
  default:
    return nullptr;
  }
}

/// -1 where no bit is set.
Value *Raiser::findBit(Value *bits, bool highest) {
  if (highest)
    return build_.minus(build_.like(bits, bits->type.bits - 1), build_.apply("math.ctlz", {bits}));
  Value *zeros = build_.apply("math.cttz", {bits});
  return build_.select(build_.compare("eq", bits, build_.like(bits, 0)), build_.like(bits, -1), zeros);
}

/// `modf`, or with `asExponent` `frexp`; the latter takes denormals for zero, as a device may.
Values Raiser::splitFloat(bool asExponent, Value *x) {
  if (!asExponent) {
    Value *whole = build_.apply("math.trunc", {x});
    return {build_.apply("arith.subf", {x, whole}), whole};
  }
  auto [mantissaBits, bias] = layoutOf(x->type);
  Value *bits = build_.convert("arith.bitcast", x, Type::integer(x->type.bits));
  Value *exponent = build_.both(build_.shiftRight(bits, mantissaBits), build_.like(bits, (2 * bias) + 1));
  Value *isZero = build_.compare("eq", exponent, build_.like(bits, 0));
  Value *rest = build_.both(bits, build_.like(bits, ~(((2 * bias) + 1) << mantissaBits)));
  rest = build_.convert("arith.bitcast", build_.either(rest, build_.like(bits, (bias - 1) << mantissaBits)),
                        x->type);
  exponent = build_.select(isZero, exponent, build_.minus(exponent, build_.like(bits, bias - 1)));
  return {build_.select(isZero, x, rest), build_.resize(exponent, 32, true)};
}

/// In two steps, since the power of two need not be a number of the type.
Value *Raiser::loadExponent(Value *x, Value *exponent) {
  auto [mantissaBits, bias] = layoutOf(x->type);
  exponent = build_.apply("arith.maxsi", {exponent, build_.like(exponent, 2 - (2 * bias))});
  exponent = build_.apply("arith.minsi", {exponent, build_.like(exponent, 2 * bias)});
  exponent = build_.resize(exponent, x->type.bits, true);
  Value *half = build_.apply("arith.shrsi", {exponent, build_.like(exponent, 1)});
  for (Value *step : {half, build_.minus(exponent, half)}) {
    Value *bits = build_.shiftLeft(build_.plus(step, build_.like(step, bias)), mantissaBits);
    x = build_.apply("arith.mulf", {x, build_.convert("arith.bitcast", bits, x->type)});
  }
  return x;
}

Value *Raiser::raiseCommon(uint32_t function, const Values &in, const Type &result) {
  Value *x = in.at(0);
  auto real = [&](double number) { return build_.real(x->type, number); };
  auto clamp = [&](const std::string &sign, Value *low, Value *high) {
    return build_.apply("arith.min" + sign, {build_.apply("arith.max" + sign, {x, low}), high});
  };
  switch (function) {
  case GLSLstd450FSign: {
    Value *rest = build_.select(build_.compare("olt", x, real(0)), real(-1), real(0));
    return build_.select(build_.compare("ogt", x, real(0)), real(1), rest);
  }
  case GLSLstd450SSign:
    return clamp("si", build_.like(x, -1), build_.like(x, 1));
  case GLSLstd450UClamp:
  case GLSLstd450SClamp:
    return clamp(function == GLSLstd450UClamp ? "ui" : "si", in.at(1), in.at(2));
  case GLSLstd450Radians:
    return floats("arith.mulf", {x, real(std::numbers::pi / 180)});
  case GLSLstd450Degrees:
    return floats("arith.mulf", {x, real(180 / std::numbers::pi)});
  case GLSLstd450Pow:
    // GLSL leaves it undefined where it is no number.
    return build_.apply("math.powf", in, raising_.contracts ? "nnan,ninf" : "");
  case GLSLstd450FClamp:
  case GLSLstd450NClamp:
    return steered("texel.clamp", in, 1, 3);
  case GLSLstd450FMix:
    return steered("texel.mix", in, 2, 3);
  case GLSLstd450Step:
    return steered("texel.step", in, 0, 1);
  case GLSLstd450SmoothStep:
    return steered("texel.smoothstep", in, 0, 2);
  case GLSLstd450Ldexp:
    return loadExponent(x, in.at(1));
  case GLSLstd450PackDouble2x32:
  case GLSLstd450UnpackDouble2x32:
    return build_.reinterpret(x, result);
  case GLSLstd450FindSMsb:
    x = build_.apply("arith.xori", {x, build_.apply("arith.shrsi", {x, build_.like(x, x->type.bits - 1)})});
    [[fallthrough]];
  case GLSLstd450FindUMsb:
  case GLSLstd450FindILsb:
    return build_.resize(findBit(x, function != GLSLstd450FindILsb), result.bits, true);
  default:
    return raiseGeometry(function, in);
  }
}

/// `debugPrintfEXT`. Its `%v3f` becomes three `%f`s.
void Raiser::raisePrint(const Instruction &print) {
  std::string format = module_[print[2]].textAt(0);
  for (size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 2)) {
    size_t v = format.find_first_not_of("0123456789.-+ ", at + 1);
    if (v == std::string::npos || v + 2 >= format.size() || format[v] != 'v')
      continue;
    size_t end = std::min(format.find_first_not_of('l', v + 2), format.size() - 1) + 1;
    std::string one = format.substr(at, v - at) + format.substr(v + 2, end - v - 2);
    format.replace(at, end - at, texel::join(std::vector(std::clamp(format[v + 1] - '0', 1, 4), one), ", "));
  }
  Values values;
  std::vector<std::string> types;
  for (Id operand : print.from(3))
    for (Value *lane : build_.lanes(valueOf(operand))) {
      values.push_back(lane);
      types.push_back(lane->type.text());
    }
  std::string typed =
      values.empty() ? "" : cat(", ", placeholders(values.size()), " : ", texel::join(types, ", "));
  build_.act("gpu.printf", values, quoted(format.ends_with('\n') ? format : format + '\n') + typed);
}

Values Raiser::raiseExtended(const Instruction &instruction) {
  std::string set = module_[instruction[0]].textAt(0);
  uint32_t function = instruction[1];
  if (set == "NonSemantic.DebugPrintf")
    raisePrint(instruction);
  if (set.starts_with("NonSemantic.") || set.ends_with("DebugInfo.100"))
    return {};
  if (set != "GLSL.std.450")
    throw Refusal(cat("the functions of ", set, " cannot be imported"));
  if (function == GLSLstd450ModfStruct || function == GLSLstd450FrexpStruct)
    return splitFloat(function == GLSLstd450FrexpStruct, valueOf(instruction[2]));
  if (function == GLSLstd450Modf || function == GLSLstd450Frexp) {
    Values parts = splitFloat(function == GLSLstd450Frexp, valueOf(instruction[2]));
    store(instruction[3], {parts[1]});
    return {parts[0]};
  }

  Values in;
  for (Id operand : instruction.from(2))
    in.push_back(valueOf(operand));
  Type result = types_[instruction.type];
  if (kPlain.contains(function))
    return {build_.apply(kPlain.at(function), in)};
  if (kApproximate.contains(function))
    return {build_.apply(kApproximate.at(function), in, raising_.contracts ? "afn" : "")};
  if (kPacked.contains(function))
    return {build_.make("texel.pack", in, cat("% to ", kPacked.at(function), " : ", in.at(0)->type.text()),
                        result)};
  if (kUnpacked.contains(function))
    return {build_.make("texel.unpack", in, cat("% from ", kUnpacked.at(function), " : ", result.text()),
                        result)};
  if (Value *value = raiseCommon(function, in, result))
    return {value};
  throw Refusal(
      cat("function ", function, " of GLSL.std.450 belongs to another stage, and cannot be imported"));
}

} // namespace texel::importer
