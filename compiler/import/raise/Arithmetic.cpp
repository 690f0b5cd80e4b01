// SPIR-V's own arithmetic, comparisons, conversions and matrices.
#include "compiler/import/raise/Raiser.h"

namespace texel::importer {
namespace {

using namespace spv;
using Names = std::map<spv::Op, std::string>;

const Names kRounding = {
    {OpFAdd, "arith.addf"}, {OpFSub, "arith.subf"}, {OpFMul, "arith.mulf"}, {OpFDiv, "arith.divf"}};

const Names kExact = {
    {OpFRem, "arith.remf"},       {OpFNegate, "arith.negf"},  {OpIAdd, "arith.addi"},
    {OpISub, "arith.subi"},       {OpIMul, "arith.muli"},     {OpUDiv, "arith.divui"},
    {OpSDiv, "arith.divsi"},      {OpUMod, "arith.remui"},    {OpSRem, "arith.remsi"},
    {OpBitwiseAnd, "arith.andi"}, {OpBitwiseOr, "arith.ori"}, {OpBitwiseXor, "arith.xori"},
    {OpLogicalAnd, "arith.andi"}, {OpLogicalOr, "arith.ori"}, {OpLogicalNotEqual, "arith.xori"}};

const Names kShifts = {{OpShiftLeftLogical, "arith.shli"},
                       {OpShiftRightLogical, "arith.shrui"},
                       {OpShiftRightArithmetic, "arith.shrsi"}};

const Names kCasts = {{OpConvertFToU, "arith.fptoui"},
                      {OpConvertFToS, "arith.fptosi"},
                      {OpConvertSToF, "arith.sitofp"},
                      {OpConvertUToF, "arith.uitofp"}};

// clang-format off
const Names kPredicates = {
    {OpIEqual, "eq"}, {OpINotEqual, "ne"}, {OpLogicalEqual, "eq"},
    {OpULessThan, "ult"}, {OpULessThanEqual, "ule"}, {OpUGreaterThan, "ugt"}, {OpUGreaterThanEqual, "uge"},
    {OpSLessThan, "slt"}, {OpSLessThanEqual, "sle"}, {OpSGreaterThan, "sgt"}, {OpSGreaterThanEqual, "sge"},
    {OpFOrdEqual, "oeq"}, {OpFOrdNotEqual, "one"}, {OpFUnordEqual, "ueq"}, {OpFUnordNotEqual, "une"},
    {OpFOrdLessThan, "olt"}, {OpFOrdLessThanEqual, "ole"},
    {OpFOrdGreaterThan, "ogt"}, {OpFOrdGreaterThanEqual, "oge"},
    {OpFUnordLessThan, "ult"}, {OpFUnordLessThanEqual, "ule"},
    {OpFUnordGreaterThan, "ugt"}, {OpFUnordGreaterThanEqual, "uge"}};
// clang-format on

} // namespace

Value *Raiser::dot(Value *a, Value *b) {
  return a->type.shape.empty() ? floats("arith.mulf", {a, b})
                               : pixelMaths("texel.dot", {a, b}, a->type.scalar());
}

Value *Raiser::scale(Value *vector, Value *factor) {
  return floats("arith.mulf", {vector, build_.splat(factor, vector->type.shape)});
}

/// A matrix's rows are its columns here, so the operands change places.
Value *Raiser::multiplyMatrices(Value *a, Value *b, const Type &result) {
  return build_.make("texel.matmul", {b, a},
                     cat("%, %", fastMath(flags_), " : ", b->type.text(), ", ", a->type.text()), result);
}

/// It has the sign of the divisor.
Value *Raiser::signedModulo(Value *a, Value *b) {
  int64_t divisor = integerIn(b).value_or(0);
  if (divisor > 0 && (divisor & (divisor - 1)) == 0)
    return build_.both(a, build_.like(a, divisor - 1));
  Value *zero = build_.like(a, 0);
  Value *rest = build_.apply("arith.remsi", {a, b});
  Value *differs = divisor > 0
                       ? build_.compare("slt", rest, zero)
                       : build_.both(build_.compare("slt", build_.apply("arith.xori", {rest, b}), zero),
                                     build_.compare("ne", rest, zero));
  return build_.select(differs, build_.plus(rest, b), rest);
}

Value *Raiser::foldLanes(const std::string &name, Value *vector) {
  Value *folded = nullptr;
  for (Value *lane : build_.lanes(vector))
    folded = folded ? build_.apply(name, {folded, lane}) : lane;
  return folded;
}

std::optional<Values> Raiser::raiseAlgebra(const Instruction &instruction, const Values &in) {
  switch (instruction.opcode) {
  case OpDot:
    return Values{dot(in.at(0), in.at(1))};
  case OpVectorTimesScalar:
  case OpMatrixTimesScalar:
    return Values{scale(in.at(0), in.at(1))};
  case OpVectorTimesMatrix:
  case OpMatrixTimesVector:
  case OpMatrixTimesMatrix:
    return Values{multiplyMatrices(in.at(0), in.at(1), types_[instruction.type])};
  case OpOuterProduct: {
    Values columns;
    for (Value *factor : build_.lanes(in.at(1)))
      columns.push_back(scale(in[0], factor));
    return Values{build_.stack(columns)};
  }
  case OpTranspose: {
    Type result = types_[instruction.type];
    return Values{build_.make("vector.transpose", in,
                              cat("%, [1, 0] : ", in.at(0)->type.text(), " to ", result.text()), result)};
  }
  case OpFMod: {
    Value *times = build_.apply("math.floor", {build_.apply("arith.divf", in)});
    return Values{floats("arith.subf", {in[0], floats("arith.mulf", {in.at(1), times})})};
  }
  default:
    return std::nullopt;
  }
}

std::optional<Values> Raiser::raiseBits(const Instruction &instruction, const Values &in) {
  spv::Op opcode = instruction.opcode;
  Value *x = in.at(0);
  auto word = [&](size_t operand) { return build_.resize(in.at(operand), 32, false); };
  auto widened = [&](Value *truth) { return build_.convert("arith.extui", truth, x->type); };
  std::string typed = " : " + x->type.text();
  switch (opcode) {
  case OpBitCount:
    return Values{build_.resize(build_.apply("math.ctpop", in), types_[instruction.type].bits, false)};
  case OpBitReverse:
    return Values{build_.apply("texel.reverse_bits", in)};
  case OpBitFieldUExtract:
  case OpBitFieldSExtract:
    return Values{build_.make("texel.extract_bits", {x, word(1), word(2)},
                              cat(opcode == OpBitFieldSExtract ? "signed " : "", "%, %, %", typed), x->type)};
  case OpBitFieldInsert:
    return Values{
        build_.make("texel.insert_bits", {x, in.at(1), word(2), word(3)}, "%, %, %, %" + typed, x->type)};
  case OpIAddCarry: {
    Value *sum = build_.plus(x, in.at(1));
    return Values{sum, widened(build_.compare("ult", sum, x))};
  }
  case OpISubBorrow:
    return Values{build_.minus(x, in.at(1)), widened(build_.compare("ult", x, in[1]))};
  case OpUMulExtended:
  case OpSMulExtended: {
    std::string name = opcode == OpUMulExtended ? "arith.mului_extended" : "arith.mulsi_extended";
    return build_.add({Form::Plain, name, "%, %" + typed, in}, {x->type, x->type})->results;
  }
  default:
    return std::nullopt;
  }
}

std::optional<Values> Raiser::raiseArithmetic(const Instruction &instruction) {
  spv::Op opcode = instruction.opcode;
  if (opcode != OpTranspose && (opcode < OpConvertFToU || opcode > OpBitCount))
    return std::nullopt;
  Values in;
  for (Id operand : instruction.operands)
    in.push_back(valueOf(operand));
  Value *x = in.at(0);
  if (kRounding.contains(opcode))
    return Values{floats(kRounding.at(opcode), in)};
  if (kExact.contains(opcode))
    return Values{build_.apply(kExact.at(opcode), in)};
  if (kShifts.contains(opcode))
    return Values{build_.apply(kShifts.at(opcode), {x, build_.resize(in.at(1), x->type.bits, false)})};
  if (kPredicates.contains(opcode))
    return Values{build_.compare(kPredicates.at(opcode), x, in.at(1))};
  if (kCasts.contains(opcode))
    return Values{build_.convert(kCasts.at(opcode), x, types_[instruction.type])};
  switch (opcode) {
  case OpUConvert:
  case OpSConvert:
  case OpFConvert:
    return Values{build_.resize(x, types_[instruction.type].bits, opcode == OpSConvert)};
  case OpQuantizeToF16:
    return Values{build_.resize(build_.resize(x, 16, true), x->type.bits, true)};
  case OpBitcast:
    return Values{build_.reinterpret(x, types_[instruction.type])};
  case OpSNegate:
    return Values{build_.minus(build_.like(x, 0), x)};
  case OpSMod:
    return Values{signedModulo(x, in.at(1))};
  case OpNot:
    return Values{build_.apply("arith.xori", {x, build_.like(x, -1)})};
  case OpLogicalNot:
    return Values{build_.negate(x)};
  case OpAny:
  case OpAll:
    return Values{foldLanes(opcode == OpAny ? "arith.ori" : "arith.andi", x)};
  case OpIsNan:
    return Values{build_.compare("uno", x, x)};
  case OpIsInf:
    return Values{build_.compare("oeq", build_.apply("math.absf", in), build_.real(x->type, HUGE_VAL))};
  default:
    std::optional<Values> results = raiseAlgebra(instruction, in);
    return results ? results : raiseBits(instruction, in);
  }
}

} // namespace texel::importer
