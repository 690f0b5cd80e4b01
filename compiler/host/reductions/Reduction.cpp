#include "compiler/host/reductions/Reduction.h"

#include "compiler/host/reductions/Cells.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/source/Independence.h"

#include "mlir/Transforms/RegionUtils.h"

namespace texel {
namespace {

/// An inner loop this short, as over a pixel's channels, is better left to one invocation.
constexpr uint64_t kShortLoop = 8;
/// Each try may walk the whole kernel.
constexpr unsigned kMostTries = 64;

/// The memrefs that operations read and write, and whether they do more, such as print.
struct Effects {
  SetVector<Value> read;
  SetVector<Value> written;
  bool others = false;

  void add(Operation *root) {
    root->walk([&](Operation *op) {
      if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() || isMemoryEffectFree(op))
        return;
      auto memrefs = llvm::make_filter_range(op->getOperands(),
                                             [](Value value) { return isa<MemRefType>(value.getType()); });
      bool reads = hasSingleEffect<MemoryEffects::Read>(op);
      (reads ? read : written).insert_range(memrefs);
      others |= !reads && !isa<memref::StoreOp>(op);
    });
  }
};

bool hasPlainCounter(scf::ForOp loop) {
  Type type = loop.getInductionVar().getType();
  return (type.isIndex() || type.isInteger(32)) && !loop.getUnsignedCmp();
}

bool isIdentity(Value value, const Chain &chain) {
  Attribute constant;
  return (matchPattern(value, m_Constant(&constant)) && constant == identityOf(chain, value.getType())) ||
         (chain.kind == Kind::ADD && matchPattern(value, m_AnyZeroFloat()));
}

/// Where the outer loop joins the inner one's own total to its carried value, has the inner one go on from
/// that value instead.
void continueTotal(scf::ForOp outer, scf::ForOp inner, unsigned position) {
  Value carried = outer.getRegionIterArgs()[position];
  Value total = inner.getResult(position);
  Operation *join = outer.getYieldedValues()[position].getDefiningOp();
  if (!join || !carried.hasOneUse() || !total.hasOneUse() || *carried.user_begin() != join ||
      *total.user_begin() != join || !join->hasOneUse())
    return;
  std::optional<Chain> step = stepAt(*total.use_begin());
  std::optional<Chain> chain = chainOf(inner, position);
  if (!step || !chain || !stepAt(*carried.use_begin()) || step->kind != chain->kind || step->ordered ||
      chain->ordered)
    return;
  Value first = inner.getInitArgs()[position];
  bool repeatsHarmlessly = !llvm::is_contained({Kind::ADD, Kind::MUL, Kind::XOR}, chain->kind);
  if (!isIdentity(first, *chain) && !(repeatsHarmlessly && first == outer.getInitArgs()[position]))
    return;
  inner.getInitArgsMutable()[position].set(carried);
  replaceOp(join, total);
}

/// The next loop of a nest.
scf::ForOp innerLoopOf(ArrayRef<scf::ForOp> nest, uint64_t leastTrips) {
  scf::ForOp outer = nest.back();
  for (scf::ForOp inner : outer.getBody()->getOps<scf::ForOp>()) {
    if (inner.getResultTypes() != outer.getResultTypes() || !hasPlainCounter(inner) ||
        tripCount(inner).value_or(leastTrips) < leastTrips ||
        !llvm::all_of(inner->getOperands().take_front(inner.getNumControlOperands()),
                      [&](Value bound) { return hoistBefore(nest.front(), bound); }))
      continue;
    for (unsigned position = 0; position < outer.getNumResults(); ++position)
      continueTotal(outer, inner, position);
    auto areHandedOn = [](ValueRange from, ValueRange to) {
      return llvm::equal(from, to) && llvm::all_of(from, [](Value value) { return value.hasOneUse(); });
    };
    if (areHandedOn(outer.getRegionIterArgs(), inner.getInitArgs()) &&
        areHandedOn(inner.getResults(), outer.getYieldedValues()))
      return inner;
  }
  return nullptr;
}

std::optional<Reduction> matchNest(scf::ForOp outer, uint64_t leastTrips) {
  SmallVector<scf::ForOp, 2> nest = {outer};
  while (scf::ForOp inner = innerLoopOf(nest, leastTrips))
    nest.push_back(inner);
  std::optional<Combiner> combiner = Combiner::of(nest.back(), nest.size());
  return combiner ? std::optional(Reduction{nest, *combiner}) : std::nullopt;
}

class Finder {
public:
  explicit Finder(func::FuncOp kernel) : root_(kernel.front()) {}

