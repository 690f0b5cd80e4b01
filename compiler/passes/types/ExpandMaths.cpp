// texel-expand-maths: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/types/Floats.h"
#include "compiler/passes/types/Functions.h"
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/Retyper.h"
#include "compiler/passes/workarounds/Workarounds.h"

#include <cmath>

namespace texel {
namespace {

using Flags = arith::FastMathFlags;

/// Whether an operand or the result has this scalar type.
bool involves(Operation *op, Type scalar) {
  auto matches = [&](Type type) { return getElementTypeOrSelf(type) == scalar; };
  return llvm::any_of(op->getOperandTypes(), matches) || matches(op->getResult(0).getType());
}

/// The operation with `wide` in the place of `narrow`, between conversions.
Term computeIn(Formula &emit, Operation *op, Terms in, Type narrow, Type wide, Sign sign) {
  for (Term &operand : in)
    if (operand.scalar() == narrow)
      operand = convert(operand, wide, sign);
  Type result = op->getResult(0).getType();
  if (getElementTypeOrSelf(result) != narrow || isa<arith::CmpIOp>(op))
    return emit.remake(op, in, result)[0];
  return convert(emit.remake(op, in, withLanes(wide, lanesOf(result)))[0], narrow);
}

/// x to a power that counts as unsigned, by squaring.
Term powerOf(Term x, Term exponent) {
  APInt constant;
  if (matchPattern(exponent.value(), m_ConstantInt(&constant))) {
    Term product;
    for (; !constant.isZero(); constant.lshrInPlace(1), x = x * x)
      if (constant[0])
        product = product ? product * x : x;
    return product ? product : x.like(1);
  }
  return eachLane(x.lanes(), [&](int64_t lane) {
    Term base = x[lane];
    return x.formula().loop(
        {base.like(1), base, exponent[lane]}, [](ArrayRef<Term> now) { return unequal(now[2], 0); },
        [](ArrayRef<Term> now) {
          return Terms{select(unequal(now[2] & 1, 0), now[0] * now[1], now[0]), now[1] * now[1], now[2] >> 1};
        })[0];
  });
}

Term signedPowerOf(Term x, Term exponent) {
  if (exponent.width() < 32)
    exponent = toWord(exponent);
  APInt constant;
  bool known = matchPattern(exponent.value(), m_ConstantInt(&constant));
  Term power = powerOf(x, known ? exponent.like(constant.abs().getZExtValue()) : abs(exponent));
  if (x.isFloat())
    return select(exponent < 0, 1 / power, power);
  return select((exponent < 0) & unequal(abs(x), 1), 0, power);
}

/// The low and the high half of the full product.
Terms fullProduct(Term a, Term b, Sign sign) {
  Formula &emit = a.formula();
  unsigned width = a.width();
  if (width == 32) {
    Operation *product = sign == Sign::Signed ? arith::MulSIExtendedOp::create(emit, a, b).getOperation()
                                              : arith::MulUIExtendedOp::create(emit, a, b).getOperation();
    return emit.termsOf(product->getResults());
  }
  if (width == 64) {
    Term first = (a >> 32) * lowBits(b, 32) + ((lowBits(a, 32) * lowBits(b, 32)) >> 32);
    Term second = lowBits(a, 32) * (b >> 32) + lowBits(first, 32);
    Term high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
    return {a * b, sign == Sign::Signed ? high - (shiftSigned(a, 63) & b) - (shiftSigned(b, 63) & a) : high};
  }
  unsigned wide = width < 32 ? 32 : 64;
  Type type = emit.getIntegerType(wide);
  Terms product = fullProduct(convert(a, type, sign), convert(b, type, sign), sign);
  return {convert(product[0], a.scalar()),
          convert((product[1] << (wide - width)) | (product[0] >> width), a.scalar())};
}

Term countBits(Formula &emit, Operation *op, Term x) {
  unsigned width = x.width();
  Term low = toWord(x, Sign::Unsigned);
  Term high = width > 32 ? toWord(x >> 32) : Term();
  Term count;
  if (isa<math::CtPopOp>(op)) {
    count = emit.make<math::CtPopOp>(low);
    count = high ? count + emit.make<math::CtPopOp>(high) : count;
  } else if (isa<math::CountLeadingZerosOp>(op)) {
    // GLSL finds bit -1 in zero.
    Term top = emit.glsl(GLSLstd450FindUMsb, low);
    count =
        (width - 1) - (high ? select(equal(high, 0), top, emit.glsl(GLSLstd450FindUMsb, high) + 32) : top);
  } else {
    Term bottom = emit.glsl(GLSLstd450FindILsb, low);
    bottom = high ? select(equal(low, 0), emit.glsl(GLSLstd450FindILsb, high) | 32, bottom) : bottom;
    count = emit(emit.minU(bottom, bottom.like(width)));
  }
  return convert(count, x.scalar());
}

/// SPIR-V's booleans are no numbers.
Terms expandBoolean(Formula &emit, Operation *op, Terms in) {
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return {in[0] ^ in[1]};
  // As a signed number, true is -1.
  if (isa<arith::MulIOp, arith::MinUIOp, arith::MaxSIOp>(op))
    return {in[0] & in[1]};
  if (isa<arith::MaxUIOp, arith::MinSIOp>(op))
    return {in[0] | in[1]};
  if (isa<arith::TruncIOp>(op))
    return {unequal(toWord(in[0]) & 1, 0)};
  auto comparison = dyn_cast<arith::CmpIOp>(op);
  bool isOrder = comparison && in[0].width() == 1 && comparison.getPredicate() != arith::CmpIPredicate::eq &&
                 comparison.getPredicate() != arith::CmpIPredicate::ne;
  if (isOrder || isa<arith::DivSIOp, arith::DivUIOp, arith::RemUIOp, arith::ShLIOp, arith::ShRSIOp,
                     arith::ShRUIOp, arith::SIToFPOp, arith::FPToSIOp, arith::FPToUIOp>(op))
    return {computeIn(emit, op, in, emit.getI1Type(), emit.getI32Type(), Sign::Signed)};
  return {};
}

Terms expandInteger(Formula &emit, Operation *op, Terms in, const Target &target) {
  Term a = in.front();
  Term b = in.back();
  if (isa<arith::RemSIOp>(op)) {
    Term rest = abs(a) % abs(b);
    return {select(a < 0, -rest, rest)};
  }
  if (isa<arith::FloorDivSIOp, arith::CeilDivSIOp>(op)) {
    Term quotient = emit(emit.divS(a, b));
    Term inexact = unequal(quotient * b, a);
    if (isa<arith::FloorDivSIOp>(op))
      return {select(inexact & ((a ^ b) < 0), quotient - 1, quotient)};
    return {select(inexact & ((a ^ b) >= 0), quotient + 1, quotient)};
  }
  if (isa<arith::CeilDivUIOp>(op))
    return {select(equal(a, 0), a, (a - 1) / b + 1)};
  if (isa<math::IPowIOp>(op))
    return {a.width() == 1 ? a | ~b : signedPowerOf(a, b)};
  if (isa<math::CountLeadingZerosOp, math::CountTrailingZerosOp>(op))
    return {countBits(emit, op, a)};
  if (isa<math::AbsIOp>(op) && (a.width() == 1 || !isNative(a.scalar(), target)))
    return {a.width() == 1 ? a : absByShifts(a)};
  if (a.width() == 32)
    return {};
  if (isa<math::CtPopOp>(op))
    return {countBits(emit, op, a)};
  if (isa<arith::AddUIExtendedOp>(op))
    return {a + b, below(a + b, a)};
  if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op))
    return fullProduct(a, b, isa<arith::MulSIExtendedOp>(op) ? Sign::Signed : Sign::Unsigned);
  return {};
}

