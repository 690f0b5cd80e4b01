// texel-rotate-loops: see Passes.td.
#include "compiler/frontend/Labels.h"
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

/// The driver copies such a vector in the loop's test, and then loses the copy in the same way.
bool shiftsVectors(LoopLikeOpInterface loop) {
  auto open = dyn_cast<scf::WhileOp>(*loop);
  return !loop->use_empty() &&
         llvm::any_of(llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues()), [&](auto pair) {
           auto [carried, next] = pair;
           if (auto passed = dyn_cast<BlockArgument>(next);
               open && passed && passed.getOwner() == open.getAfterBody())
             next = open.getConditionOp().getArgs()[passed.getArgNumber()];
           return isa<VectorType>(next.getType()) && next != carried &&
                  llvm::is_contained(loop.getRegionIterArgs(), next);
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
    for (auto [next, now] : llvm::zip(step.getResults(), carried))
      nameValue(next, "next_" + nameOr(now, "value"));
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
  nameValue(rotated.getAfterArguments().back(), "running");
  replaceOp(loop, rotated.getResults().drop_front(carriedCount).drop_back());
}

} // namespace

LogicalResult rotateLoops(func::FuncOp kernel, Lowering &lowering) {
  for (LoopLikeOpInterface loop : collect<LoopLikeOpInterface>(kernel)) {
    auto open = dyn_cast<scf::WhileOp>(*loop);
    if (((open && computesResultInTest(open)) || shiftsVectors(loop)) &&
        worksAround(lowering, Workaround::LoopTest, loop.getLoc()))
      rotate(open ? open : toWhile(cast<scf::ForOp>(*loop)));
  }
  return success();
}

} // namespace texel
