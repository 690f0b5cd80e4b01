// Whole-image loops in one form: `linalg`, `affine` and `scf.forall` become `scf.parallel` over what is
// independent, with `scf.for` inside for the rest.
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Analysis/AffineAnalysis.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Transforms/DialectConversion.h"

namespace texel {
namespace {

void emitPayload(Emitter &emit, linalg::LinalgOp op, ValueRange counters) {
  auto indicesOf = [&](OpOperand &operand) {
    return *affine::expandAffineMap(emit, emit.getLoc(), op.getMatchingIndexingMap(&operand), counters);
  };
  IRMapping values;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    BlockArgument argument = op.getMatchingBlockArgument(operand);
    if (!isa<MemRefType>(operand->get().getType()))
      values.map(argument, operand->get());
    else if (!argument.use_empty())
      values.map(argument, memref::LoadOp::create(emit, operand->get(), indicesOf(*operand)).getResult());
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
  for (auto [result, output] : llvm::zip(op.getBlock()->back().getOperands(), op.getDpsInitsMutable()))
    memref::StoreOp::create(emit, values.lookupOrDefault(result), output.get(), indicesOf(output));
}

void lowerLinalg(linalg::LinalgOp op) {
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

  SmallVector<Value> bounds = llvm::map_to_vector(parallel, [&](unsigned loop) { return sizes[loop]; });
  if (bounds.empty())
    bounds.push_back(one);
  auto outer = scf::ParallelOp::create(emit, SmallVector<Value>(bounds.size(), zero), bounds,
                                       SmallVector<Value>(bounds.size(), one));
  SmallVector<Value> counters(sizes.size());
  for (auto [loop, counter] : llvm::zip(parallel, outer.getInductionVars()))
    counters[loop] = counter;
  emit.setInsertionPointToStart(outer.getBody());
  for (unsigned loop : sequential) {
    auto inner = scf::ForOp::create(emit, zero, sizes[loop], one);
    counters[loop] = inner.getInductionVar();
    emit.setInsertionPointToStart(inner.getBody());
  }
  emitPayload(emit, op, counters);
  op->erase();
}

LogicalResult lowerAffine(Operation *root) {
  auto isAffine = [](Operation *op) {
    return isa<affine::AffineDialect>(op->getDialect()) ? WalkResult::interrupt() : WalkResult::advance();
  };
  if (!root->walk(isAffine).wasInterrupted())
    return success();
  // All are judged before any is rewritten, as upstream's affine-parallelize does.
  for (affine::AffineForOp loop :
       llvm::filter_to_vector(collect<affine::AffineForOp>(root), [](affine::AffineForOp loop) {
         return loop.getNumResults() == 0 && affine::isLoopParallel(loop);
       }))
    (void)affine::affineParallelize(loop);

  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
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

LogicalResult lowerToParallelLoops(Operation *root) {
  for (linalg::LinalgOp op : collect<linalg::LinalgOp>(root))
    lowerLinalg(op);
  IRRewriter rewriter(root->getContext());
  for (scf::ForallOp op : collect<scf::ForallOp>(root))
    if (failed(scf::forallToParallelLoop(rewriter, op)))
      return op.emitError("scf.forall may not have tensor outputs; store to a memref");
  return lowerAffine(root);
}

} // namespace texel
