// Operations that are one SPIR-V instruction each.
#include "compiler/passes/spirv/Converter.h"
#include "compiler/passes/workarounds/Workarounds.h"

#include "llvm/ADT/StringMap.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace texel {
namespace {

// clang-format off
const llvm::StringMap<StringRef> kTwins = {
    {"addi", "IAdd"}, {"subi", "ISub"}, {"muli", "IMul"}, {"divui", "UDiv"}, {"divsi", "SDiv"}, {"remui", "UMod"},
    {"andi", "BitwiseAnd"}, {"ori", "BitwiseOr"}, {"xori", "BitwiseXor"}, {"shli", "ShiftLeftLogical"},
    {"shrui", "ShiftRightLogical"}, {"shrsi", "ShiftRightArithmetic"}, {"minsi", "GL.SMin"}, {"maxsi", "GL.SMax"},
    {"minui", "GL.UMin"}, {"maxui", "GL.UMax"}, {"addf", "FAdd"}, {"subf", "FSub"}, {"mulf", "FMul"},
    {"divf", "FDiv"}, {"negf", "FNegate"}, {"extsi", "SConvert"}, {"extui", "UConvert"}, {"trunci", "UConvert"},
    {"extf", "FConvert"}, {"truncf", "FConvert"}, {"sitofp", "ConvertSToF"}, {"uitofp", "ConvertUToF"},
    {"fptosi", "ConvertFToS"}, {"fptoui", "ConvertFToU"}, {"absf", "GL.FAbs"}, {"absi", "GL.SAbs"},
    {"ceil", "GL.Ceil"}, {"floor", "GL.Floor"}, {"roundeven", "GL.RoundEven"}, {"sqrt", "GL.Sqrt"},
    {"rsqrt", "GL.InverseSqrt"}, {"fma", "GL.Fma"}, {"isnan", "IsNan"}, {"isinf", "IsInf"}, {"ctpop", "BitCount"},
#define TEXEL_FUNCTION(Name, name, native) {#name, "GL." #Name},
#include "compiler/dialect/Maths.def"
};

const llvm::StringMap<StringRef> kLogicalTwins = {{"andi", "LogicalAnd"}, {"ori", "LogicalOr"}, {"xori", "LogicalNotEqual"}};

// In the order of arith's predicates.
constexpr StringRef kIntegerTests[] = {
    "IEqual", "INotEqual", "SLessThan", "SLessThanEqual", "SGreaterThan", "SGreaterThanEqual",
    "ULessThan", "ULessThanEqual", "UGreaterThan", "UGreaterThanEqual"};
constexpr StringRef kFloatTests[] = {
    "", "FOrdEqual", "FOrdGreaterThan", "FOrdGreaterThanEqual", "FOrdLessThan", "FOrdLessThanEqual", "FOrdNotEqual", "",
    "FUnordEqual", "FUnordGreaterThan", "FUnordGreaterThanEqual", "FUnordLessThan", "FUnordLessThanEqual",
    "FUnordNotEqual", "", ""};
// clang-format on

bool isBoolean(Value value) { return getElementTypeOrSelf(value).isInteger(1); }

/// Without NoContraction a driver may both fuse and reorder, so the flags must allow both.
bool mustStayAsWritten(Operation *op) {
  // It may also cancel a double's narrowing against the widening that follows.
  if (isa<arith::TruncFOp, arith::ExtFOp>(op))
    return getElementTypeOrSelf(op->getOperand(0)).isF64() || getElementTypeOrSelf(op->getResult(0)).isF64();
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp, math::FmaOp>(op))
    return false;
  arith::FastMathFlags flags = cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue();
  bool wide = getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth() >= 32;
  if (isa<math::FmaOp>(op) && wide)
    return !bitEnumContainsAll(flags, arith::FastMathFlags::contract);
  return !bitEnumContainsAll(flags, arith::FastMathFlags::contract | arith::FastMathFlags::reassoc);
}

Value compareFloats(SpirvWriter &writer, arith::CmpFOp test, ValueRange in) {
  using enum arith::CmpFPredicate;
  Type type = test.getType();
  arith::CmpFPredicate predicate = test.getPredicate();
  if (predicate == AlwaysFalse || predicate == AlwaysTrue)
    return writer.splat(type, predicate == AlwaysTrue ? 1 : 0);
  if (predicate != ORD && predicate != UNO)
    return writer.op(kFloatTests[static_cast<size_t>(predicate)], type, in);
  // OpOrdered and OpUnordered are OpenCL's alone.
  Value unordered = writer.op("IsNan", type, in[0]);
  if (in[0] != in[1])
    unordered = writer.op("LogicalOr", type, {unordered, writer.op("IsNan", type, in[1])});
  return predicate == UNO ? unordered : writer.op("LogicalNot", type, unordered);
}

Value broadcast(SpirvWriter &writer, Value scalar, int64_t lanes) {
  if (lanesOf(scalar.getType()) == lanes)
    return scalar;
  return writer.op("CompositeConstruct", withLanes(scalar.getType(), lanes),
                   SmallVector<Value>(lanes, scalar));
}

} // namespace

