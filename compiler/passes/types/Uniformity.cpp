// Every value starts as uniform, and walks mark those that are not until one marks no more. That way a loop's
// counter stays uniform though it depends on itself.
#include "compiler/passes/types/Uniformity.h"

#include "compiler/passes/Launch.h"

namespace texel {
namespace {

bool isSameForAll(Operation *op) {
  return isa<gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp, gpu::SubgroupSizeOp, gpu::NumSubgroupsOp,
             gpu::AllReduceOp, memref::GetGlobalOp>(op);
}

bool dependsOnOperandsAlone(Operation *op) {
  if (isa<memref::LoadOp, ImageInstructionOp>(op))
    return isMemoryEffectFree(op) || isConstantMemory(op->getOperand(0));
  return isa<arith::ArithDialect, math::MathDialect, vector::VectorDialect, TexelDialect>(op->getDialect()) &&
         isMemoryEffectFree(op);
}

} // namespace

Uniformity::Uniformity(func::FuncOp kernel) {
  size_t known = 0;
  do {
    known = varying_.size();
    kernel.walk([&](Operation *op) { visit(op); });
  } while (known != varying_.size());
}

bool Uniformity::allReach(Operation *op) const {
  Operation *parent = op->getParentOp();
  return isa<func::FuncOp>(parent) || (!diverges(parent) && allReach(parent));
}

bool Uniformity::varies(ValueRange values) const {
  return llvm::any_of(values, [&](Value value) { return varying_.contains(value); });
}

void Uniformity::mark(ValueRange values, bool varying) {
  if (varying)
    varying_.insert_range(values);
}

void Uniformity::pass(ValueRange from, ValueRange to) {
  for (auto [source, target] : llvm::zip(from, to))
    mark(target, varies(source));
}

bool Uniformity::diverges(Operation *op) const {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return varies({loop.getLowerBound(), loop.getUpperBound(), loop.getStep()});
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return varies(loop.getConditionOp().getCondition());
  return !isa<scf::IfOp>(op) || varies(op->getOperands());
}

void Uniformity::visit(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    mark(loop.getInductionVar(), diverges(op));
    pass(loop.getInitArgs(), loop.getRegionIterArgs());
    pass(loop.getYieldedValues(), loop.getRegionIterArgs());
    pass(loop.getRegionIterArgs(), loop.getResults());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    pass(loop.getInits(), loop.getBeforeArguments());
    pass(loop.getYieldOp().getOperands(), loop.getBeforeArguments());
    pass(loop.getConditionOp().getArgs(), loop.getAfterArguments());
    pass(loop.getConditionOp().getArgs(), loop.getResults());
  } else if (isa<scf::IfOp>(op)) {
    for (Region &arm : op->getRegions())
      for (Block &block : arm)
        pass(block.getTerminator()->getOperands(), op->getResults());
  }
  if (op->getNumResults() != 0 && !isSameForAll(op))
    mark(op->getResults(),
         op->getNumRegions() != 0 ? diverges(op) : !dependsOnOperandsAlone(op) || varies(op->getOperands()));
}

} // namespace texel