std::optional<double> constantOf(Value value) {
  if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    value = broadcast.getSource();
  APFloat constant(0.0);
  return matchPattern(value, m_ConstantFloat(&constant)) ? std::optional(constant.convertToDouble())
                                                         : std::nullopt;
}

/// minnum(maxnum(x, low), high) as one instruction, where the bounds are known to be in order.
Term clampInstruction(Formula &emit, Term inner, Term high) {
  auto maximum = inner.value().getDefiningOp<InstructionOp>();
  if (!maximum || !maximum.getGlsl() ||
      (maximum.getOpcode() != GLSLstd450NMax && maximum.getOpcode() != GLSLstd450FMax))
    return {};
  Terms in = emit.termsOf(maximum.getArguments());
  std::optional<double> from = constantOf(in[1]);
  std::optional<double> to = constantOf(high);
  return from && to && *from <= *to ? emit.glsl(GLSLstd450NClamp, {in[0], in[1], high}) : Term();
}

/// The lower bound of a value that was clamped between finite constants; else -1.
double lowerBoundOf(Value value) {
  if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    value = broadcast.getSource();
  auto clamped = value.getDefiningOp<InstructionOp>();
  if (!clamped || !clamped.getGlsl() || clamped.getOpcode() != GLSLstd450NClamp)
    return -1;
  return std::isfinite(*constantOf(clamped.getOperand(2))) ? *constantOf(clamped.getOperand(1)) : -1;
}

Term extremum(Formula &emit, Operation *op, Term a, Term b, Flags flags) {
  bool greatest = isa<arith::MaxNumFOp, arith::MaximumFOp>(op);
  bool noNans = bitEnumContainsAll(flags, Flags::nnan);
  auto plain = [&] { return emit.glsl(greatest ? GLSLstd450FMax : GLSLstd450FMin, {a, b}); };
  if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op)) {
    if (Term clamped = greatest ? Term() : clampInstruction(emit, a, b))
      return clamped;
    return noNans ? plain() : emit.glsl(greatest ? GLSLstd450NMax : GLSLstd450NMin, {a, b});
  }
  Term result = plain();
  // Of equal values only zeros differ, in the sign bit.
  if (!bitEnumContainsAll(flags, Flags::nsz))
    result = select(equal(a, b),
                    fromBits(greatest ? bitsOf(a) & bitsOf(b) : bitsOf(a) | bitsOf(b), a.scalar()), result);
  return noNans ? result : select(isNan(a) | isNan(b), kNan, result);
}

