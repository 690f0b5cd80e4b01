#include "compiler/passes/contractions/Contraction.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Ranges.h"
#include "compiler/passes/contractions/Nests.h"

namespace texel {
namespace {

bool readsMemory(Operation *op) {
  return isa<LoadOp, ImageInstructionOp>(op) && !hasEffect<MemoryEffects::Write>(op);
}

/// Whether the operations do nothing but compute, read and, if `mayWrite`, write.
bool isPlain(ArrayRef<Operation *> ops, bool mayWrite) {
  auto allowed = [&](Operation *op) {
    return isa<scf::IfOp, scf::ForOp>(op) || readsMemory(op) || isMemoryEffectFree(op) ||
           (mayWrite && (isa<StoreOp>(op) || isAtomic(op)));
  };
  return llvm::all_of(ops, [&](Operation *op) { return llvm::all_of(collect<Operation *>(op), allowed); });
}

/// The operands of `op` and of all that it holds.
SmallVector<Value> inputsOf(Operation *op) {
  SmallVector<Value> inputs;
  op->walk([&](Operation *inner) { llvm::append_range(inputs, inner->getOperands()); });
  return inputs;
}

/// Whether each loop hands its sums to the next, and takes them back, untouched.
bool carriesStraightThrough(ArrayRef<scf::ForOp> loops) {
  for (size_t depth = 1; depth < loops.size(); ++depth) {
    scf::ForOp outer = loops[depth - 1];
    scf::ForOp inner = loops[depth];
    if (!llvm::equal(outer.getRegionIterArgs(), inner.getInitArgs()) ||
        !llvm::equal(outer.getYieldedValues(), inner.getResults()) ||
        !llvm::all_of(outer.getRegionIterArgs(), [](Value sum) { return sum.hasOneUse(); }))
      return false;
  }
  return loops[0]->getNumResults() != 0;
}

class Finder {
public:
  explicit Finder(SmallVector<scf::ForOp> loops) { found_.loops = std::move(loops); }

  std::variant<Contraction, std::string> run() {
    scf::ForOp nest = found_.outermost();
    for (scf::ForOp loop : found_.loops)
      if (!hoistBefore(nest, loop.getLowerBound()) || !hoistBefore(nest, loop.getUpperBound()))
        return "the bounds of its loops vary";
    for (Operation &op : nest->getBlock()->without_terminator())
      if (&op != nest)
        (op.isBeforeInBlock(nest) ? found_.prologue : found_.epilogue).push_back(&op);
    if (!isPlain(found_.prologue, false) || !isPlain({nest}, false) || !isPlain(found_.epilogue, true))
      return "the kernel does more than read, sum and then write";
    if (!carriesStraightThrough(found_.loops))
      return "its loops do not carry one running sum";

    llvm::for_each(found_.prologue, [&](Operation *op) { analyze(op, false); });
    analyzeLoop(nest);
    for (Operation *op : found_.epilogue)
      op->walk([&](Operation *inner) { analyze(inner, false); });
    if (!llvm::all_of(found_.loops, [&](scf::ForOp loop) { return runsAlike(loop); }))
      return "the bounds of its loops vary";

    found_.step = workFor(found_.innermost().getYieldedValues(), [&](Value value) { return share(value); });
    found_.depthwise = !hasCrossingFactors();
    if (found_.depthwise && !hasWeightsAlongRows())
      return "it lacks two factors that points share along different axes of the grid";
    return std::move(found_);
  }

private:
  Dependence of(Value value) const { return found_.dependences.lookup(value); }

  void analyze(Operation *op, bool inNest) {
    Dependence dependence;
    for (Value input : inputsOf(op))
      dependence.add(of(input));
    op->walk([&](Operation *inner) {
      dependence.loaded |= inNest && readsMemory(inner);
      dependence.own |= readsMemory(inner) && !isConstantMemory(inner->getOperand(0));
    });
    if (auto id = dyn_cast<gpu::GlobalIdOp>(op))
      dependence.axes.set(static_cast<size_t>(id.getDimension()));
    if (std::optional<unsigned> axis = op->getNumResults() == 1 ? axisOfId(op->getResult(0)) : std::nullopt)
      found_.ids[*axis] = op->getResult(0);
    if (auto quotient = dyn_cast<arith::DivUIOp>(op);
        quotient && !found_.batch && axisOfId(quotient.getLhs()) == 2 && of(quotient.getRhs()).isUniform() &&
        llvm::is_contained(found_.prologue, op)) {
      found_.batch = quotient;
      dependence = {.batch = true};
    }
    for (Value result : op->getResults())
      found_.dependences[result] = dependence;
  }

