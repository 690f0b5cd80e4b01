// texel-guard-loops: see Passes.td.
#include "compiler/passes/memory/GuardLoops.h"

#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/memory/Reporter.h"

namespace texel {
namespace {

/// Kernels known to stay under this many iterations need no guards.
constexpr uint64_t kHarmlessIterations = 60'000;

/// The most iterations, for each lane, of the loop that a later pass makes of an operation.
uint64_t hiddenIterations(Operation *op) {
  // A power takes one for each bit; a remainder crosses the range of exponents 11 or 8 at a time.
  if (isa<math::IPowIOp, math::FPowIOp>(op))
    return 65;
  if (isa<arith::RemFOp>(op))
    return getElementTypeOrSelf(op->getResult(0)).isF64() ? 187 : 33;
  return 0;
}

uint64_t iterationsIn(Region &region) {
  uint64_t total = 0;
  for (Operation &op : region.getOps()) {
    uint64_t inner = 0;
    for (Region &nested : op.getRegions())
      inner += iterationsIn(nested);
    if (isa<LoopLikeOpInterface>(op)) {
      auto loop = dyn_cast<scf::ForOp>(op);
      inner = (inner + 1) *
              (std::min(loop ? tripCount(loop).value_or(UINT32_MAX) : UINT32_MAX, kHarmlessIterations) + 1);
    }
    if (uint64_t hidden = hiddenIterations(&op))
      inner = hidden * lanesOf(op.getResult(0).getType());
    total = std::min(total + inner, kHarmlessIterations + 1);
  }
  return total;
}

/// An i32 that belongs to the invocation.
class Variable {
public:
  Variable(Emitter &emit, Value first)
      : memory_(memref::AllocaOp::create(emit, MemRefType::get({}, emit.getI32Type()))) {
    set(emit, first);
  }
  Value get(Emitter &emit) const { return LoadOp::create(emit, memory_, ValueRange()); }
  void set(Emitter &emit, Value value) const { StoreOp::create(emit, value, memory_, ValueRange(), false); }

  /// Keeps one more than the first site for which `condition` held.
  void blame(Emitter &emit, Value condition, uint32_t site) const {
    Value known = get(emit);
    Value isFirst = emit.bitAnd(condition, emit.compare(arith::CmpIPredicate::eq, known, emit.i32(0)));
    set(emit, emit.select(isFirst, emit.i32(site + 1), known));
  }

private:
  Value memory_;
};

Value canaryIsCut(Emitter &emit) {
  Value opaque = FieldOp::create(emit, FieldSource::LoopBudget, 0, 0);
  Value trips = emit.add(emit.bitAnd(opaque, emit.i32(1)), emit.i32(2));
  Value zero = emit.i32(0);
  auto canary = scf::ForOp::create(emit, zero, trips, emit.i32(1), zero,
                                   [](OpBuilder &builder, Location location, Value, ValueRange count) {
                                     Emitter inner(location, builder);
                                     scf::YieldOp::create(inner, inner.add(count[0], inner.i32(1)));
                                   });
  return emit.compare(arith::CmpIPredicate::ne, canary.getResult(0), trips);
}

bool hasKnownTrips(Operation *loop) { return isa<scf::ForOp>(loop) && tripCount(cast<scf::ForOp>(loop)); }

/// The loop of a nest that most likely ran long: the outermost of unknown length, or else the nest itself.
Operation *suspectIn(Operation *nest) {
  Operation *suspect = nest;
  nest->walk<WalkOrder::PreOrder>([&](LoopLikeOpInterface loop) {
    if (hasKnownTrips(loop))
      return WalkResult::advance();
    suspect = loop;
    return WalkResult::interrupt();
  });
  return suspect;
}

} // namespace

bool mayLoopLong(func::FuncOp kernel) {
  return iterationsIn(kernel.getBody()) * Launch::of(kernel).points() > kHarmlessIterations;
}

LogicalResult guardLoops(func::FuncOp kernel, Lowering &lowering) {
  if (!(lowering.run.instruments.loopBudget || lowering.run.instruments.cutLoops) || !mayLoopLong(kernel))
    return success();
  SmallVector<LoopLikeOpInterface> loops = collect<LoopLikeOpInterface>(kernel);
  Emitter emit(&kernel.front().front());
  emit.setLoc(kernel.getLoc());
  Variable blamed(emit, emit.i32(0));
  Value budget = FieldOp::create(emit, FieldSource::LoopBudget, 0, 0);
  Variable left(emit, budget);
  Value cost = arith::ExtUIOp::create(emit, emit.getI32Type(),
                                      emit.compare(arith::CmpIPredicate::ne, budget, emit.i32(-1)));

  SmallVector<std::pair<Operation *, Location>> suspects;
  for (Operation *loop : loops)
    suspects.emplace_back(loop, suspectIn(loop)->getLoc());
  DenseMap<Operation *, Location> fixedInside;
  for (Operation *loop : loops)
    if (hasKnownTrips(loop)) {
      // A loop of known length is not the one that ran away, if one around it has no such length.
      Operation *outer = loop;
      while (hasKnownTrips(outer) && outer->getParentOfType<LoopLikeOpInterface>())
        outer = outer->getParentOfType<LoopLikeOpInterface>();
      fixedInside.try_emplace(loop, outer->getLoc());
    }
  for (auto [loop, suspect] : suspects) {
    Emitter inner(loop);
    if (lowering.run.instruments.cutLoops && !loop->getParentOfType<LoopLikeOpInterface>()) {
      inner.setInsertionPointAfter(loop);
      blamed.blame(inner, canaryIsCut(inner), addSite(lowering, ReportKind::LoopCut, suspect));
    }
    // A driver drops all that follows a loop which it can see never ends, the canary included.
    if (!lowering.run.instruments.loopBudget && isa<scf::ForOp>(loop))
      continue;
    uint32_t site = addSite(lowering, ReportKind::LoopBudget, fixedInside.lookup_or(loop, loop->getLoc()));
    scf::ConditionOp test =
        (isa<scf::ForOp>(loop) ? toWhile(cast<scf::ForOp>(loop)) : cast<scf::WhileOp>(loop)).getConditionOp();
    inner.setInsertionPoint(test);
    Value remaining = left.get(inner);
    Value spent = inner.compare(arith::CmpIPredicate::eq, remaining, inner.i32(0));
    left.set(inner, inner.sub(remaining, inner.minU(remaining, cost)));
    blamed.blame(inner, inner.bitAnd(test.getCondition(), spent), site);
    test.getConditionMutable().assign(inner.bitAnd(test.getCondition(), inner.bitNot(spent)));
  }

  emit.setInsertionPoint(kernel.front().getTerminator());
  Value site = blamed.get(emit);
  emit.setInsertionPoint(
      scf::IfOp::create(emit, emit.compare(arith::CmpIPredicate::ne, site, emit.i32(0)), false).thenYield());
  emitRecord(emit, kernel, emit.sub(site, emit.i32(1)), {}, true);
  return success();
}

} // namespace texel
