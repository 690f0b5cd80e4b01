#include "compiler/passes/contractions/Nests.h"

#include "compiler/passes/Loops.h"

namespace texel {
namespace {

/// Whether a load gives back what a store was given.
bool keepsValues(BlockArgument memref) {
  ImageAttr image = imageOf(memref);
  return !image || image.getFormat() == losslessFormat(*elementTypeOf(getElementTypeOrSelf(memref)));
}

/// The element's value before the nest. A store just before is superseded, and goes.
Value firstValue(scf::ForOp nest, LoadOp load) {
  for (Operation *op = nest->getPrevNode(); op; op = op->getPrevNode()) {
    if (auto store = dyn_cast<StoreOp>(op); store && store.getMemref() == load.getMemref() &&
                                            llvm::equal(store.getIndices(), load.getIndices())) {
      Value value = store.getValue();
      store.erase();
      return value;
    }
    if (!isMemoryEffectFree(op))
      break;
  }
  return OpBuilder(nest).clone(*load)->getResult(0);
}

bool testsIds(Value condition) {
  if (auto both = condition.getDefiningOp<arith::AndIOp>())
    return testsIds(both.getLhs()) && testsIds(both.getRhs());
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  return test && axisOfId(test.getLhs()) && test.getPredicate() != arith::CmpIPredicate::eq;
}

} // namespace

std::optional<unsigned> axisOfId(Value value) {
  auto cast = value.getDefiningOp<arith::IndexCastOp>();
  auto id = cast && value.getType().isInteger(32) ? cast.getIn().getDefiningOp<gpu::GlobalIdOp>() : nullptr;
  return id ? std::optional(static_cast<unsigned>(id.getDimension())) : std::nullopt;
}

SmallVector<scf::ForOp> onlyNest(func::FuncOp kernel) {
  SmallVector<scf::ForOp> nest;
  SmallVector<LoopLikeOpInterface> innerFirst = collect<LoopLikeOpInterface>(kernel);
  for (LoopLikeOpInterface op : llvm::reverse(innerFirst)) {
    auto loop = dyn_cast<scf::ForOp>(*op);
    if (!loop || (!nest.empty() && loop->getParentOp() != nest.back()))
      return {};
    nest.push_back(loop);
  }
  return nest;
}

void carrySumInRegister(MutableArrayRef<scf::ForOp> nest) {
  SmallVector<StoreOp> stores = collect<StoreOp>(nest.front());
  // With no other result, what an element out of range would have loaded reaches only stores that are
  // dropped.
  if (stores.size() != 1 || llvm::any_of(nest, [](scf::ForOp loop) { return loop.getNumResults() != 0; }))
    return;
  StoreOp store = stores[0];
  BlockArgument memref = asArgument(store.getMemref());
  if (!memref || !keepsValues(memref) || store->getParentOp() != nest.back())
    return;
  SmallVector<Operation *> others = llvm::filter_to_vector(
      memref.getUsers(), [&](Operation *user) { return user != store && nest.front()->isAncestor(user); });
  auto load = others.size() == 1 ? dyn_cast<LoadOp>(others[0]) : nullptr;
  if (!load || load.getLevel() || load->getBlock() != store->getBlock() || !load->isBeforeInBlock(store) ||
      !llvm::equal(load.getIndices(), store.getIndices()) ||
      !llvm::all_of(store.getIndices(), [&](Value index) { return hoistBefore(nest.front(), index); }))
    return;

  IRRewriter rewriter(store.getContext());
  Value sum = firstValue(nest.front(), load);
  for (scf::ForOp &loop : nest) {
    loop = cast<scf::ForOp>(**loop.replaceWithAdditionalIterOperands(rewriter, sum, false));
    sum = loop.getRegionIterArg(0);
  }
  replaceOp(load, sum);
  sum = store.getValue();
  for (scf::ForOp loop : llvm::reverse(nest)) {
    loop.getBody()->getTerminator()->setOperand(0, sum);
    sum = loop.getResult(0);
  }
  store->moveAfter(nest.front());
  store.getValueMutable().assign(sum);
}

void liftFromTestsOfIds(scf::ForOp loop) {
  while (auto test = dyn_cast<scf::IfOp>(loop->getParentOp())) {
    if (test.elseBlock() || !testsIds(test.getCondition()))
      return;
    Block *inside = test.thenBlock();
    test->getBlock()->getOperations().splice(test->getIterator(), inside->getOperations(), inside->begin(),
                                             std::next(loop->getIterator()));
  }
}

} // namespace texel
