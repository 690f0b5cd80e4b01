// texel-inline: see Passes.td.
#include "compiler/passes/source/Inline.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CFGToSCF.h"
#include "mlir/Transforms/RegionUtils.h"

namespace texel {
namespace {

/// Upstream can end a loop that nothing leaves only in a function's own body, and Texel refuses it anywhere.
LogicalResult checkReturns(Region &region) {
  if (llvm::any_of(region, [](Block &block) { return block.hasNoSuccessors(); }))
    return success();
  return region.back().back().emitError("no branch leaves this loop, so it never ends; give it an exit");
}

LogicalResult structure(FunctionOpInterface function) {
  SmallVector<Region *> unstructured;
  function->walk([&](Region *region) {
    if (!region->empty() && !region->hasOneBlock())
      unstructured.push_back(region);
  });
  for (Region *region : unstructured) {
    IRRewriter rewriter(function.getContext());
    (void)eraseUnreachableBlocks(rewriter, *region);
    ControlFlowToSCFTransformation transformation;
    DominanceInfo dominance;
    if (failed(checkReturns(*region)) || failed(transformCFGToSCF(*region, transformation, dominance)))
      return failure();
    if (!region->hasOneBlock())
      return region->back().back().emitError(
          "one way through these branches never ends; give every loop an exit");
  }
  return success();
}

} // namespace

LogicalResult inlineCalls(func::FuncOp function, function_ref<bool(func::CallOp, func::FuncOp callee)> test) {
  SymbolTableCollection symbols;
  DenseSet<Operation *> structured = {function};
  if (failed(structure(function)))
    return failure();
  SmallVector<func::CallOp> calls = collect<func::CallOp>(function);
  while (!calls.empty()) {
    func::CallOp call = calls.pop_back_val();
    auto callee = cast<func::FuncOp>(*calleeOf(call, symbols));
    if (!test(call, callee))
      continue;
    if (structured.insert(callee).second && failed(structure(callee)))
      return failure();
    IRMapping values;
    values.map(callee.getArguments(), call.getOperands());
    OpBuilder builder(call);
    for (Operation &op : callee.front().without_terminator())
      llvm::append_range(calls, collect<func::CallOp>(builder.clone(op, values)));
    SmallVector<Value> results;
    for (auto [returned, result] : llvm::zip(callee.front().back().getOperands(), call.getResults())) {
      results.push_back(values.lookup(returned));
      // The caller's name says more than the callee's.
      if (Operation *op = returned.getDefiningOp();
          op && op->getNumResults() == 1 && !nameOr(result, "").empty())
        results.back().setLoc(stepsOf(op->getLoc()));
    }
    replaceOp(call, results);
  }
  function.walk([](Operation *op) {
    if (isa<scf::ExecuteRegionOp, memref::AllocaScopeOp>(op))
      replaceOp(op, spliceBefore(op, op->getRegion(0).front()));
  });
  return success();
}

LogicalResult inlineHelpers(func::FuncOp kernel, Lowering &) {
  if (failed(inlineCalls(kernel, [](func::CallOp, func::FuncOp) { return true; })))
    return failure();
  for (func::FuncOp helper : llvm::make_early_inc_range(kernel->getBlock()->getOps<func::FuncOp>()))
    if (helper != kernel)
      helper.erase();
  return success();
}

} // namespace texel