struct Function {
  TypeID op;
  Term (*formula)(Term);
  /// When GLSL's instruction serves for f32.
  enum : uint8_t { Never, Approximately, Always } native;
};

const Function *findFunction(Operation *op) {
  static const Function kFunctions[] = {
#define TEXEL_FUNCTION(Name, name, native) {TypeID::get<math::Name##Op>(), functions::name, Function::native},
#include "compiler/dialect/Maths.def"
  };
  const Function *found = llvm::find_if(
      kFunctions, [&](const Function &function) { return function.op == op->getName().getTypeID(); });
  return found == std::end(kFunctions) ? nullptr : found;
}

Terms expandFloat(Formula &emit, Operation *op, Terms in, Flags flags) {
  Term x = in.front();
  Term y = in.back();
  bool approximate = x.width() == 32 && bitEnumContainsAll(flags, Flags::afn);
  if (isa<arith::MaxNumFOp, arith::MinNumFOp, arith::MaximumFOp, arith::MinimumFOp>(op))
    return {extremum(emit, op, x, y, flags)};
  if (isa<arith::RemFOp>(op))
    return {eachLane(x.lanes(), [&](int64_t lane) { return functions::fmod(x[lane], y[lane]); })};
  if (!isa<math::MathDialect>(op->getDialect()))
    return {};
  if (const Function *function = findFunction(op)) {
    bool native = function->native == Function::Always
                      ? x.width() == 32
                      : function->native == Function::Approximately && approximate;
    return native ? Terms() : Terms{function->formula(x)};
  }
  if (isa<math::Atan2Op>(op))
    return {approximate ? emit.glsl(GLSLstd450Atan2, in) : functions::atan2(x, y)};
  if (isa<math::PowFOp>(op)) {
    std::optional<double> exponent = constantOf(y);
    if (exponent && *exponent >= 0 && *exponent <= 16 && *exponent == static_cast<int>(*exponent))
      return {powerOf(x, emit.word(static_cast<int>(*exponent)))};
    bool finite = exponent ? std::isfinite(*exponent) : bitEnumContainsAll(flags, Flags::nnan | Flags::ninf);
    return {functions::pow(x, y, {lowerBoundOf(x), finite, bitEnumContainsAll(flags, Flags::nnan)})};
  }
  if (isa<math::FPowIOp>(op))
    return {signedPowerOf(x, y)};
  if (isa<math::CopySignOp>(op))
    return {copySign(x, y)};
  if (isa<math::IsFiniteOp>(op))
    return {abs(x) < kInfinity};
  if (isa<math::RoundOp>(op)) {
    Term whole = floor(abs(x));
    return {copySign(select(abs(x) - whole >= 0.5, whole + 1, whole), x)};
  }
  if (isa<math::ClampFOp>(op)) {
    emit.flags = flags;
    return {clamp(x, in[1], y)};
  }
  return {};
}

Terms expandHalf(Formula &emit, Operation *op, Terms in, const Lowering &lowering) {
  Type half = emit.getF16Type();
  if (isa<arith::TruncFOp>(op)) {
    // A driver may round this conversion as it likes, or cancel it against the one back.
    if (lowering.choices.relaxed)
      return {};
    return {emit.instruction(spv::Op::OpFConvert, op->getResult(0).getType(), roundTo(in[0], half))};
  }
  if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::NegFOp, math::AbsFOp, arith::CmpFOp,
          arith::ExtFOp>(op))
    return {};
  return {computeIn(emit, op, in, half, emit.getF32Type(), Sign::Signed)};
}

Terms expand(Formula &emit, Operation *op, Lowering &lowering) {
  if (Terms results = workAroundMaths(emit, op, lowering); !results.empty())
    return results;
  if (!isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) ||
      isa<arith::ConstantOp, arith::SelectOp, arith::BitcastOp, arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return {};
  Terms in = emit.termsOf(op->getOperands());
  if (involves(op, emit.getF16Type()))
    return expandHalf(emit, op, in, lowering);
  if (involves(op, emit.getI1Type()))
    if (Terms results = expandBoolean(emit, op, in); !results.empty())
      return results;
  if (!in[0].isFloat())
    return expandInteger(emit, op, in, lowering.target);
  auto annotated = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags = annotated ? annotated.getFastMathFlagsAttr() : nullptr;
  return expandFloat(emit, op, in,
                     lowering.choices.relaxed ? Flags::fast
                     : flags                  ? flags.getValue()
                                              : Flags::none);
}

} // namespace

LogicalResult expandMaths(func::FuncOp kernel, Lowering &lowering) {
  expandAll(kernel, [&](Formula &emit, Operation *op) {
    HelperScope scope(emit);
    Terms results = expand(emit, op, lowering);
    if (!results.empty())
      scope.closeFor(op, valuesOf(results),
                     fittedHelperFor(op, "which no one instruction gets right for every operand"));
    return results;
  });
  return success();
}

} // namespace texel
