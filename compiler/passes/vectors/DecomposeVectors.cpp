// texel-decompose-vectors: see Passes.td.
//
// Upstream's patterns do most of this, with folding off. Its contraction is not used: that only adds, only in
// one type, and fuses or reorders according to the strategy. Its masked gather forgets the gather's own mask.
#include "compiler/dialect/Graphics.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/vectors/Matrices.h"
#include "compiler/passes/vectors/Passes.h"

#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace texel {
namespace {

bool hasSign(Type type) { return withoutSign(type) != type; }

/// Each operation says itself how it takes a sign.
void dropSigns(func::FuncOp kernel) {
  kernel.walk([](Block *block) {
    for (BlockArgument argument : block->getArguments())
      argument.setType(withoutSign(argument.getType()));
  });
  for (Operation *op : collect<Operation *>(kernel)) {
    for (Value result : op->getResults())
      result.setType(withoutSign(result.getType()));
    auto constant = dyn_cast<arith::ConstantOp>(op);
    if (isa<UnrealizedConversionCastOp>(op))
      replaceOp(op, op->getOperand(0));
    else if (constant && isa<VectorType>(constant.getType()))
      constant.setValueAttr(
          cast<DenseElementsAttr>(constant.getValue()).bitcast(getElementTypeOrSelf(constant.getType())));
  }
}

Value combined(Emitter &emit, vector::CombiningKind kind, Value total, Value value, Value mask,
               arith::FastMathFlagsAttr flags = nullptr) {
  Value next = vector::makeArithReduction(emit, emit.getLoc(), kind, total, value, flags);
  return mask ? emit.select(mask, next, total) : next;
}

/// One product of vectors of the result's shape for each step of the reduction loops.
Value contract(Emitter &emit, vector::ContractionOp op, Value mask) {
  Type scalar = getElementTypeOrSelf(op.getAcc());
  bool isFloat = isa<FloatType>(scalar);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Position bounds;
  op.getIterationBounds(bounds);
  Position steps = bounds;
  for (unsigned i = 0; i < maps[2].getNumResults(); ++i)
    steps[maps[2].getDimPosition(i)] = 1;

  auto widened = [&](Value factor) -> Value {
    Type type = cast<VectorType>(factor.getType()).clone(scalar);
    if (type == factor.getType())
      return factor;
    return isFloat ? Value(arith::ExtFOp::create(emit, type, factor))
                   : arith::ExtSIOp::create(emit, type, factor);
  };
  auto lanesIn = [&](Value whole) { return vector::ToElementsOp::create(emit, whole); };
  vector::ToElementsOp left = lanesIn(widened(op.getLhs()));
  vector::ToElementsOp right = lanesIn(widened(op.getRhs()));
  vector::ToElementsOp set = mask ? lanesIn(mask) : nullptr;
  Value total = op.getAcc();
  auto result = dyn_cast<VectorType>(total.getType());
  for (int64_t step = 0; step < elementCount({steps.begin(), steps.end()}); ++step) {
    auto slice = [&](vector::ToElementsOp whole, AffineMap map) -> Value {
      Position point = positionOf(step, steps);
      SmallVector<Value> lanes;
      for (int64_t lane = 0; lane < lanesOf(total.getType()); ++lane) {
        for (auto [i, index] : llvm::enumerate(positionOf(lane, vectorShapeOf(total.getType()))))
          point[maps[2].getDimPosition(i)] = index;
        lanes.push_back(whole.getResult(
            laneOf(applyPermutationMap<int64_t>(map, point), vectorShapeOf(whole.getSource().getType()))));
      }
      return result ? vector::FromElementsOp::create(emit, result.clone(lanes[0].getType()), lanes)
                    : lanes[0];
    };
    Value a = slice(left, maps[0]);
    Value b = slice(right, maps[1]);
    Value product = isFloat ? arith::MulFOp::create(emit, a, b) : emit.mul(a, b);
    total = combined(emit, op.getKind(), total, product,
                     set ? slice(set, emit.getMultiDimIdentityMap(bounds.size())) : nullptr);
  }
  return total;
}

Value neutralOf(Emitter &emit, vector::CombiningKind kind, Type type) {
  using enum vector::CombiningKind;
  if (isa<FloatType>(type))
    return emit.real(type, kind == ADD        ? 0
                           : kind == MUL      ? 1
                           : kind == MINIMUMF ? HUGE_VAL
                           : kind == MAXIMUMF ? -HUGE_VAL
                                              : NAN);
  int64_t least = APInt::getSignedMinValue(elementTypeOf(type)->bits).getSExtValue();
  return emit.integer(type, kind == MUL                    ? 1
                            : kind == AND || kind == MINUI ? -1
                            : kind == MAXSI                ? least
                            : kind == MINSI                ? ~least
                                                           : 0);
}

Value reduceMasked(Emitter &emit, vector::ReductionOp op, Value mask) {
  Value total = op.getAcc() ? op.getAcc() : neutralOf(emit, op.getKind(), op.getType());
  for (int64_t lane = 0; lane < lanesOf(mask.getType()); ++lane) {
    Value value = emit.lane(op.getVector(), lane);
    total = combined(emit, op.getKind(), total, value, emit.lane(mask, lane), op.getFastmathAttr());
  }
  return total;
}

/// The result of an operation that upstream's patterns would not get right; null for any other.
Value decomposeOwn(Emitter &emit, Operation *op, Value mask) {
  if (auto contraction = dyn_cast<vector::ContractionOp>(op))
    return contract(emit, contraction, mask);
  if (auto whole = dyn_cast<vector::ReductionOp>(op); whole && mask)
    return reduceMasked(emit, whole, mask);
  if (auto slice = dyn_cast<vector::ExtractStridedSliceOp>(op); slice && slice.getOffsets().empty())
    return slice.getSource();
  auto partial = dyn_cast<vector::MultiDimReductionOp>(op);
  if (!partial)
    return {};
  // The order in which they are listed would be that of the sum.
  Position axes(partial.getReductionDims());
  llvm::sort(axes);
  axes.erase(llvm::unique(axes), axes.end());
  partial.setReductionDims(axes);
  return axes.empty() ? combined(emit, partial.getKind(), partial.getAcc(), partial.getSource(), mask)
                      : nullptr;
}

/// Hands the mask to the access inside, if there is one.
void unwrap(vector::MaskOp masking) {
  Emitter emit(masking);
  Value mask = masking.getMask();
  if (Operation *access = masking.getMaskableOp())
    TypeSwitch<Operation *>(access).Case<vector::TransferReadOp, vector::TransferWriteOp, vector::GatherOp>(
        [&](auto op) { op.getMaskMutable().assign(emit.both(op.getMask(), mask)); });
  SmallVector<Value> results = spliceBefore(masking, *masking.getMaskBlock());
  if (masking.getPassthru())
    results[0] = emit.select(mask, results[0], masking.getPassthru());
  replaceOp(masking, results);
}

bool isForUpstream(Operation *op) {
  using namespace vector;
  return isCompositeVectorOperation(op) &&
         isa<MultiDimReductionOp, OuterProductOp, ScanOp, TransposeOp, ExtractStridedSliceOp,
             InsertStridedSliceOp, CreateMaskOp, ConstantMaskOp>(op);
}

void applyUpstreamPatterns(ArrayRef<Operation *> ops) {
  using namespace vector;
  RewritePatternSet patterns(ops[0]->getContext());
  populateVectorMultiReductionLoweringPatterns(patterns, VectorMultiReductionLowering::InnerParallel);
  populateVectorOuterProductLoweringPatterns(patterns);
  populateVectorScanLoweringPatterns(patterns);
  populateVectorTransposeLoweringPatterns(patterns, VectorTransposeLowering::Shuffle1D);
  populateVectorInsertExtractStridedSliceTransforms(patterns);
  populateVectorMaskOpLoweringPatterns(patterns);
  populateVectorMaskMaterializationPatterns(patterns, true);
  GreedyRewriteConfig config;
  config.enableFolding(false).enableConstantCSE(false).setStrictness(
      GreedyRewriteStrictness::ExistingAndNewOps);
  // What is left is refused by texel-split-vectors.
  (void)applyOpPatternsGreedily(ops, std::move(patterns), config);
}

} // namespace