  void analyzeLoop(scf::ForOp loop) {
    found_.dependences[loop.getInductionVar()].counted = true;
    for (Value sum : loop.getRegionIterArgs())
      found_.dependences[sum].own = true;
    for (Value sum : loop.getResults())
      found_.dependences[sum].own = true;
    for (Operation &op : loop.getBody()->without_terminator()) {
      if (auto inner = dyn_cast<scf::ForOp>(op)) {
        analyzeLoop(inner);
        continue;
      }
      op.walk([&](Operation *part) { analyze(part, true); });
      body_.push_back(&op);
      for (Value result : op.getResults())
        if (of(result).loaded)
          spanned_ |= of(result).axes;
    }
  }

  bool runsAlike(scf::ForOp loop) const {
    return of(loop.getLowerBound()).isUniform() && of(loop.getUpperBound()).isUniform() &&
           getConstantIntValue(loop.getStep()) > 0 && loop.getStep().getType().isInteger(32) &&
           !loop.getUnsignedCmp();
  }

  /// The operations of the nest that `values` need, in order, short of those that `isGiven`.
  SmallVector<Operation *> workFor(ValueRange values, function_ref<bool(Value)> isGiven) const {
    SetVector<Value> pending;
    pending.insert_range(values);
    DenseSet<Operation *> needed;
    for (size_t i = 0; i < pending.size(); ++i)
      if (Operation *op = pending[i].getDefiningOp(); llvm::is_contained(body_, op) && !isGiven(pending[i])) {
        needed.insert(op);
        pending.insert_range(inputsOf(op));
      }
    return llvm::filter_to_vector(body_, [&](Operation *op) { return needed.contains(op); });
  }

  /// Makes the value a factor if points have it in common.
  bool share(Value value) {
    Dependence dependence = of(value);
    if (!dependence.loaded || !dependence.counted || dependence.own || dependence.axes == spanned_ ||
        !elementTypeOf(value.getType()))
      return false;
    Factor factor{value, dependence.axes, workFor(value, [](Value) { return false; })};
    for (Operation *op : factor.work)
      for (LoadOp load : collect<LoadOp>(op))
        factor.liesAlongSum &= load.getIndices().empty() || of(load.getIndices().back()).axes.none() ||
                               movesOneForOne(load.getIndices().back());
    found_.factors.push_back(std::move(factor));
    return true;
  }

  /// Whether an index is `point * stride + counter`, as in a matrix that is stored as one row.
  bool movesOneForOne(Value index) const {
    return llvm::all_of(Linear::of(index).terms, [&](const Linear::Term &term) {
      return of(term.value).axes.none() || term.value.getDefiningOp<arith::MulIOp>() ||
             std::abs(int64_t{term.factor}) > kNearbyElements;
    });
  }

  bool hasCrossingFactors() const {
    return llvm::any_of(found_.factors, [&](const Factor &a) {
      return llvm::any_of(found_.factors, [&](const Factor &b) {
        return (a.axes & ~b.axes).any() && (b.axes & ~a.axes).any();
      });
    });
  }

  /// As with channels last. With channels first each layer is a stencil, which has a better schedule.
  bool hasWeightsAlongRows() const {
    return spanned_.all() &&
           llvm::any_of(found_.factors, [](const Factor &factor) { return factor.axes == 1; });
  }

  /// Elements this far apart may still share a line of the cache.
  static constexpr int64_t kNearbyElements = 4;

  Contraction found_;
  /// The nest's operations but its loops, in order.
  SmallVector<Operation *> body_;
  /// The axes along which anything that the nest loads varies.
  Axes spanned_;
};

} // namespace

void Dependence::add(const Dependence &other) {
  axes |= other.axes;
  batch |= other.batch;
  loaded |= other.loaded;
  counted |= other.counted;
  own |= other.own;
}

bool Contraction::sharesWithinBatch() const {
  return llvm::any_of(factors, [&](const Factor &factor) {
    return dependences.lookup(factor.value).batch && !factor.axes[2];
  });
}

std::variant<Contraction, std::string> findContraction(func::FuncOp kernel, const Choices &choices) {
  for (BlockArgument argument : kernel.getArguments())
    if (hasAttribute(argument, attr::kVolatile) || hasAttribute(argument, attr::kCoherent))
      return cat("invocations may talk to each other through '", argumentName(argument), "'");
  SmallVector<scf::ForOp> loops = onlyNest(kernel);
  if (loops.empty())
    return "the kernel's loops are not one nest";
  carrySumInRegister(loops);
  // Points that the test would have stopped then read too.
  if (!choices.unchecked)
    liftFromTestsOfIds(loops[0]);
  if (loops[0]->getParentOp() != kernel)
    return "its loops run under a condition";
  return Finder(std::move(loops)).run();
}

} // namespace texel
