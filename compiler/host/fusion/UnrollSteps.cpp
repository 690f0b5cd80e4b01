#include "compiler/host/fusion/UnrollSteps.h"

#include "compiler/host/fusion/Grouping.h"
#include "compiler/passes/Loops.h"

namespace texel::fusion {

namespace {

/// With three turns, a pair of images that swap ends on the one that was not read; four and six split into
/// groups that go through a temporary.
constexpr int64_t kTurnsTogether[] = {3, 4, 6};
constexpr size_t kMaxLaunchesTogether = 18;
constexpr size_t kMaxUnrolledLaunches = 24;
/// For a loop whose length nothing tells.
constexpr int64_t kUsualTurns = 18;

/// A loop of `turns` copies of the body goes first, and leaves the rest to `loop`. Undone unless kept.
class Repetition {
public:
  Repetition(scf::ForOp loop, int64_t turns, Context &context)
      : loop_(loop), context_(context), operands_(loop->getOperands()) {
    Emitter emit(loop);
    Value low = loop.getLowerBound();
    Value step = loop.getStep();
    Value stride = emit.like(low, *getConstantIntValue(step) * turns);
    first_ = stride.getDefiningOp();
    // As an unsigned number, the difference is exact.
    Value span = emit.sub(emit.maxS(loop.getUpperBound(), low), low);
    Value end = emit.add(low, emit.mul(emit.divU(span, stride), stride));
    auto body = [&](OpBuilder &builder, Location location, Value counter, ValueRange initial) {
      Emitter inner(location, builder);
      SmallVector<Value> carried = initial;
      for (int64_t turn = 0; turn < turns; ++turn) {
        IRMapping values;
        values.map(loop.getInductionVar(), counter = turn == 0 ? counter : inner.add(counter, step));
        values.map(loop.getRegionIterArgs(), carried);
        for (Operation &op : loop.getBody()->without_terminator())
          inner.clone(op, values);
        carried = llvm::map_to_vector(loop.getYieldedValues(),
                                      [&](Value value) { return values.lookupOrDefault(value); });
      }
      scf::YieldOp::create(inner, carried);
    };
    repeated_ = scf::ForOp::create(emit, low, end, stride, loop.getInitArgs(), body);
    repeated_->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
    loop.setLowerBound(end);
    loop.getInitArgsMutable().assign(repeated_.getResults());
    context.forget(loop);
  }
  Repetition(const Repetition &) = delete;

  ~Repetition() {
    if (!first_)
      return;
    context_.forget(repeated_);
    context_.forget(loop_);
    loop_->setOperands(operands_);
    for (bool done = false; !done;) {
      done = loop_->getPrevNode() == first_;
      loop_->getPrevNode()->erase();
    }
  }

  Block &body() { return *repeated_.getBody(); }
  void keep() { first_ = nullptr; }

private:
  scf::ForOp loop_;
  Context &context_;
  SmallVector<Value> operands_;
  Operation *first_ = nullptr;
  scf::ForOp repeated_;
};

/// As `Grouping::cost`, with the number of launches that remain.
struct Cost {
  double missed = 0;
  double time = 0;
  size_t launches = 0;
};

Cost costOf(Block &body, Context &context) {
  Cost cost;
  for (const Chain &chain : Chain::allIn(body, context)) {
    Grouping grouping = chooseGroups(chain, context);
    cost = {cost.missed + grouping.cost.first, cost.time + grouping.cost.second,
            cost.launches + grouping.groups.size()};
  }
  return cost;
}

} // namespace

void unrollSteps(scf::ForOp loop, Context &context) {
  auto isPlain = [](Operation &op) {
    return op.getNumRegions() == 0 && (isa<DispatchOp>(op) || isMemoryEffectFree(&op));
  };
  size_t launches = llvm::range_size(loop.getBody()->getOps<DispatchOp>());
  int64_t step = getConstantIntValue(loop.getStep()).value_or(0);
  if (launches == 0 || !llvm::all_of(*loop.getBody(), isPlain) || loop.getUnsignedCmp() || step <= 0 ||
      step > UINT16_MAX || elementTypeOf(loop.getStep().getType())->bits < 32)
    return;

  std::optional<uint64_t> trips = tripCount(loop);
  Cost single = costOf(*loop.getBody(), context);
  std::pair best(single.missed, single.time);
  int64_t bestTurns = 1;
  for (int64_t turns : kTurnsTogether) {
    if (turns * launches > kMaxLaunchesTogether)
      break;
    Repetition trial(loop, turns, context);
    Cost together = costOf(trial.body(), context);
    double all = std::max<double>(trips.value_or(kUsualTurns), turns);
    double left = trips ? std::fmod(all, turns) : (turns - 1) / 2.0;
    auto perTurn = [&](double repeated, double alone) {
      return ((repeated / turns * (all - left)) + (alone * left)) / all;
    };
    std::pair cost(perTurn(together.missed, single.missed), perTurn(together.time, single.time));
    if (together.launches < turns * single.launches && cost < best) {
      best = cost;
      bestTurns = turns;
    }
  }
  if (bestTurns == 1)
    return;
  if (trips && *trips <= kMaxUnrolledLaunches / launches) {
    context.forget(context.host);
    unroll(loop);
  } else {
    Repetition(loop, bestTurns, context).keep();
  }
}

} // namespace texel::fusion
