#include "compiler/passes/source/Independence.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"

#include "mlir/Dialect/Affine/Analysis/AffineAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace texel {
namespace {

/// Whether control flow always takes both from the same place among their sources, as it does a swapped pair.
bool areChosenTogether(Value a, Value b) {
  auto first = a.getDefiningOp<arith::SelectOp>();
  auto second = b.getDefiningOp<arith::SelectOp>();
  if (first && second)
    return first.getCondition() == second.getCondition();
  return !sourcesOf(a).empty() && !sourcesOf(b).empty() && a.getDefiningOp() == b.getDefiningOp() &&
         a.getParentBlock() == b.getParentBlock();
}

bool mayBeOneMemory(Value a, Value b, DenseSet<std::pair<Value, Value>> &assumedApart) {
  a = rootOf(a);
  b = rootOf(b);
  if (a != b && areChosenTogether(a, b))
    return assumedApart.insert({a, b}).second &&
           llvm::any_of(llvm::zip(sourcesOf(a), sourcesOf(b)), [&](auto pair) {
             return mayBeOneMemory(std::get<0>(pair), std::get<1>(pair), assumedApart);
           });
  SetVector<Value> others = originsOf(b);
  return !llvm::all_of(others, isOwnMemory) || llvm::any_of(originsOf(a), [&](Value origin) {
    return !isOwnMemory(origin) || others.contains(origin);
  });
}

/// Whether a load out of range, of this view or of one beneath it, lands on another element.
bool hasEdgeRule(Value memref) {
  bool own = edgeOf(cast<MemRefType>(memref.getType())) != Edge::Zero;
  return own || (makesView(memref.getDefiningOp()) && hasEdgeRule(memref.getDefiningOp()->getOperand(0)));
}

/// Whether each constant stride steps over all that the shorter ones reach, within 32 bits.
bool keepsElementsApart(memref::ReinterpretCastOp view) {
  auto strides = getConstantIntValues(view.getMixedStrides());
  auto sizes = getConstantIntValues(view.getMixedSizes());
  if (!strides || !sizes)
    return view.getType().getLayout().isIdentity();
  auto axes = llvm::to_vector_of<std::pair<double, double>>(
      llvm::map_range(llvm::zip(*strides, *sizes), [](auto axis) {
        return std::pair<double, double>(std::get<0>(axis), std::get<1>(axis));
      }));
  llvm::sort(axes);
  double reach = 0;
  for (auto [stride, size] : axes) {
    if (size > 1 && stride <= reach)
      return false;
    reach += size > 1 ? stride * (size - 1) : 0;
  }
  return reach < INT32_MAX;
}

/// How far a step through the view moves at most in the memory; nothing if two of its elements may be one.
std::optional<double> strideOf(Value memref, DenseSet<Value> &seen) {
  double stride = 1;
  for (; makesView(memref.getDefiningOp()); memref = memref.getDefiningOp()->getOperand(0)) {
    if (auto anew = memref.getDefiningOp<memref::ReinterpretCastOp>())
      return keepsElementsApart(anew) ? std::optional(stride) : std::nullopt;
    auto window = memref.getDefiningOp<memref::SubViewOp>();
    auto steps = window ? getConstantIntValues(window.getMixedStrides()) : SmallVector<int64_t>{1};
    if (!steps || llvm::is_contained(*steps, 0))
      return std::nullopt;
    double longest = 1;
    for (int64_t step : *steps)
      longest = std::max(longest, std::abs(static_cast<double>(step)));
    stride *= longest;
  }
  double beneath = 1;
  for (Value source : seen.insert(memref).second ? sourcesOf(memref) : SmallVector<Value, 2>()) {
    std::optional<double> other = strideOf(source, seen);
    // A loop that carries ever narrower views of itself has no longest stride.
    if (!other || (*other != 1 && !isOwnMemory(rootOf(source))))
      return std::nullopt;
    beneath = std::max(beneath, *other);
  }
  return stride * beneath;
}

std::optional<double> strideOf(Value memref) {
  DenseSet<Value> seen;
  return strideOf(memref, seen);
}

/// Whether they are windows of one memref, at constant places that do not meet.
bool areApart(Value a, Value b) {
  auto first = withoutCasts(a).getDefiningOp<memref::SubViewOp>();
  auto second = withoutCasts(b).getDefiningOp<memref::SubViewOp>();
  if (!first || !second || first.getSource() != second.getSource() || hasEdgeRule(a) || hasEdgeRule(b) ||
      !strideOf(first.getSource()))
    return false;
  auto endsBefore = [](memref::SubViewOp low, memref::SubViewOp high, size_t axis) {
    auto numbers = getConstantIntValues({low.getMixedOffsets()[axis], low.getMixedSizes()[axis],
                                         low.getMixedStrides()[axis], high.getMixedOffsets()[axis],
                                         high.getMixedStrides()[axis]});
    return numbers && llvm::all_of(*numbers, [](int64_t number) { return llvm::isUInt<31>(number); }) &&
           (*numbers)[0] + (((*numbers)[1] - 1) * (*numbers)[2]) < (*numbers)[3];
  };
  return llvm::any_of(llvm::seq(first.getStaticOffsets().size()), [&](size_t axis) {
    return endsBefore(first, second, axis) || endsBefore(second, first, axis);
  });
}

/// Bounds a value's magnitude by `scale` times that of the largest value known only at run time, plus
/// `offset`.
struct Magnitude {
  double scale = 0;
  double offset = 0;

