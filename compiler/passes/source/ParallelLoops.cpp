// Whole-image loops in one form: `linalg`, `affine` and `scf.forall` become `scf.parallel` over what is
// independent, with `scf.for` inside for the rest.
#include "compiler/frontend/Calls.h"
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
           llvm::count_if(op->getOperands(), [&](Value operand) { return rootOf(operand) == root; }) == 1;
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

bool sameIndices(const affine::MemRefAccess &a, const affine::MemRefAccess &b) {
  return a.indices == b.indices && a.opInst->getAttr("map") == b.opInst->getAttr("map");
}

/// Upstream's test of dependences takes two memref values for two memories, and indices for in range.
/// Returns whether views and edge rules leave that true of all that the loop writes.
bool hasPlainAccesses(affine::AffineForOp loop) {
  SmallVector<affine::MemRefAccess> accesses;
  loop.walk([&](Operation *op) {
    if (!isa<affine::AffineReadOpInterface, affine::AffineWriteOpInterface>(op))
      return;
    affine::MemRefAccess access(op);
    Value root = rootOf(access.memref);
    if (loop.isDefinedOutsideOfLoop(root) ||
        !isa_and_present<memref::AllocaOp, memref::AllocOp>(root.getDefiningOp()))
      accesses.push_back(access);
  });
  auto writes =
      llvm::filter_to_vector(accesses, [](const affine::MemRefAccess &access) { return access.isStore(); });
  // An inlined helper may have taken any value for a symbol.
  auto isAffineIndex = [&](Value index) {
    return loop.isDefinedOutsideOfLoop(index) || affine::isValidDim(index);
  };
  return llvm::all_of(accesses, [&](const affine::MemRefAccess &access) {
    auto writesElsewhere = [&](const affine::MemRefAccess &write) {
      return write.memref != access.memref || !sameIndices(write, access);
    };
    for (const affine::MemRefAccess &write : writes)
      if (rootOf(write.memref) == rootOf(access.memref))
        return loop.isDefinedOutsideOfLoop(access.memref) && write.memref == access.memref &&
               llvm::all_of(access.indices, isAffineIndex) &&
               (access.isStore() || edgeOf(cast<MemRefType>(access.memref.getType())) == Edge::Zero ||
                llvm::none_of(writes, writesElsewhere));
    return true;
  });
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
         return loop.getNumResults() == 0 && hasPlainAccesses(loop) && affine::isLoopParallel(loop);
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
