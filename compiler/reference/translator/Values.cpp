// arith, math, index, vector, and the pixel maths by their documented formulas.
#include "compiler/dialect/Maths.h"
#include "compiler/reference/translator/Translator.h"

#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "llvm/ADT/StringSwitch.h"

namespace texel::reference {
namespace {

using Sources = SmallVector<std::pair<Register, int64_t>>;

uint64_t bitsOf(Attribute number, ElementType type) {
  auto integer = dyn_cast<IntegerAttr>(number);
  APInt bits = integer ? integer.getValue() : cast<FloatAttr>(number).getValue().bitcastToAPInt();
  return lowBits(bits.getZExtValue(), type.bits);
}

/// What `arith` calls an operation of `index`.
std::string arithName(StringRef name) {
  return name == "casts" ? "index_cast" : name == "castu" ? "index_castui" : cat(name, "i");
}

} // namespace

Register Translator::constant(Attribute value, Type type) {
  auto elements = dyn_cast_if_present<DenseElementsAttr>(value);
  if (!elements && !isa_and_present<IntegerAttr, FloatAttr>(value))
    unsupported();
  ElementType element = elementOf(type);
  if (isWide(type))
    return pack(
        llvm::map_to_vector(elements.getValues<Attribute>(),
                            [&](Attribute lane) { return Lane{constant({{bitsOf(lane, element)}})}; }),
        type);
  Datum datum;
  for (unsigned lane = 0; lane < element.lanes; ++lane)
    datum.lanes[lane] = bitsOf(elements ? elements.getValues<Attribute>()[lane] : value, element);
  return constant(datum);
}

StringRef Translator::combinerOf(StringRef kind, bool isFloat) {
  return llvm::StringSwitch<StringRef>(kind)
      .Case("add", isFloat ? "addf" : "addi")
      .Case("mul", isFloat ? "mulf" : "muli")
      .Case("and", "andi")
      .Case("or", "ori")
      .Case("xor", "xori")
      .Case("mins", "minsi")
      .Case("minu", "minui")
      .Case("maxs", "maxsi")
      .Case("maxu", "maxui")
      .Default(kind);
}

void Translator::translateLanewise(StringRef function) {
  if (op_->getNumResults() != 1 || op_->getNumOperands() == 0)
    unsupported();
  LaneRule rule = {elementOf(op_->getOperand(0).getType()), elementOf(op_->getResult(0).getType())};
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op_))
    rule.mode =
        (flags.hasNoSignedWrap() ? kNoSignedWrap : 0) | (flags.hasNoUnsignedWrap() ? kNoUnsignedWrap : 0);
  else if (op_->hasAttr("isExact"))
    rule.mode = kExact;
  else if (auto predicate = op_->getAttrOfType<IntegerAttr>("predicate"))
    rule.mode = predicate.getInt();
  else if (auto indices = dyn_cast<index::CmpOp>(op_))
    rule.mode = static_cast<uint8_t>(*arith::symbolizeCmpIPredicate(index::stringifyEnum(indices.getPred())));
  else if (auto narrow = dyn_cast<arith::TruncFOp>(op_))
    rule.mode = static_cast<uint8_t>(narrow.getRoundingmode().value_or(arith::RoundingMode::to_nearest_even));
  else if (isa<math::FPowIOp>(op_))
    rule.mode = elementOf(op_->getOperand(1).getType()).bits;
  else if (auto fast = op_->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
           fast && isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, math::FmaOp>(op_))
    rule.mode = bitEnumContainsAll(fast.getValue(), arith::FastMathFlags::reassoc) ? kReassociate : 0;

  uint8_t promises = 0;
  if (auto fast = op_->getAttrOfType<arith::FastMathFlagsAttr>("fastmath"))
    promises = (bitEnumContainsAll(fast.getValue(), arith::FastMathFlags::nnan) ? kNoNans : 0) |
               (bitEnumContainsAll(fast.getValue(), arith::FastMathFlags::ninf) ? kNoInfinities : 0);
  auto promised = [&](Register value, ElementType type) {
    return promises != 0 && type.isFloat() ? lanes("promise", {type, type, promises}, value) : value;
  };
  Registers operands;
  for (Value operand : op_->getOperands())
    operands.push_back(promised(of(operand), elementOf(operand.getType())));
  bindResult(promised(lanes(function, rule, operands), rule.to));
}