  void cover(Magnitude other) { *this = {std::max(scale, other.scale), std::max(offset, other.offset)}; }
};

class MagnitudeFinder {
public:
  Magnitude of(AffineMap map, ValueRange operands) {
    Magnitude all;
    for (AffineExpr result : map.getResults())
      all.cover(of(result, map.getNumDims(), operands));
    return all;
  }

  SetVector<Value> unknowns;

private:
  Magnitude of(AffineExpr expression, unsigned dimensions, ValueRange operands) {
    if (auto number = dyn_cast<AffineConstantExpr>(expression))
      return {0, std::abs(static_cast<double>(number.getValue()))};
    if (auto dimension = dyn_cast<AffineDimExpr>(expression))
      return of(operands[dimension.getPosition()]);
    if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
      return of(operands[dimensions + symbol.getPosition()]);
    auto binary = cast<AffineBinaryOpExpr>(expression);
    Magnitude a = of(binary.getLHS(), dimensions, operands);
    Magnitude b = of(binary.getRHS(), dimensions, operands);
    if (binary.getKind() == AffineExprKind::Add)
      return {a.scale + b.scale, a.offset + b.offset};
    if (binary.getKind() == AffineExprKind::Mul)
      return a.scale != 0 && b.scale != 0
                 ? Magnitude{0, HUGE_VAL}
                 : Magnitude{(a.scale * b.offset) + (b.scale * a.offset), a.offset * b.offset};
    // What is divided must not wrap either.
    a.cover(b);
    return a;
  }

  Magnitude of(Value value) {
    if (auto found = known_.find(value); found != known_.end())
      return found->second;
    Magnitude result;
    if (std::optional<int64_t> constant = getConstantIntValue(value)) {
      result.offset = std::abs(static_cast<double>(*constant));
    } else if (auto apply = value.getDefiningOp<affine::AffineApplyOp>()) {
      result = of(apply.getMap(), apply.getOperands());
    } else if (affine::AffineForOp loop = affine::getForInductionVarOwner(value)) {
      result = of(loop.getLowerBoundMap(), loop.getLowerBoundOperands());
      result.cover(of(loop.getUpperBoundMap(), loop.getUpperBoundOperands()));
    } else if (affine::AffineParallelOp nest = affine::getAffineParallelInductionVarOwner(value)) {
      result = of(nest.getLowerBoundsMap(), nest.getLowerBoundsOperands());
      result.cover(of(nest.getUpperBoundsMap(), nest.getUpperBoundsOperands()));
    } else {
      result.scale = 1;
      unknowns.insert(value);
    }
    return known_[value] = result;
  }

  DenseMap<Value, Magnitude> known_;
};

AffineMap mapOf(const affine::MemRefAccess &access) {
  return access.opInst->getAttrOfType<AffineMapAttr>("map").getValue();
}

/// The loop's accesses to all but the memory that each turn allocates.
SmallVector<affine::MemRefAccess> sharedAccessesOf(affine::AffineForOp loop) {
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
  return accesses;
}

/// Whether upstream's test sees how the two meet.
bool isPlainPair(affine::AffineForOp loop, const affine::MemRefAccess &write,
                 const affine::MemRefAccess &other) {
  // An inlined helper may have taken any value for a symbol.
  auto isAffineIndex = [&](Value index) {
    return loop.isDefinedOutsideOfLoop(index) || affine::isValidDim(index);
  };
  bool sameIndices = write.indices == other.indices && mapOf(write) == mapOf(other);
  return write.memref == other.memref && loop.isDefinedOutsideOfLoop(other.memref) &&
         llvm::all_of(other.indices, isAffineIndex) &&
         (other.isStore() || sameIndices || !hasEdgeRule(other.memref));
}

} // namespace

