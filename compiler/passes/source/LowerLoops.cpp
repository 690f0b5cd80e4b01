// texel-lower-loops: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"

namespace texel {
namespace {

void lowerParallel(scf::ParallelOp loop) {
  auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
  auto body = [&](OpBuilder &builder, Location location, ValueRange counters, ValueRange carried) {
    Operation *place = arith::ConstantIndexOp::create(builder, location, 0);
    SmallVector<Value> parts = spliceBefore(place, *loop.getBody(), counters);
    scf::ValueVector next;
    for (auto [region, sum, part] : llvm::zip(reduce.getReductions(), carried, parts))
      next.push_back(spliceBefore(place, region.front(), {sum, part})[0]);
    place->erase();
    return next;
  };
  OpBuilder builder(loop);
  replaceOp(loop, scf::buildLoopNest(builder, stepsOf(loop.getLoc()), loop.getLowerBound(),
                                     loop.getUpperBound(), loop.getStep(), loop.getInitVals(), body)
                      .results);
}

void lowerSwitch(scf::IndexSwitchOp choice) {
  Emitter emit(choice);
  Operation *outermost = nullptr;
  for (auto [value, region] : llvm::zip(choice.getCases(), choice.getCaseRegions())) {
    Value matches =
        emit.compare(arith::CmpIPredicate::eq, choice.getArg(), emit.like(choice.getArg(), value));
    auto branch = scf::IfOp::create(emit, choice.getResultTypes(), matches, false, false);
    branch.getThenRegion().takeBody(region);
    if (outermost)
      scf::YieldOp::create(emit, branch.getResults());
    else
      outermost = branch;
    emit.createBlock(&branch.getElseRegion());
  }
  if (!outermost)
    return replaceOp(choice, spliceBefore(choice, choice.getDefaultBlock()));
  emit.getBlock()->getOperations().splice(emit.getBlock()->end(), choice.getDefaultBlock().getOperations());
  replaceOp(choice, outermost->getResults());
}

void lowerCopy(memref::CopyOp copy) {
  Emitter emit(copy);
  SmallVector<Value> indices;
  for (int64_t dimension = 0; dimension < cast<MemRefType>(copy.getTarget().getType()).getRank();
       ++dimension) {
    Value size = memref::DimOp::create(emit, copy.getTarget(), dimension);
    auto loop = scf::ForOp::create(emit, emit.like(size, 0), size, emit.like(size, 1));
    indices.push_back(loop.getInductionVar());
    emit.setInsertionPointToStart(loop.getBody());
  }
  memref::StoreOp::create(emit, memref::LoadOp::create(emit, copy.getSource(), indices), copy.getTarget(),
                          indices);
  copy.erase();
}

} // namespace

LogicalResult lowerLoops(func::FuncOp kernel, Lowering &) {
  if (failed(lowerToParallelLoops(kernel, Spread::Never)))
    return failure();
  for (Operation *op : collect<Operation *>(kernel))
    TypeSwitch<Operation *>(op)
        .Case<scf::ParallelOp>(lowerParallel)
        .Case<scf::IndexSwitchOp>(lowerSwitch)
        .Case<memref::CopyOp>(lowerCopy)
        .Case<memref::DeallocOp>([](memref::DeallocOp release) { release.erase(); });
  unnameSteps(kernel);
  return success();
}

} // namespace texel
