// texel-avoid-driver-faults: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/workarounds/Passes.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

/// The operations whose results only leave the kernel, by way of others that cannot move upper bits down.
DenseSet<Operation *> onlyStored(func::FuncOp kernel) {
  DenseSet<Operation *> found;
  SmallVector<Operation *> ops = collect<Operation *>(kernel);
  // A driver may hand a stored value straight to a later load.
  DenseSet<Value> usedOtherwise;
  for (Operation *op : ops)
    for (Value operand : op->getOperands())
      if (isa<MemRefType>(operand.getType()) && !isa<memref::StoreOp>(op))
        usedOtherwise.insert(operand);
  for (Operation *op : llvm::reverse(ops))
    if ((isa<memref::StoreOp>(op) && !usedOtherwise.contains(op->getOperand(1))) ||
        (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp,
             vector::ExtractOp>(op) &&
         llvm::all_of(op->getUsers(), [&](Operation *user) { return found.contains(user); })))
      found.insert(op);
  return found;
}

/// The driver moves a division into the arms of a selection, and there takes one lane's zero to spoil them
/// all.
Terms divideByLanes(Formula &emit, Operation *op, Lowering &lowering) {
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemUIOp>(op) || lanesOf(op->getResult(0).getType()) == 1 ||
      matchPattern(op->getOperand(1), m_Constant()) ||
      !worksAround(lowering, Workaround::VectorDivision, op->getLoc()))
    return {};
  Terms in = emit.termsOf(op->getOperands());
  return {eachLane(in[0].lanes(), [&](int64_t lane) {
    return emit.remake(op, {in[0][lane], in[1][lane]}, in[0].scalar())[0];
  })};
}

void mendSubgroupCount(func::FuncOp kernel, Lowering &lowering) {
  for (gpu::NumSubgroupsOp count : collect<gpu::NumSubgroupsOp>(kernel)) {
    if (!worksAround(lowering, Workaround::SubgroupCount, count.getLoc()))
      continue;
    Formula emit(count);
    Dim3 workgroup = Launch::of(kernel).size();
    Term size = emit.pinned(gpu::SubgroupSizeOp::create(emit, emit.getIndexType(), nullptr));
    Term needed = (size + (workgroup[0] * workgroup[1] * workgroup[2] - 1)) / size;
    replaceOp(count,
              emit.cast(max(emit.pinned(emit.clone(*count)->getResult(0)), needed), emit.getIndexType()));
  }
}

} // namespace

LogicalResult avoidDriverFaults(func::FuncOp kernel, Lowering &lowering) {
  DenseSet<Operation *> harmless = onlyStored(kernel);
  expandAll(kernel, [&](Formula &emit, Operation *op) {
    if (harmless.contains(op))
      return Terms();
    HelperScope scope(emit);
    Terms inWords = getElementTypeOrSelf(op->getResult(0)).isInteger(64) ? wideInWords(emit, op, lowering)
                                                                         : narrowInWords(emit, op, lowering);
    Terms results = inWords.empty() ? divideByLanes(emit, op, lowering) : inWords;
    if (!results.empty())
      scope.closeFor(op, valuesOf(results), helperFor(op, "in a form that no driver gets wrong"));
    return results;
  });
  hideOrigins(kernel, lowering);
  mendFunctionEdges(kernel, lowering);
  mendSubgroupCount(kernel, lowering);
  return success();
}

} // namespace texel