bool Translator::translateArithmetic() {
  StringRef dialect = op_->getName().getDialectNamespace();
  StringRef name = op_->getName().stripDialect();
  if (dialect != "arith" && dialect != "math" && dialect != "index" && !isa<ub::PoisonOp>(op_))
    return false;
  Type resultType = op_->getResult(0).getType();
  Registers in = all(op_->getOperands());
  if (isa<MemRefType, TensorType>(resultType)) {
    if (auto table = dyn_cast<arith::ConstantOp>(op_))
      bindResult(fixedMemory(table, Storage::Constant, op_, table.getValue()));
    else if (isa<arith::SelectOp>(op_))
      bindResult(
          branch(in[0], resultType, [&] { return Registers{in[1]}; }, [&] { return Registers{in[2]}; })[0]);
    else
      unsupported();
    return true;
  }

  ElementType type = elementOf(resultType);
  if (isa<ub::PoisonOp>(op_)) {
    bindResult(pack(LaneList(lanesOf(resultType), poisonLane(Fault::Declared)), resultType));
  } else if (isa<index::SizeOfOp>(op_)) {
    bindResult(indexConstant(kIndex.bits));
  } else if (op_->hasTrait<OpTrait::ConstantLike>()) {
    bindResult(constant(op_->getAttr("value"), resultType));
  } else if (isa<arith::SelectOp>(op_)) {
    Register condition = isa<VectorType>(op_->getOperand(0).getType()) ? in[0] : spread(in[0], type.lanes);
    bindResult(
        compute({.opcode = Opcode::Select, .rule = {type, type}, .a = condition, .b = in[1], .c = in[2]}));
  } else if (isa<arith::AddUIExtendedOp>(op_)) {
    bind(op_->getResults(), {lanes("addi", type, in), lanes("carry", type, in)});
  } else if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op_)) {
    bind(op_->getResults(),
         {lanes("muli", type, in),
          lanes(isa<arith::MulSIExtendedOp>(op_) ? "mulsi_high" : "mului_high", type, in)});
  } else if (isa<math::SincosOp>(op_)) {
    bind(op_->getResults(), {lanes("sin", type, in), lanes("cos", type, in)});
  } else if (isa<math::ClampFOp>(op_)) {
    bindResult(lanes("minnumf", type, {lanes("maxnumf", type, {in[0], in[1]}), in[2]}));
  } else if (dialect == "index") {
    translateLanewise(arithName(name));
  } else {
    translateLanewise(name);
  }
  return true;
}

Register Translator::permute(ArrayRef<std::pair<Register, int64_t>> sources) {
  Instruction permute = {Opcode::Permute};
  for (auto [vector, lane] : sources)
    permute.list.insert(permute.list.end(), {vector, static_cast<uint32_t>(lane)});
  return compute(permute);
}

Register Translator::spread(Register scalar, int64_t count) {
  return count == 1 ? scalar : permute(Sources(count, {scalar, 0}));
}

Register Translator::reduce(StringRef function, ElementType type, Register vector, Register first) {
  ElementType scalar = {type.kind, type.bits};
  for (int64_t lane = 0; lane < type.lanes; ++lane) {
    Register next = permute({{vector, lane}});
    first = first == kNone ? next : lanes(function, scalar, {first, next});
  }
  return first;
}

bool Translator::translateMaths() {
  std::optional<PixelMaths> maths = pixelMathsOf(op_);
  if (!maths)
    return false;
  Type widest =
      *llvm::max_element(op_->getOperandTypes(), [](Type a, Type b) { return lanesOf(a) < lanesOf(b); });
  ElementType type = elementOf(widest);
  Registers in;
  for (Value operand : op_->getOperands())
    in.push_back(operand.getType() == widest ? of(operand) : spread(of(operand), type.lanes));

  auto number = [&](double value) {
    Datum datum;
    datum.lanes.fill(fromNumber(type, value));
    return constant(datum);
  };
  auto apply = [&](StringRef function, Register a, Register b) { return lanes(function, type, {a, b}); };
  auto clamp = [&](Register x, Register low, Register high) {
    return apply("minnumf", apply("maxnumf", x, low), high);
  };
  auto dot = [&](Register x, Register y) { return reduce("addf", type, apply("mulf", x, y)); };
  auto length = [&](Register x) { return lanes("sqrt", ElementType{type.kind, type.bits}, dot(x, x)); };

  switch (*maths) {
  case PixelMaths::Mix:
    bindResult(
        apply("addf", apply("mulf", in[0], apply("subf", number(1), in[2])), apply("mulf", in[1], in[2])));
    break;
  case PixelMaths::Clamp:
    bindResult(clamp(in[0], in[1], in[2]));
    break;
  case PixelMaths::Step:
    bindResult(apply("step", in[0], in[1]));
    break;
  case PixelMaths::Smoothstep: {
    Register t =
        clamp(apply("divf", apply("subf", in[2], in[0]), apply("subf", in[1], in[0])), number(0), number(1));
    bindResult(apply("mulf", apply("mulf", t, t), apply("subf", number(3), apply("mulf", number(2), t))));
    break;
  }
  case PixelMaths::Fract:
    bindResult(apply("subf", in[0], lanes("floor", type, in[0])));
    break;
  case PixelMaths::Dot:
    bindResult(dot(in[0], in[1]));
    break;
  case PixelMaths::Cross: {
    auto rotated = [&](Register x, int64_t by) {
      return permute({{x, by}, {x, (by + 1) % 3}, {x, (by + 2) % 3}});
    };
    bindResult(apply("subf", apply("mulf", rotated(in[0], 1), rotated(in[1], 2)),
                     apply("mulf", rotated(in[0], 2), rotated(in[1], 1))));
    break;
  }
  case PixelMaths::Length:
    bindResult(length(in[0]));
    break;
  case PixelMaths::Normalize:
    bindResult(apply("divf", in[0], spread(length(in[0]), type.lanes)));
    break;
  }
  return true;
}

} // namespace texel::reference
