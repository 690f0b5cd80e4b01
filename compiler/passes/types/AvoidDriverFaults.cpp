// texel-avoid-driver-faults: computes in 32-bit words what drivers get wrong in native i8, i16 and i64.
//
// NVIDIA's driver does not wrap the negation of a narrow integer, takes a wrong narrow minimum or maximum
// with zero, and folds a float to a narrow integer with too many bits. It finds negations in differences and
// products, and minima in comparisons, so those go the same way. OpBitFieldSExtract stands between the
// widths, since it cannot narrow an operation again through that.
//
// In i64, it gives some divisions the quotient of another and converts some floats inexactly; and lavapipe
// wrongly compares a constant with a word that OpSConvert extended.
//
//   %d = arith.subi %a, %b : i8   ->   %w = arith.subi (arith.extsi %a), (arith.extsi %b) : i32
//                                      %d = arith.trunci (OpBitFieldSExtract %w, 0, 8) : i32 to i8
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/WordPair.h"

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

bool orders(Operation *op) {
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return test.getPredicate() != arith::CmpIPredicate::eq && test.getPredicate() != arith::CmpIPredicate::ne;
  return isa<arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp, arith::MaxUIOp>(op);
}

bool mayNegate(Operation *op) {
  auto mayInvert = [](Value value) { return isa_and_present<arith::XOrIOp>(value.getDefiningOp()); };
  return isa<arith::SubIOp, arith::MulIOp, arith::DivSIOp>(op) ||
         (isa<arith::AddIOp>(op) && llvm::any_of(op->getOperands(), mayInvert));
}

Terms narrowInWords(Formula &emit, Operation *op, Terms in) {
  Type to = getElementTypeOrSelf(op->getResult(0));
  auto narrowed = [&](Term word) { return convert(extractSigned(word, to.getIntOrFloatBitWidth()), to); };
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op) && isNarrow(to))
    return {narrowed(toWord(in[0]))};
  if (!(orders(op) || mayNegate(op)) || !isNarrow(in[0].scalar()))
    return {};
  for (Term &operand : in)
    operand = orders(op) ? extendedForOrder(operand) : toWord(operand);
  if (isa<arith::CmpIOp>(op))
    return emit.remake(op, in, op->getResultTypes());
  return {narrowed(emit.remake(op, in, in[0].type())[0])};
}

Terms wideInWords(Formula &emit, Operation *op, Terms in) {
  Type wide = emit.getI64Type();
  auto widened = [&](Term word) { return convert(word, wide, Sign::Unsigned); };
  auto joined = [&](WordPair words) { return Terms{widened(words.low) | (widened(words.high) << 32)}; };
  auto split = [](Term x) { return WordPair{toWord(x), toWord(x >> 32)}; };
  if (isa<arith::ExtSIOp>(op) && in[0].width() == 32)
    return {signExtend(widened(in[0]), 32)};
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return joined(fromFloat(in[0].width() == 16 ? toF32(in[0]) : in[0]));
  if (isa<arith::DivSIOp>(op))
    return joined(divideSigned(split(in[0]), split(in[1])));
  if (isa<arith::DivUIOp>(op))
    return joined(split(in[0]) / split(in[1]));
  if (isa<arith::RemUIOp>(op))
    return joined(split(in[0]) % split(in[1]));
  return {};
}

} // namespace

LogicalResult avoidDriverFaults(func::FuncOp kernel, Lowering &) {
  expandAll(kernel, [](Formula &emit, Operation *op) {
    Terms in = emit.termsOf(op->getOperands());
    return getElementTypeOrSelf(op->getResult(0)).isInteger(64) ? wideInWords(emit, op, in)
                                                                : narrowInWords(emit, op, in);
  });
  return success();
}

} // namespace texel
