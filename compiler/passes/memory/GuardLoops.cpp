// texel-guard-loops: see Passes.td.
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/memory/Iterations.h"
#include "compiler/passes/memory/Reporter.h"

namespace texel {
namespace {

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

bool hasKnownTrips(Operation *loop) { return isa<scf::ForOp>(loop) && tripCount(cast<scf::ForOp>(loop)); }

} // namespace

LogicalResult guardLoops(func::FuncOp kernel, Lowering &lowering) {
  const Instruments &instruments = lowering.run.instruments;
  // A driver drops all that follows a loop which it can see never ends, the test for cut loops included.
  bool hidesEndlessLoops = instruments.cutLoops && !instruments.pauseLoops;
  SmallVector<LoopLikeOpInterface> loops =
      llvm::filter_to_vector(collect<LoopLikeOpInterface>(kernel), [&](Operation *loop) {
        return instruments.loopBudget || (hidesEndlessLoops && isa<scf::WhileOp>(loop));
      });
  if (loops.empty() || !mayLoopLong(kernel))
    return success();
  Emitter emit(&kernel.front().front());
  emit.setLoc(kernel.getLoc());
  Variable blamed(emit, emit.i32(0));
  Value budget = FieldOp::create(emit, FieldSource::LoopBudget, 0, 0);
  Variable left(emit, budget);
  Value cost = arith::ExtUIOp::create(emit, emit.getI32Type(),
                                      emit.compare(arith::CmpIPredicate::ne, budget, emit.i32(-1)));

  DenseMap<Operation *, Location> fixedInside;
  for (Operation *loop : loops)
    if (hasKnownTrips(loop)) {
      // A loop of known length is not the one that ran away, if one around it has no such length.
      Operation *outer = loop;
      while (hasKnownTrips(outer) && outer->getParentOfType<LoopLikeOpInterface>())
        outer = outer->getParentOfType<LoopLikeOpInterface>();
      fixedInside.try_emplace(loop, outer->getLoc());
    }
  for (Operation *loop : loops) {
    Emitter inner(loop);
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
