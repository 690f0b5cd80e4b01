// Whole-image loops in one form: `linalg`, `affine` and `scf.forall` become `scf.parallel` over what is
// independent, with `scf.for` inside for the rest.
#include "compiler/frontend/Calls.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/contractions/LoopOrder.h"
#include "compiler/passes/source/Independence.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Analysis/AffineAnalysis.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Transforms/DialectConversion.h"

namespace texel {
namespace {

SmallVector<Value> indicesOf(Emitter &emit, linalg::LinalgOp op, OpOperand &operand, ValueRange counters) {
  return *affine::expandAffineMap(emit, emit.getLoc(), op.getMatchingIndexingMap(&operand), counters);
}

/// Whether the outputs can stay in registers during the reduction loops: nothing else sees them, their
/// indices stay put, and storing them would not have rounded.
bool keepsOutputsInRegisters(linalg::LinalgOp op, ArrayRef<unsigned> reductions) {
  return llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
    Value root = rootOf(output.get());
    auto argument = dyn_cast<BlockArgument>(root);
    auto type = cast<MemRefType>(root.getType());
    if (argument ? !isa<func::FuncOp>(argument.getOwner()->getParentOp())
                 : !isa<memref::AllocOp, memref::AllocaOp>(root.getDefiningOp()))
      return false;
    std::optional<Format> format =
        (argument && imageOf(argument) ? imageOf(argument) : viewOf(type)).getFormat();
    AffineMap map = op.getMatchingIndexingMap(&output);
    return (!format || format == losslessFormat(*elementTypeOf(type.getElementType()))) &&
           llvm::none_of(reductions, [&](unsigned loop) { return map.isFunctionOfDim(loop); }) &&
           !isSeenElsewhere(op, output);
  });
}

SmallVector<Value> loadOutputs(Emitter &emit, linalg::LinalgOp op, ValueRange counters) {
  return llvm::map_to_vector(op.getDpsInitsMutable(), [&](OpOperand &output) -> Value {
    return memref::LoadOp::create(emit, output.get(), indicesOf(emit, op, output, counters));
  });
}

void storeOutputs(Emitter &emit, linalg::LinalgOp op, ValueRange counters, ValueRange values) {
  for (auto [value, output] : llvm::zip(values, op.getDpsInitsMutable()))
    memref::StoreOp::create(emit, value, output.get(), indicesOf(emit, op, output, counters));
}

/// The outputs' next values, from those so far; with none given, it loads those that the body reads.
SmallVector<Value> emitPayload(Emitter &emit, linalg::LinalgOp op, ValueRange counters, ValueRange outputs) {
  IRMapping values;
  values.map(op.getRegionOutputArgs(), outputs);
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    BlockArgument argument = op.getMatchingBlockArgument(operand);
    if (!isa<MemRefType>(operand->get().getType()))
      values.map(argument, operand->get());
    else if (!argument.use_empty() && !values.contains(argument))
      values.map(
          argument,
          memref::LoadOp::create(emit, operand->get(), indicesOf(emit, op, *operand, counters)).getResult());
  }
  op->walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() == op)
      replaceOp(index, counters[index.getDim()]);
  });
  for (Operation &inner : op.getBlock()->without_terminator())
    emit.clone(inner, values)->walk([&](Operation *copy) {
      if (isa<UnknownLoc>(copy->getLoc()))
        copy->setLoc(op.getLoc());
    });
  return llvm::map_to_vector(op.getBlock()->back().getOperands(),
                             [&](Value result) { return values.lookupOrDefault(result); });
}

