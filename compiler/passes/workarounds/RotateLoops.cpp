// texel-rotate-loops: see Passes.td.
#include "compiler/passes/Loops.h"
#include "compiler/passes/workarounds/Passes.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

bool computesResultInTest(scf::WhileOp loop) {
  return llvm::any_of(llvm::zip(loop.getResults(), loop.getConditionOp().getArgs()), [&](auto pair) {
    auto [result, source] = pair;
    return !result.use_empty() && source.getDefiningOp() && loop->isAncestor(source.getDefiningOp());
  });
}

void rotate(scf::WhileOp loop) {
  Emitter emit(loop);
  size_t carriedCount = loop.getInits().size();
  SmallVector<Value> state = loop.getInits();
  for (Type type : loop.getResultTypes())
    state.push_back(emit.zero(type));
  state.push_back(emit.boolean(true));

  auto test = [](OpBuilder &builder, Location location, ValueRange values) {
    scf::ConditionOp::create(builder, location, values.back(), values);
  };
  auto body = [&](OpBuilder &builder, Location location, ValueRange values) {
    ValueRange carried = values.take_front(carriedCount);
    auto end = scf::YieldOp::create(builder, location);
    SmallVector<Value> tested = spliceBefore(end, *loop.getBeforeBody(), carried);
    ValueRange results = ValueRange(tested).drop_front();
    Emitter inner(end);
    auto step = scf::IfOp::create(inner, carried.getTypes(), tested[0], true, true);
    inner.setInsertionPointToEnd(step.thenBlock());
    auto next = scf::YieldOp::create(inner);
    next->setOperands(spliceBefore(next, *loop.getAfterBody(), results));
    inner.setInsertionPointToEnd(step.elseBlock());
    scf::YieldOp::create(inner, carried);
    end.getResultsMutable().append(step.getResults());
    end.getResultsMutable().append(results);
    end.getResultsMutable().append(tested[0]);
  };
  auto rotated = scf::WhileOp::create(emit, ValueRange(state).getTypes(), state, test, body);
  replaceOp(loop, rotated.getResults().drop_front(carriedCount).drop_back());
}

} // namespace

LogicalResult rotateLoops(func::FuncOp kernel, Lowering &lowering) {
  for (scf::WhileOp loop : collect<scf::WhileOp>(kernel))
    if (computesResultInTest(loop) && worksAround(lowering, Workaround::LoopTest, loop.getLoc()))
      rotate(loop);
  return success();
}

} // namespace texel
