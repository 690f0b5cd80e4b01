// Native i8, i16 and i64 arithmetic, done in 32-bit words. Bit-field instructions keep a driver from folding
// the code back to what it was.
#include "compiler/passes/types/WordPair.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

bool isNarrow(Type scalar) { return scalar.isInteger(8) || scalar.isInteger(16); }

Term extractSigned(Term word, unsigned width) {
  Formula &emit = word.formula();
  return emit.instruction(spv::Op::OpBitFieldSExtract, word.type(), {word, emit.word(0), emit.word(width)});
}

/// Sign extension keeps the unsigned order too.
Term extendedForOrder(Term x) {
  return matchPattern(x.value(), m_Constant()) ? toWord(x)
                                               : extractSigned(toWord(x, Sign::Unsigned), x.width());
}

std::optional<Workaround> workaroundOfWide(Operation *op) {
  if (isa<arith::ExtSIOp>(op) && getElementTypeOrSelf(op->getOperand(0)).isInteger(32))
    return Workaround::WideExtension;
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return Workaround::WideFromFloat;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemUIOp>(op))
    return Workaround::WideDivision;
  // A shift by 32 only moves a word, and joins them here.
  APInt count;
  if (isa<arith::MulIOp>(op) ||
      (isa<arith::ShLIOp>(op) && !(matchPattern(op->getOperand(1), m_ConstantInt(&count)) && count == 32)))
    return Workaround::WideShift;
  return std::nullopt;
}

} // namespace

std::optional<Sign> orderOf(Operation *op) {
  using enum arith::CmpIPredicate;
  auto test = dyn_cast_if_present<arith::CmpIOp>(op);
  if (test && test.getPredicate() != eq && test.getPredicate() != ne)
    return llvm::is_contained({slt, sle, sgt, sge}, test.getPredicate()) ? Sign::Signed : Sign::Unsigned;
  if (isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op))
    return Sign::Signed;
  return isa_and_present<arith::MinUIOp, arith::MaxUIOp>(op) ? std::optional(Sign::Unsigned) : std::nullopt;
}

Terms narrowInWords(Formula &emit, Operation *op, Lowering &lowering) {
  Terms in = emit.termsOf(op->getOperands());
  Type to = getElementTypeOrSelf(op->getResult(0));
  auto narrowed = [&](Term word) { return convert(extractSigned(word, to.getIntOrFloatBitWidth()), to); };
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op) && isNarrow(to) &&
      worksAround(lowering, Workaround::NarrowFromFloat, op->getLoc()))
    return {narrowed(toWord(in[0]))};
  // The driver finds negations in sums and products, and minima in comparisons.
  bool mayNegate = isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp>(op);
  if (!(orderOf(op) || mayNegate) || !isNarrow(in[0].scalar()) ||
      !worksAround(lowering, Workaround::NarrowArithmetic, op->getLoc()))
    return {};
  for (Term &operand : in)
    operand = orderOf(op) ? extendedForOrder(operand) : toWord(operand);
  if (isa<arith::CmpIOp>(op))
    return emit.remake(op, in, op->getResultTypes());
  return {narrowed(emit.remake(op, in, in[0].type())[0])};
}

Terms wideInWords(Formula &emit, Operation *op, Lowering &lowering) {
  std::optional<Workaround> workaround = workaroundOfWide(op);
  if (!workaround || !worksAround(lowering, *workaround, op->getLoc()))
    return {};
  Terms in = emit.termsOf(op->getOperands());
  Type wide = emit.getI64Type();
  auto widened = [&](Term word) { return convert(word, wide, Sign::Unsigned); };
  auto joined = [&](WordPair words) { return Terms{widened(words.low) | (widened(words.high) << 32)}; };
  auto split = [](Term x) { return WordPair{toWord(x), toWord(x >> 32)}; };
  if (isa<arith::ExtSIOp>(op))
    return {signExtendByMasks(widened(in[0]), 32)};
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return joined(fromFloat(in[0].width() == 16 ? toF32(in[0]) : in[0]));
  if (isa<arith::ShLIOp>(op))
    return joined(split(in[0]) << toWord(in[1]));
  if (isa<arith::MulIOp>(op))
    return joined(split(in[0]) * split(in[1]));
  if (isa<arith::DivSIOp>(op))
    return joined(divideSigned(split(in[0]), split(in[1])));
  return joined(isa<arith::DivUIOp>(op) ? split(in[0]) / split(in[1]) : split(in[0]) % split(in[1]));
}

} // namespace texel
