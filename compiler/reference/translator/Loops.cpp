// affine, and linalg's structured operations straight from their indexing maps and bodies.
#include "compiler/reference/translator/Translator.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace texel::reference {
namespace {

/// Whether each iteration has elements of its own to write. This only names the invocations of a trace.
bool spreadsStores(affine::AffineForOp loop) {
  auto check = [&](affine::AffineWriteOpInterface store) {
    return llvm::is_contained(store.getMapOperands(), loop.getInductionVar()) ? WalkResult::advance()
                                                                              : WalkResult::interrupt();
  };
  return loop.getNumResults() == 0 && !loop.walk(check).wasInterrupted();
}

/// The loop that is all of `loop`'s body.
affine::AffineForOp onlyLoopIn(affine::AffineForOp loop) {
  auto body = loop.getBody()->without_terminator();
  return llvm::hasSingleElement(body) ? dyn_cast<affine::AffineForOp>(*body.begin()) : nullptr;
}

/// The first operand, and its dimension, that an iterator indexes alone.
std::pair<Value, unsigned> extentSource(linalg::LinalgOp op, unsigned iterator) {
  for (OpOperand &operand : op->getOpOperands())
    for (auto [position, index] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (index == getAffineDimExpr(iterator, op.getContext()))
        return {operand.get(), position};
  return {};
}

} // namespace

Register Translator::evaluate(AffineExpr expression, unsigned dimensions, ArrayRef<Register> operands) {
  if (auto number = dyn_cast<AffineConstantExpr>(expression))
    return indexConstant(number.getValue());
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return operands[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return operands[dimensions + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Register a = evaluate(binary.getLHS(), dimensions, operands);
  Register b = evaluate(binary.getRHS(), dimensions, operands);
  switch (expression.getKind()) {
  case AffineExprKind::Add:
    return lanes("addi", kIndex, {a, b});
  case AffineExprKind::Mul:
    return lanes("muli", kIndex, {a, b});
  case AffineExprKind::CeilDiv:
    return lanes("ceildivsi", kIndex, {a, b});
  case AffineExprKind::FloorDiv:
    return lanes("floordivsi", kIndex, {a, b});
  default:
    return lanes("modulo", kIndex, {a, b});
  }
}

Registers Translator::evaluate(AffineMap map, ArrayRef<Register> operands) {
  return llvm::map_to_vector(map.getResults(),
                             [&](AffineExpr result) { return evaluate(result, map.getNumDims(), operands); });
}

Register Translator::extreme(StringRef function, AffineMap map, ValueRange operands) {
  Registers values = evaluate(map, all(operands));
  for (Register value : llvm::drop_begin(values))
    values[0] = lanes(function, kIndex, {values[0], value});
  return values[0];
}

bool Translator::translateAffine() {
  if (op_->getName().getDialectNamespace() != "affine")
    return false;
  Registers in = all(op_->getOperands());
  Registers results;
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op_)) {
    results = evaluate(apply.getMap(), in);
  } else if (isa<affine::AffineMinOp, affine::AffineMaxOp>(op_)) {
    results = {extreme(isa<affine::AffineMinOp>(op_) ? "minsi" : "maxsi",
                       op_->getAttrOfType<AffineMapAttr>("map").getValue(), op_->getOperands())};
  } else if (auto read = dyn_cast<affine::AffineReadOpInterface>(op_)) {
    results = {load(in[0], evaluate(read.getAffineMap(), all(read.getMapOperands())))};
  } else if (auto write = dyn_cast<affine::AffineWriteOpInterface>(op_)) {
    store(in[1], evaluate(write.getAffineMap(), all(write.getMapOperands())),
          write.getValueToStore().getType(), in[0]);
  } else if (auto counted = dyn_cast<affine::AffineForOp>(op_)) {
    size_t pointLoops = 0;
    if (op_ == pointLoop_ && spreadsStores(counted)) {
      affine::AffineForOp inner = onlyLoopIn(counted);
      pointLoop_ = inner && spreadsStores(inner) ? inner.getOperation() : nullptr;
      for (Operation *outer = op_; !pointLoop_ && isa<affine::AffineForOp>(outer);
           outer = outer->getParentOp())
        ++pointLoops;
    } else if (op_ == pointLoop_) {
      pointLoop_ = nullptr;
      beginPoint(0);
    }
    Range range = {extreme("maxsi", counted.getLowerBoundMap(), counted.getLowerBoundOperands()),
                   extreme("minsi", counted.getUpperBoundMap(), counted.getUpperBoundOperands()),
                   indexConstant(counted.getStepAsInt())};
    results = loop(range, {kIndex, kIndex}, all(counted.getInits()),
                   [&](ArrayRef<Register> counter, ArrayRef<Register> carried) {
                     if (pointLoops != 0)
                       beginPoint(pointLoops);
                     return inlineRegion(
                         counted.getRegion(),
                         llvm::to_vector_of<Register>(llvm::concat<const Register>(counter, carried)));
                   });
  } else if (auto parallel = dyn_cast<affine::AffineParallelOp>(op_)) {
    SmallVector<Range> ranges;
    for (auto [i, step] : llvm::enumerate(parallel.getSteps()))
      ranges.push_back({extreme("maxsi", parallel.getLowerBoundMap(i), parallel.getLowerBoundsOperands()),
                        extreme("minsi", parallel.getUpperBoundMap(i), parallel.getUpperBoundsOperands()),
                        indexConstant(step)});
    auto kindOf = [&](size_t i) {
      return static_cast<arith::AtomicRMWKind>(cast<IntegerAttr>(parallel.getReductions()[i]).getInt());
    };
    Registers identities;
    OpBuilder builder(op_->getContext());
    for (auto [i, type] : llvm::enumerate(op_->getResultTypes()))
      identities.push_back(
          constant(arith::getIdentityValueAttr(kindOf(i), type.isIndex() ? builder.getI32Type() : type,
                                               builder, op_->getLoc()),
                   type));
    results = loopNest(ranges, ranges.size(), identities,
                       [&](ArrayRef<Register> counters, ArrayRef<Register> totals) {
                         Registers parts = inlineRegion(parallel.getRegion(), counters);
                         for (auto [i, type] : llvm::enumerate(op_->getResultTypes()))
                           parts[i] = lanes(combinerOf(arith::stringifyEnum(kindOf(i)), false),
                                            elementOf(type), {totals[i], parts[i]});
                         return parts;
                       });
  } else if (auto choice = dyn_cast<affine::AffineIfOp>(op_)) {
    IntegerSet set = choice.getIntegerSet();
    Register holds = indexConstant(1);
    for (auto [constraint, isEquality] : llvm::zip(set.getConstraints(), set.getEqFlags())) {
      Register one = compare(isEquality ? arith::CmpIPredicate::eq : arith::CmpIPredicate::sge, kIndex,
                             evaluate(constraint, set.getNumDims(), in), indexConstant(0));
      holds = lanes("andi", kBool, {holds, one});
    }
    results = branch(
        holds, op_->getResultTypes(), [&] { return inlineRegion(choice.getThenRegion(), {}); },
        [&] { return inlineRegion(choice.getElseRegion(), {}); });
  } else if (auto split = dyn_cast<affine::AffineDelinearizeIndexOp>(op_)) {
    results.assign(op_->getNumResults(), in[0]);
    SmallVector<OpFoldResult> basis = split.getPaddedBasis();
    for (size_t i = results.size(); i-- > 1;) {
      results[i] = lanes("modulo", kIndex, {results[0], ofMixed(basis[i])});
      results[0] = lanes("floordivsi", kIndex, {results[0], ofMixed(basis[i])});
    }
  } else if (auto merge = dyn_cast<affine::AffineLinearizeIndexOp>(op_)) {
    results = {merge.getMultiIndex().empty() ? indexConstant(0) : in[0]};
    SmallVector<OpFoldResult> basis = merge.getPaddedBasis();
    for (size_t i = 1; i < merge.getMultiIndex().size(); ++i)
      results[0] = lanes("addi", kIndex, {lanes("muli", kIndex, {results[0], ofMixed(basis[i])}), in[i]});
  } else if (!isa<affine::AffinePrefetchOp>(op_)) {
    return false;
  }
  bind(op_->getResults(), results);
  return true;
}

bool Translator::translateLinalg() {
  if (op_->getName().getStringRef() == "linalg.index") {
    bindResult(iterators_[op_->getAttrOfType<IntegerAttr>("dim").getInt()]);
    return true;
  }
  auto op = dyn_cast<linalg::LinalgOp>(op_);
  if (!op)
    return translateRelayout();

  // Parallel loops go outside; reductions keep their order within them.
  SmallVector<unsigned> order;
  op.getParallelDims(order);
  size_t parallel = order.size();
  op.getReductionDims(order);
  SmallVector<Range> ranges;
  for (unsigned iterator : order) {
    auto [operand, position] = extentSource(op, iterator);
    if (!operand)
      unsupported();
    ranges.push_back({indexConstant(0), dimension(of(operand), position), indexConstant(1)});
  }

  loopNest(ranges, parallel, {}, [&](ArrayRef<Register> counters, ArrayRef<Register>) {
    llvm::SaveAndRestore outer(iterators_, Registers(order.size()));
    for (auto [iterator, counter] : llvm::zip(order, counters))
      iterators_[iterator] = counter;
    auto indicesOf = [&](OpOperand &operand) {
      return evaluate(op.getMatchingIndexingMap(&operand), iterators_);
    };
    Block &body = *op.getBlock();
    for (auto [operand, argument] : llvm::zip(op->getOpOperands(), body.getArguments())) {
      Register whole = outputOf(operand);
      if (!argument.use_empty())
        bind(argument, isView_[whole] ? load(whole, indicesOf(operand)) : whole);
    }
    translateBlock(body);
    for (auto [output, value] : llvm::zip(op.getDpsInitsMutable(), body.getTerminator()->getOperands()))
      store(outputOf(output), indicesOf(output), value.getType(), of(value));
    return Registers{};
  });
  return true;
}

} // namespace texel::reference
