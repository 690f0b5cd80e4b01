#include "compiler/driver/HostRewrites.h"

#include "compiler/frontend/Calls.h"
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

/// One of the memrefs that control flow may hand on as this one; null if it is an argument or an allocation.
Value oneSourceOf(Value memref) {
  auto result = dyn_cast<OpResult>(memref);
  Operation *op = result ? result.getOwner() : memref.getParentBlock()->getParentOp();
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return (result ? loop.getTiedLoopInit(result) : loop.getTiedLoopInit(cast<BlockArgument>(memref)))->get();
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return branch.thenYield().getOperand(result.getResultNumber());
  auto choice = dyn_cast<arith::SelectOp>(op);
  return choice ? choice.getTrueValue() : Value();
}

/// Nothing for a buffer. All the images that one value stands for have one format.
std::optional<Format> storedFormatOf(Value memref) {
  memref = rootOf(memref);
  while (Value source = oneSourceOf(memref))
    memref = rootOf(source);
  auto type = cast<MemRefType>(memref.getType());
  if (!isImage(type))
    return std::nullopt;
  auto argument = dyn_cast<BlockArgument>(memref);
  bool isPassedIn = argument && isa<func::FuncOp>(argument.getOwner()->getParentOp());
  std::optional<Format> format = (isPassedIn ? imageOf(argument) : viewOf(type)).getFormat();
  return format ? format : losslessFormat(*elementTypeOf(type.getElementType()));
}

/// The host's Copy moves bytes, so a change of format takes a pass.
void copyInParallel(Emitter &emit, memref::CopyOp copy) {
  SmallVector<Value> sizes;
  for (int64_t dimension = 0; dimension < cast<MemRefType>(copy.getTarget().getType()).getRank(); ++dimension)
    sizes.push_back(memref::DimOp::create(emit, copy.getTarget(), dimension));
  SmallVector<Value> zeros(sizes.size(), emit.integer(emit.getIndexType(), 0));
  SmallVector<Value> ones(sizes.size(), emit.integer(emit.getIndexType(), 1));
  auto loop = scf::ParallelOp::create(emit, zeros, sizes, ones);
  emit.setInsertionPointToStart(loop.getBody());
  Value element = memref::LoadOp::create(emit, copy.getSource(), loop.getInductionVars());
  memref::StoreOp::create(emit, element, copy.getTarget(), loop.getInductionVars());
  copy.erase();
}

} // namespace

Operation *rewriteForHost(Operation *op) {
  Block *block = op->getBlock();
  Operation *before = op->getPrevNode();
  Emitter emit(op);
  if (isa<arith::CeilDivUIOp>(op) || op->getName().getStringRef() == "index.ceildivu")
    replaceOp(op, ceilingOfQuotient(emit, op->getOperand(0), op->getOperand(1)));
  else if (isa<arith::MinimumFOp, arith::MaximumFOp>(op))
    replaceOp(op, extremum(emit, op->getOperand(0), op->getOperand(1), isa<arith::MaximumFOp>(op)));
  else if (auto loop = dyn_cast<scf::ForOp>(op); loop && loop.getUnsignedCmp())
    countSigned(emit, loop);
  else if (auto copy = dyn_cast<memref::CopyOp>(op);
           copy && storedFormatOf(copy.getSource()) != storedFormatOf(copy.getTarget()))
    copyInParallel(emit, copy);
  return before ? before->getNextNode() : &block->front();
}

} // namespace texel