SetVector<Value> originsOf(Value memref) {
  SetVector<Value> all;
  all.insert(rootOf(memref));
  for (size_t i = 0; i < all.size(); ++i)
    for (Value source : sourcesOf(all[i]))
      all.insert(rootOf(source));
  all.remove_if([](Value root) { return !sourcesOf(root).empty(); });
  return all;
}

bool mayOverlap(Value a, Value b) {
  DenseSet<std::pair<Value, Value>> assumedApart;
  return isa<MemRefType>(a.getType()) && isa<MemRefType>(b.getType()) && mayBeOneMemory(a, b, assumedApart) &&
         !areApart(a, b) && !areDifferentLevels(a, b);
}

bool isSeenElsewhere(linalg::LinalgOp op, OpOperand &output) {
  return llvm::any_of(collect<Operation *>(op), [&](Operation *user) {
    return !isMemoryEffectFree(user) && llvm::any_of(user->getOpOperands(), [&](OpOperand &use) {
      return &use != &output && mayOverlap(use.get(), output.get());
    });
  });
}

bool hasIndependentTurns(linalg::LinalgOp op) {
  SmallVector<unsigned> parallel;
  op.getParallelDims(parallel);
  SmallVector<int64_t> turns = op.getStaticLoopRanges();
  for (OpOperand &output : op.getDpsInitsMutable()) {
    AffineMap map = op.getMatchingIndexingMap(&output);
    std::optional<double> stride = strideOf(output.get());
    for (unsigned loop : parallel) {
      bool spreads = llvm::is_contained(map.getResults(), getAffineDimExpr(loop, op.getContext()));
      // A dynamic size is taken to stay within the memory that it views, which bounds it for any usual
      // stride.
      if (turns[loop] != 1 && (!spreads || !stride || *stride > UINT16_MAX))
        return false;
    }
    for (OpOperand &other : op->getOpOperands())
      if (mayOverlap(other.get(), output.get()) && (withoutCasts(other.get()) != withoutCasts(output.get()) ||
                                                    op.getMatchingIndexingMap(&other) != map))
        return false;
  }
  // Atomics say that their order does not matter.
  return llvm::none_of(collect<Operation *>(op), [&](Operation *inner) {
    if (inner == op || isMemoryEffectFree(inner))
      return false;
    return llvm::any_of(inner->getOperands(), [&](Value memref) {
      bool isOwn =
          op->isAncestor(rootOf(memref).getParentBlock()->getParentOp()) && isOwnMemory(rootOf(memref));
      bool stores = !isAtomic(inner) && hasEffect<MemoryEffects::Write>(inner, memref);
      auto overlaps = [&](Value operand) { return mayOverlap(memref, operand); };
      return !isOwn &&
             (stores || llvm::any_of(isAtomic(inner) ? op->getOperands() : op.getDpsInits(), overlaps));
    });
  });
}

std::optional<Proviso> proveIndependent(affine::AffineForOp loop, affine::AffineForOp nest) {
  // Upstream's test takes a vector for one element, and the levels of all turns for one memref.
  if (loop.getNumResults() != 0 ||
      llvm::any_of(collect<Operation *>(loop),
                   llvm::IsaPred<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp, LevelOp>))
    return std::nullopt;
  SmallVector<affine::MemRefAccess> accesses = sharedAccessesOf(loop);
  MagnitudeFinder finder;
  Magnitude largest;
  for (const affine::MemRefAccess &write : accesses) {
    std::optional<double> stride = write.isStore() ? strideOf(write.memref) : 1;
    for (const affine::MemRefAccess &other : accesses) {
      if (!write.isStore() || !mayOverlap(write.memref, other.memref))
        continue;
      if (!stride || !isPlainPair(loop, write, other))
        return std::nullopt;
      Magnitude index = finder.of(mapOf(other), other.indices);
      largest.cover({index.scale * *stride, index.offset * *stride});
    }
  }
  if (largest.offset >= INT32_MAX || !affine::isLoopParallel(loop))
    return std::nullopt;
  // An index a short step past the greatest is out of range whether or not it wraps.
  if (largest.scale == 0 || (largest.scale == 1 && largest.offset <= UINT16_MAX))
    return Proviso{};
  if (!llvm::all_of(finder.unknowns, [&](Value value) { return hoistBefore(nest, value); }))
    return std::nullopt;
  return Proviso{std::move(finder.unknowns),
                 static_cast<int64_t>((INT32_MAX - largest.offset) / largest.scale)};
}

} // namespace texel