void lowerLinalg(linalg::LinalgOp op, Spread spread) {
  Emitter emit(op);
  SmallVector<Value> sizes =
      llvm::map_to_vector(op.createLoopRanges(emit, op.getLoc()), [&](const Range &range) {
        return getValueOrCreateConstantIndexOp(emit, op.getLoc(), range.size);
      });
  Value zero = emit.integer(emit.getIndexType(), 0);
  Value one = emit.integer(emit.getIndexType(), 1);
  SmallVector<unsigned> parallel;
  SmallVector<unsigned> sequential;
  op.getParallelDims(parallel);
  op.getReductionDims(sequential);
  if (spread == Spread::OverGrid && !parallel.empty() && !hasIndependentTurns(op)) {
    op.emitWarning(
        "the turns of this operation's parallel loops may touch the same element, so it runs in order, in "
        "one invocation; give it an output of its own");
    sequential.insert(sequential.begin(), parallel.begin(), parallel.end());
    parallel.clear();
  }

  if (spread == Spread::OverGrid)
    orderForTiles(op, parallel);
  SmallVector<Value> bounds = llvm::map_to_vector(parallel, [&](unsigned loop) { return sizes[loop]; });
  if (bounds.empty())
    bounds.push_back(one);
  auto outer = scf::ParallelOp::create(emit, SmallVector<Value>(bounds.size(), zero), bounds,
                                       SmallVector<Value>(bounds.size(), one));
  SmallVector<Value> counters(sizes.size(), zero);
  for (auto [loop, counter] : llvm::zip(parallel, outer.getInductionVars()))
    counters[loop] = counter;
  emit.setInsertionPointToStart(outer.getBody());
  bool inRegisters = !sequential.empty() && keepsOutputsInRegisters(op, sequential);
  auto step = [&](OpBuilder &builder, Location location, ValueRange inner, ValueRange sums) {
    Emitter body(location, builder);
    SmallVector<Value> all = counters;
    for (auto [loop, counter] : llvm::zip(sequential, inner))
      all[loop] = counter;
    scf::ValueVector next = emitPayload(body, op, all, sums);
    if (!inRegisters)
      storeOutputs(body, op, all, std::exchange(next, {}));
    return next;
  };
  SmallVector<Value> lengths = llvm::map_to_vector(sequential, [&](unsigned loop) { return sizes[loop]; });
  scf::LoopNest nest =
      scf::buildLoopNest(emit, emit.getLoc(), SmallVector<Value>(lengths.size(), zero), lengths,
                         SmallVector<Value>(lengths.size(), one),
                         inRegisters ? loadOutputs(emit, op, counters) : SmallVector<Value>(), step);
  storeOutputs(emit, op, counters, nest.results);
  op->erase();
}

/// Makes a nest's independent loops parallel. Where that holds only while no index wraps, the host tests for
/// it.
void parallelizeNest(affine::AffineForOp nest) {
  // All are judged before any is rewritten, as upstream's affine-parallelize does.
  SmallVector<affine::AffineForOp> independent;
  Proviso all;
  for (affine::AffineForOp loop : collect<affine::AffineForOp>(nest))
    if (std::optional<Proviso> proviso = proveIndependent(loop, nest)) {
      independent.push_back(loop);
      all.values.insert_range(proviso->values);
      all.limit = std::min(all.limit, proviso->limit);
    }
  if (!all.values.empty()) {
    Emitter emit(nest);
    Value safe;
    for (Value value : all.values) {
      safe = emit.both(safe, emit.compare(arith::CmpIPredicate::sle, value, emit.like(value, all.limit)));
      safe = emit.both(safe, emit.compare(arith::CmpIPredicate::sge, value, emit.like(value, -all.limit)));
    }
    auto versions = scf::IfOp::create(emit, nest.getResultTypes(), safe, true, true);
    versions->setAttr(attr::kVersions, emit.getUnitAttr());
    nest->replaceAllUsesWith(versions);
    emit.setInsertionPointToEnd(versions.elseBlock());
    scf::YieldOp::create(emit, emit.clone(*nest)->getResults());
    emit.setInsertionPointToEnd(versions.thenBlock());
    nest->moveBefore(scf::YieldOp::create(emit, nest.getResults()));
  }
  for (affine::AffineForOp loop : independent)
    (void)affine::affineParallelize(loop);
}

LogicalResult lowerAffine(Operation *root, Spread spread) {
  auto isAffine = [](Operation *op) {
    return isa<affine::AffineDialect>(op->getDialect()) ? WalkResult::interrupt() : WalkResult::advance();
  };
  if (!root->walk(isAffine).wasInterrupted())
    return success();
  auto startsNest = [](affine::AffineForOp loop) { return !loop->getParentOfType<affine::AffineForOp>(); };
  if (spread == Spread::OverGrid)
    llvm::for_each(llvm::filter_to_vector(collect<affine::AffineForOp>(root), startsNest), parallelizeNest);
  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  ConversionTarget target(*root->getContext());
  target.addIllegalDialect<affine::AffineDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  std::optional<Location> refused;
  {
    ScopedDiagnosticHandler quiet(root->getContext(),
                                  [&](mlir::Diagnostic &diagnostic) { refused = diagnostic.getLocation(); });
    if (succeeded(applyPartialConversion(root, target, std::move(patterns))))
      return success();
  }
  return emitError(refused.value_or(root->getLoc()),
                   "this affine operation has no form in scf and arith; divide only by positive constants");
}

} // namespace

LogicalResult lowerToParallelLoops(Operation *root, Spread spread) {
  for (linalg::LinalgOp op : collect<linalg::LinalgOp>(root))
    lowerLinalg(op, spread);
  IRRewriter rewriter(root->getContext());
  for (scf::ForallOp op : collect<scf::ForallOp>(root))
    if (failed(scf::forallToParallelLoop(rewriter, op)))
      return op.emitError("scf.forall may not have tensor outputs; store to a memref");
  return lowerAffine(root, spread);
}

} // namespace texel
