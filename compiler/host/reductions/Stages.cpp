// The new kernel starts with a section for each reduction, which all invocations run: each takes its share of
// the turns, and the workgroup joins them. The source's code follows under a test for the grid, with a total
// in place of each nest. A section computes again whatever its nest needs of that code.
#include "compiler/host/reductions/Stages.h"

#include "compiler/frontend/Labels.h"
#include "compiler/host/reductions/Team.h"
#include "compiler/host/reductions/Turns.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

Term tripsOf(Term low, Term high, Term step) {
  return select(low < high, ((high - low - 1) / max(step, 1)) + 1, 0);
}

class KernelRewriter {
public:
  KernelRewriter(func::FuncOp kernel, const Layout &layout)
      : kernel_(kernel), layout_(layout), ids_(collect<gpu::GlobalIdOp>(kernel)),
        top_(&kernel.front().front()), emit_(kernel.getLoc(), top_), team_(emit_, layout, targetOf(kernel)) {
    source_ = scf::IfOp::create(emit_, team_.own.inGrid, false);
    Block &body = kernel.front();
    source_.thenBlock()->getOperations().splice(source_.thenBlock()->begin(), body.getOperations(),
                                                top_->getIterator(), body.getTerminator()->getIterator());
    for (gpu::GlobalIdOp id : ids_) {
      Term own = team_.own.ids[static_cast<size_t>(id.getDimension())];
      replaceOp(id, Emitter(id).cast(own, id.getType()));
    }
  }

  void share(const SharedReduction &shared) {
    const Combiner &combiner = shared.reduction.combiner;
    scf::ForOp outer = shared.reduction.outer();
    emit_.setLoc(outer.getLoc());
    Terms total;
    if (layout_.lanes() > 1) {
      total = totalOf(shared, outer,
                      [&] { return shared.parts != 0 ? joinParts(shared) : takeTurns(shared, sharer()); });
    } else if (shared.parts != 0) {
      emit_.setInsertionPoint(outer);
      total = joinParts(shared);
    } else {
      return;
    }
    Terms results = combiner.join(emit_.termsOf(outer.getInitArgs()), total);
    replaceOp(outer, valuesOf(ArrayRef(results).take_front(outer.getNumResults())));
  }

  void leavePartials(const SharedReduction &shared) {
    emit_.setLoc(shared.reduction.outer().getLoc());
    emit_.setInsertionPoint(source_);
    Term part = emit_(idAlong<gpu::BlockIdOp>(emit_, GridShape{layout_.spare}.firstSpare()));
    Terms total = totalOf(shared, nullptr, [&] {
      return takeTurns(shared, {part, team_.lane, shared.parts, layout_.lanes()});
    });
    for (auto [number, value] : llvm::enumerate(total))
      memref::StoreOp::create(emit_, toStored(value), kernel_.getArgument(shared.firstPartial + number),
                              indicesOfPart(team_.own, part));
  }

private:
  Sharer sharer() { return {emit_.word(0), team_.lane, 1, layout_.lanes()}; }

  /// Adds a section, and reads its total before `place`; with none, that is all that the source's code does.
  Terms totalOf(const SharedReduction &shared, Operation *place, function_ref<Terms()> partial) {
    const Combiner &combiner = shared.reduction.combiner;
    emit_.setInsertionPoint(source_);
    Team::Meeting meeting =
        team_.join(emit_.when(team_.helped.inGrid, partial, combiner.identity(emit_)), combiner);
    if (!place) {
      auto empty = scf::IfOp::create(emit_, team_.own.inGrid, false);
      std::exchange(source_, empty).erase();
    }
    emit_.setInsertionPoint(place ? place : source_.thenYield());
    return team_.totalOf(meeting);
  }

  SmallVector<Value> indicesOfPart(const Team::Point &point, Term part) {
    SmallVector<Value> indices;
    for (unsigned axis = 3; axis-- > 0;)
      if (!layout_.spare[axis])
        indices.push_back(emit_.cast(point.ids[axis], emit_.getIndexType()));
    indices.push_back(emit_.cast(part, emit_.getIndexType()));
    return indices;
  }

  Terms joinParts(const SharedReduction &shared) {
    const Combiner &combiner = shared.reduction.combiner;
    auto take = [&](ArrayRef<Term> turn, ArrayRef<Term> partial) {
      SmallVector<Value> indices = indicesOfPart(team_.helped, turn[0]);
      Terms part;
      for (auto [number, type] : llvm::enumerate(combiner.types())) {
        Value memory = kernel_.getArgument(shared.firstPartial + number);
        part.push_back(fromStored(emit_(memref::LoadOp::create(emit_, memory, indices)), type));
      }
      return combiner.join(partial, part);
    };
    uint32_t batch = std::clamp(shared.parts / layout_.lanes(), 1U, 4U);
    return takeShare(emit_, {{emit_.word(shared.parts)}, take, batch, shared.parts}, sharer(), combiner);
  }