LogicalResult decomposeVectors(func::FuncOp kernel, Lowering &) {
  for (Operation *op : llvm::filter_to_vector(collect<Operation *>(kernel), isMatrixOperation))
    expandMatrixOperation(op);
  bool signs = false;
  SmallVector<Operation *> composites;
  kernel.walk([&](Operation *op) {
    signs |= isa<UnrealizedConversionCastOp>(op) || llvm::any_of(op->getResultTypes(), hasSign);
    if (isa<vector::MaskableOpInterface, vector::MaskOp>(op) || isForUpstream(op))
      composites.push_back(op);
  });
  if (signs)
    dropSigns(kernel);
  SmallVector<Operation *> left;
  for (Operation *op : composites) {
    if (auto masking = dyn_cast<vector::MaskOp>(op)) {
      if (!masking.getMaskableOp() || !isForUpstream(masking.getMaskableOp()))
        unwrap(masking);
      continue;
    }
    auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
    Emitter emit(masking ? masking : op);
    if (Value result = decomposeOwn(emit, op, masking ? masking.getMask() : nullptr))
      replaceOp(op, result);
    else if (isForUpstream(op))
      left.push_back(op);
  }
  if (!left.empty())
    applyUpstreamPatterns(left);
  return success();
}

} // namespace texel