  void search(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (isa<scf::IfOp>(op)) {
        for (Region &side : op.getRegions())
          for (Block &inner : side)
            search(inner);
        continue;
      }
      auto loop = dyn_cast<scf::ForOp>(op);
      Effects own;
      own.add(&op);
      if (loop && hasPlainCounter(loop) && !own.others && tried_++ < kMostTries)
        tryLoop(loop);
      written_.insert_range(own.written);
    }
  }

  SmallVector<Reduction, 1> found;

private:
  /// Works on a copy, which takes the loop's place only if it proves to be a reduction.
  void tryLoop(scf::ForOp loop) {
    Emitter emit(loop);
    Operation *before = loop->getPrevNode();
    scf::ForOp copy = carryCells(cast<scf::ForOp>(emit.clone(*loop)));
    std::optional<Reduction> reduction = copy ? matchNest(copy, kShortLoop + 1) : std::nullopt;
    if (copy && !reduction)
      reduction = matchNest(copy, 0);
    if (reduction && isIndependent(*reduction)) {
      replaceOp(loop, copy.getResults().take_front(loop.getNumResults()));
      found.push_back(*reduction);
      return;
    }
    while (loop->getPrevNode() != before)
      loop->getPrevNode()->erase();
  }

  bool isIndependent(const Reduction &reduction) const {
    Effects effects;
    effects.add(reduction.outer());
    for (Operation *op : needsOf(reduction, root_))
      effects.add(op);
    return !effects.others && effects.written.empty() && llvm::none_of(effects.read, [&](Value memref) {
      return llvm::any_of(written_, [&](Value other) { return mayOverlap(memref, other); });
    });
  }

  Block &root_;
  SetVector<Value> written_;
  unsigned tried_ = 0;
};

} // namespace

Reduction Reduction::in(const IRMapping &copies) const {
  auto copyOf = [&](scf::ForOp loop) {
    return scf::getForInductionVarOwner(copies.lookup(loop.getInductionVar()));
  };
  return {llvm::map_to_vector<2>(nest, copyOf), *Combiner::of(copyOf(nest.back()), nest.size())};
}

SmallVector<Reduction, 1> findReductions(func::FuncOp kernel) {
  Finder finder(kernel);
  finder.search(kernel.front());
  return std::move(finder.found);
}

SetVector<Operation *> needsOf(const Reduction &reduction, Block &root) {
  scf::ForOp outer = reduction.outer();
  SetVector<Value> values;
  values.insert_range(outer->getOperands().take_front(outer.getNumControlOperands()));
  getUsedValuesDefinedAbove(outer.getRegion(), values);
  for (Operation *op = outer; op->getBlock() != &root; op = op->getParentOp())
    values.insert(cast<scf::IfOp>(op->getParentOp()).getCondition());
  SetVector<Operation *> needs;
  for (size_t i = 0; i < values.size(); ++i)
    if (Operation *op = values[i].getDefiningOp();
        op && root.findAncestorOpInBlock(*op) && needs.insert(op)) {
      values.insert_range(op->getOperands());
      getUsedValuesDefinedAbove(op->getRegions(), values);
    }
  return needs;
}

} // namespace texel
