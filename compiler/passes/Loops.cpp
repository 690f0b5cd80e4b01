#include "compiler/passes/Loops.h"

#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

constexpr size_t kMaxHoistedOperations = 64;

bool gatherHoistable(Operation *place, Value value, SetVector<Operation *> &order, size_t &budget) {
  if (!place->isAncestor(value.getParentBlock()->getParentOp()))
    return true;
  Operation *op = value.getDefiningOp();
  if (order.contains(op))
    return true;
  if (!op || budget == 0 || op->getNumRegions() != 0 || !isPure(op) || isa<gpu::SubgroupBroadcastOp>(op))
    return false;
  --budget;
  for (Value operand : op->getOperands())
    if (!gatherHoistable(place, operand, order, budget))
      return false;
  order.insert(op);
  return true;
}

} // namespace

std::optional<uint64_t> tripCount(scf::ForOp loop) {
  APInt low;
  APInt high;
  APInt step;
  if (!matchPattern(loop.getLowerBound(), m_ConstantInt(&low)) ||
      !matchPattern(loop.getUpperBound(), m_ConstantInt(&high)) ||
      !matchPattern(loop.getStep(), m_ConstantInt(&step)))
    return std::nullopt;
  if (loop.getUnsignedCmp() ? low.uge(high) : low.sge(high))
    return 0;
  if (step.isZero() || (step.isNegative() && !loop.getUnsignedCmp()))
    return std::nullopt;
  return (((high - low).getZExtValue() - 1) / step.getZExtValue()) + 1;
}

void unroll(scf::ForOp loop) {
  uint64_t trips = *tripCount(loop);
  Emitter emit(loop);
  int64_t low = *getConstantIntValue(loop.getLowerBound());
  int64_t step = *getConstantIntValue(loop.getStep());
  SmallVector<Value> carried = loop.getInitArgs();
  for (uint64_t trip = 0; trip < trips; ++trip) {
    IRMapping values;
    values.map(loop.getInductionVar(), emit.like(loop.getStep(), low + (static_cast<int64_t>(trip) * step)));
    values.map(loop.getRegionIterArgs(), carried);
    for (Operation &op : loop.getBody()->without_terminator())
      emit.clone(op, values);
    carried = llvm::map_to_vector(loop.getYieldedValues(),
                                  [&](Value value) { return values.lookupOrDefault(value); });
  }
  replaceOp(loop, carried);
}

scf::WhileOp toWhile(scf::ForOp loop) {
  Emitter emit(loop);
  auto less = loop.getUnsignedCmp() ? arith::CmpIPredicate::ult : arith::CmpIPredicate::slt;
  SmallVector<Value> carried = {loop.getLowerBound()};
  llvm::append_range(carried, loop.getInitArgs());
  auto test = [&](OpBuilder &builder, Location location, ValueRange values) {
    Emitter inner(location, builder);
    scf::ConditionOp::create(inner, inner.compare(less, values[0], loop.getUpperBound()), values);
  };
  auto body = [&](OpBuilder &builder, Location location, ValueRange values) {
    Emitter inner(location, builder);
    HelperScope scope(inner);
    Value more =
        inner.compare(arith::CmpIPredicate::ugt, inner.sub(loop.getUpperBound(), values[0]), loop.getStep());
    Value next = inner.select(more, inner.add(values[0], loop.getStep()), loop.getUpperBound());
    scope.close(next, nextIndexHelper());
    auto yield = scf::YieldOp::create(inner, next);
    yield->insertOperands(1, spliceBefore(yield, *loop.getBody(), values));
  };
  auto result = scf::WhileOp::create(emit, ValueRange(carried).getTypes(), carried, test, body);
  replaceOp(loop, result.getResults().drop_front());
  return result;
}

SmallVector<Value> spliceBefore(Operation *place, Block &block, ValueRange arguments) {
  for (auto [argument, value] : llvm::zip(block.getArguments(), arguments)) {
    passLabel(argument, value);
    argument.replaceAllUsesWith(value);
  }
  Operation *terminator = &block.back();
  SmallVector<Value> yielded = terminator->getOperands();
  place->getBlock()->getOperations().splice(place->getIterator(), block.getOperations(), block.begin(),
                                            terminator->getIterator());
  return yielded;
}

uint64_t sizeOf(Operation *op) {
  uint64_t size = 0;
  op->walk([&](Operation *) { ++size; });
  return size;
}

bool hoistBefore(Operation *place, Value value) {
  SetVector<Operation *> order;
  size_t budget = kMaxHoistedOperations;
  if (!gatherHoistable(place, value, order, budget))
    return false;
  for (Operation *op : order)
    op->moveBefore(place);
  return true;
}

} // namespace texel