  Terms takeTurns(const SharedReduction &shared, const Sharer &sharer) {
    IRMapping copies;
    copies.map(valuesOf(team_.own.ids), valuesOf(team_.helped.ids));
    copies.map(team_.own.place.value(), team_.helped.place.value());
    return reachNest(shared, sharer, *source_.thenBlock(), needsOf(shared.reduction, *source_.thenBlock()),
                     copies);
  }

  /// Copies what the nest needs from this block, and from those on the way down to it.
  Terms reachNest(const SharedReduction &shared, const Sharer &sharer, Block &block,
                  const SetVector<Operation *> &needs, IRMapping &copies) {
    scf::ForOp outer = shared.reduction.outer();
    Operation *next = block.findAncestorOpInBlock(*outer);
    for (Operation &op : llvm::make_range(block.begin(), next->getIterator()))
      if (needs.contains(&op))
        emit_.clone(op, copies);
    auto branch = dyn_cast<scf::IfOp>(next);
    if (!branch)
      return runNest(shared, sharer, copies);
    bool inThen = branch.getThenRegion().isAncestor(outer->getParentRegion());
    Term holds = emit_(copies.lookupOrDefault(branch.getCondition()));
    return emit_.when(
        inThen ? holds : ~holds,
        [&] {
          return reachNest(shared, sharer, inThen ? *branch.thenBlock() : *branch.elseBlock(), needs, copies);
        },
        shared.reduction.combiner.identity(emit_));
  }

  Terms runNest(const SharedReduction &shared, const Sharer &sharer, IRMapping &copies) {
    const auto &[nest, combiner] = shared.reduction;
    const SmallVector<unsigned, 2> &order = shared.profile.order;
    auto word = [&](Value bound) {
      return emit_(emit_.cast(copies.lookupOrDefault(bound), emit_.getI32Type()));
    };
    auto take = [&](ArrayRef<Term> dealt, ArrayRef<Term> partial) {
      Terms turn(dealt.size());
      for (auto [level, count] : llvm::zip(order, dealt))
        turn[level] = count;
      return takeTurn(shared, turn, Terms(partial), copies, word);
    };
    Turns turns{{},
                take,
                chooseBatch(shared.reduction, shared.profile, uint64_t{sharer.parts} * sharer.lanes),
                shared.profile.turns};
    for (unsigned level : order) {
      scf::ForOp loop = nest[level];
      Term low = word(loop.getLowerBound());
      Term high = word(loop.getUpperBound());
      turns.trips.push_back(tripsOf(low, high, word(loop.getStep())));
    }
    return takeShare(emit_, turns, sharer, combiner);
  }

  Terms takeTurn(const SharedReduction &shared, ArrayRef<Term> turn, Terms partial, IRMapping copies,
                 function_ref<Term(Value)> word) {
    const Reduction &reduction = shared.reduction;
    for (auto [level, count] : llvm::enumerate(turn)) {
      scf::ForOp loop = reduction.nest[level];
      Term offset = count * word(loop.getStep());
      Value counter = loop.getInductionVar();
      Value now = emit_.cast(offset + word(loop.getLowerBound()), counter.getType());
      if (layout_.lanesAdjoin && level == shared.profile.order.back())
        now.getDefiningOp()->setAttr(attr::kFollowsX, emit_.getUnitAttr());
      copies.map(counter, named(now, nameOr(counter, "i")));
      copies.map(loop.getRegionIterArgs(), valuesOf(partial));
      for (Operation &op : loop.getBody()->without_terminator())
        if (!llvm::is_contained(reduction.nest, dyn_cast<scf::ForOp>(op)))
          emit_.clone(op, copies);
    }
    for (auto [value, next] : llvm::zip(partial, scf::ForOp(reduction.nest.back()).getYieldedValues()))
      value = emit_(copies.lookupOrDefault(next));
    reduction.combiner.recordWinners(partial, copies, turn);
    return partial;
  }

  func::FuncOp kernel_;
  Layout layout_;
  /// The source's ids, and its first operation.
  SmallVector<gpu::GlobalIdOp> ids_;
  Operation *top_;
  Formula emit_;
  Team team_;
  /// Holds the source's code.
  scf::IfOp source_;
};

} // namespace

void shareReductions(func::FuncOp kernel, ArrayRef<SharedReduction> reductions, const Layout &layout) {
  KernelRewriter rewriter(kernel, layout);
  for (const SharedReduction &shared : reductions)
    rewriter.share(shared);
}

void makeFirstStage(func::FuncOp kernel, ArrayRef<SharedReduction> reductions, const Layout &layout) {
  KernelRewriter rewriter(kernel, layout);
  for (const SharedReduction &shared : reductions.drop_back())
    rewriter.share(shared);
  rewriter.leavePartials(reductions.back());
}

} // namespace texel