Value Converter::convertArithmetic(Operation *op, ValueRange in) {
  Type type = op->getResult(0).getType();
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return type.isIndex() ? writer_.word(*getConstantIntValue(constant.getValue()))
                          : writer_.constant(type, constant.getValue());
  if (auto instruction = dyn_cast<InstructionOp>(op))
    return instruction.getGlsl() ? writer_.glslInstruction(instruction.getOpcode(), type, in)
                                 : writer_.instruction(static_cast<spv::Op>(instruction.getOpcode()), type,
                                                       SmallVector<Word>(in.begin(), in.end()));
  // The same sum, and easier to read than one with 4294967295.
  if (auto sum = dyn_cast<arith::AddIOp>(op); sum && type.isInteger(32))
    if (int64_t addend = getConstantIntValue(sum.getRhs()).value_or(0); addend < 0)
      return writer_.op("ISub", type, {in[0], writer_.word(-addend)});
  if (isa<arith::IndexCastOp>(op))
    return in[0];
  if (isa<arith::BitcastOp>(op))
    return writer_.bitcast(in[0], type);
  if (isa<math::TruncOp>(op))
    return writer_.glslInstruction(GLSLstd450Trunc, type, in);
  if (auto test = dyn_cast<arith::CmpFOp>(op))
    return compareFloats(writer_, test, in);
  if (auto test = dyn_cast<arith::CmpIOp>(op)) {
    auto predicate = static_cast<size_t>(test.getPredicate());
    if (isBoolean(in[0]))
      return predicate > 1 ? Value()
                           : writer_.op(predicate == 0 ? "LogicalEqual" : "LogicalNotEqual", type, in);
    return writer_.op(kIntegerTests[predicate], type, in);
  }
  // Before SPIR-V 1.4 a vector is selected lane by lane.
  if (isa<arith::SelectOp>(op))
    return writer_.op("Select", type, {broadcast(writer_, in[0], lanesOf(type)), in[1], in[2]});
  if (isa<arith::ExtUIOp, arith::ExtSIOp, arith::UIToFPOp, arith::SIToFPOp>(op) && isBoolean(in[0]))
    return writer_.op("Select", type,
                      {in[0], writer_.splat(type, isa<arith::ExtSIOp, arith::SIToFPOp>(op) ? -1 : 1),
                       writer_.splat(type, 0)});

  StringRef name =
      (!in.empty() && isBoolean(in[0]) ? kLogicalTwins : kTwins).lookup(op->getName().stripDialect());
  if (name.empty())
    return {};
  if (Value split = name.ends_with("Convert")
                        ? convertByLanes(writer_, name, in[0], type, mustStayAsWritten(op))
                        : Value())
    return split;
  Value result = writer_.op(name, type, in);
  if (mustStayAsWritten(op))
    result.getDefiningOp()->setAttr("no_contraction", writer_.getUnitAttr());
  return result;
}

std::optional<Converter::Values> Converter::convertExtended(Operation *op, ValueRange in) {
  if (!isa<arith::AddUIExtendedOp, arith::MulUIExtendedOp, arith::MulSIExtendedOp>(op))
    return std::nullopt;
  Type type = in[0].getType();
  if (isa<arith::AddUIExtendedOp>(op)) {
    Value sum = writer_.op("IAdd", type, in);
    return Values{sum, writer_.op("ULessThan", op->getResult(1).getType(), {sum, in[0]})};
  }
  Value pair = writer_.op("UMulExtended", spirv::StructType::get({type, type}), in);
  auto half = [&](int32_t index) {
    return writer_.op("CompositeExtract", type, pair, {{"indices", writer_.getI32ArrayAttr(index)}});
  };
  Values halves = {half(0), half(1)};
  // GLSL's signed form takes only signed types: subtract each factor where the other is negative.
  for (int i = 0; i < 2 && isa<arith::MulSIExtendedOp>(op); ++i) {
    Value sign =
        writer_.op("ShiftRightArithmetic", type,
                   {in[i], writer_.splat(type, getElementTypeOrSelf(type).getIntOrFloatBitWidth() - 1)});
    halves[1] = writer_.op("ISub", type, {halves[1], writer_.op("BitwiseAnd", type, {sign, in[1 - i]})});
  }
  return halves;
}

Value Converter::convertVector(Operation *op, ValueRange in) {
  Type type = op->getResult(0).getType();
  auto indices = [&](int64_t lane) {
    return NamedAttribute("indices",
                          writer_.getI32ArrayAttr(static_cast<int32_t>(std::max<int64_t>(lane, 0))));
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](vector::BroadcastOp) { return broadcast(writer_, in[0], lanesOf(type)); })
      .Case([&](vector::FromElementsOp) { return writer_.op("CompositeConstruct", type, in); })
      .Case([&](vector::BitCastOp) { return writer_.bitcast(in[0], type); })
      .Case([&](vector::ExtractOp extract) {
        return in.size() == 2
                   ? writer_.op("VectorExtractDynamic", type, in)
                   : writer_.op("CompositeExtract", type, in, indices(extract.getStaticPosition()[0]));
      })
      .Case([&](vector::InsertOp insert) {
        return in.size() == 3
                   ? writer_.op("VectorInsertDynamic", type, {in[1], in[0], in[2]})
                   : writer_.op("CompositeInsert", type, in, indices(insert.getStaticPosition()[0]));
      })
      .Case([&](vector::ShuffleOp shuffle) {
        auto lanes = llvm::map_to_vector(
            shuffle.getMask(), [](int64_t lane) { return static_cast<int32_t>(std::max<int64_t>(lane, 0)); });
        return writer_.op("VectorShuffle", type, in, {{"components", writer_.getI32ArrayAttr(lanes)}});
      })
      .Default(Value());
}

} // namespace texel
