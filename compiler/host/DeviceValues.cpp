#include "compiler/host/DeviceValues.h"

#include "compiler/frontend/Calls.h"

namespace texel {

bool DeviceValues::contains(Value value) {
  if (auto found = known_.find(value); found != known_.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  bool onDevice = false;
  if (auto load = dyn_cast_if_present<memref::LoadOp>(op)) {
    Value root = rootOf(load.getMemref());
    bool isInput = isa<BlockArgument>(root) && isa<func::FuncOp>(root.getParentBlock()->getParentOp());
    onDevice = root.getDefiningOp<memref::GetGlobalOp>() || (isInput && !accessOf(root).written());
  } else if (op && op->getNumRegions() == 0 && isMemoryEffectFree(op)) {
    onDevice = isa<memref::GetGlobalOp>(op) || isa<TensorType>(value.getType()) ||
               (makesView(op) && !isa<memref::CastOp, memref::MemorySpaceCastOp>(op)) ||
               llvm::any_of(op->getOperands(), [&](Value operand) { return contains(operand); });
  }
  return known_[value] = onDevice;
}

} // namespace texel
