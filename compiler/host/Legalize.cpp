// texel-legalize-host: see Passes.td.
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/host/Scalars.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"

namespace texel {
namespace {

Value ceilingOfQuotient(Emitter &emit, Value a, Value b) {
  Value quotient = emit.divU(a, b);
  Value exact = emit.compare(arith::CmpIPredicate::eq, emit.remU(a, b), emit.like(a, 0));
  return emit.select(exact, quotient, emit.add(quotient, emit.like(a, 1)));
}

/// The host's MinF and MaxF pass over a NaN, and take either of two zeros.
Value extremum(Emitter &emit, Value a, Value b, bool greatest) {
  using enum arith::CmpFPredicate;
  auto test = [&](arith::CmpFPredicate predicate, Value left, Value right) -> Value {
    return arith::CmpFOp::create(emit, predicate, left, right);
  };
  Value one = emit.real(a.getType(), 1);
  Value negative = test(OLT, arith::DivFOp::create(emit, one, a), emit.zero(a.getType()));
  Value below = emit.select(test(OEQ, a, b), negative, test(OLT, a, b));
  Value chosen = greatest ? emit.select(below, b, a) : emit.select(below, a, b);
  return emit.select(test(OEQ, a, a), emit.select(test(OEQ, b, b), chosen, b), a);
}

/// Flipping the top bit orders unsigned numbers as signed ones.
void countSigned(Emitter &emit, scf::ForOp loop) {
  Value counter = loop.getInductionVar();
  unsigned width = elementTypeOf(counter.getType())->bits;
  Value top = emit.like(counter, APInt::getSignedMinValue(width).getSExtValue());
  loop.setLowerBound(emit.bitXor(loop.getLowerBound(), top));
  loop.setUpperBound(emit.bitXor(loop.getUpperBound(), top));
  loop.setUnsignedCmp(false);
  emit.setInsertionPointToStart(loop.getBody());
  Value original = emit.bitXor(counter, top);
  counter.replaceAllUsesExcept(original, original.getDefiningOp());
}

} // namespace

LogicalResult legalizeHost(ModuleOp module) {
  for (Operation *op : collect<Operation *>(hostOf(module))) {
    Emitter emit(op);
    if (isa<arith::MinimumFOp, arith::MaximumFOp>(op))
      replaceOp(op, extremum(emit, op->getOperand(0), op->getOperand(1), isa<arith::MaximumFOp>(op)));
    else if (hasHostSpelling(op))
      replaceOp(op, ceilingOfQuotient(emit, op->getOperand(0), op->getOperand(1)));
    else if (auto loop = dyn_cast<scf::ForOp>(op); loop && loop.getUnsignedCmp())
      countSigned(emit, loop);
  }
  return success();
}

} // namespace texel
