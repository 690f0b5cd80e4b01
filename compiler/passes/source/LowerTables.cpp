// texel-lower-tables: see Passes.td.
#include "compiler/frontend/Globals.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Passes.h"

namespace texel {
namespace {

/// Leaves no global but constant ones.
LogicalResult settleGlobals(func::FuncOp kernel) {
  for (memref::GlobalOp global : llvm::make_early_inc_range(kernel->getBlock()->getOps<memref::GlobalOp>())) {
    if (global.getConstant())
      continue;
    if (spaceOf(global.getType()) != Space::Workgroup) {
      if (llvm::is_contained(variablesOf(kernel), global))
        return global.emitError(
            "this global needs a buffer, which host code allocates; run texel-to-program");
      global.setConstant(true);
      continue;
    }
    auto top = OpBuilder::atBlockBegin(&kernel.front());
    Value shared = memref::AllocOp::create(top, global.getLoc(), global.getType());
    for (memref::GetGlobalOp use : collect<memref::GetGlobalOp>(kernel))
      if (use.getName() == global.getName())
        replaceOp(use, shared);
    global.erase();
  }
  return success();
}

} // namespace

LogicalResult lowerTables(func::FuncOp kernel, Lowering &) {
  if (failed(settleGlobals(kernel)))
    return failure();
  SymbolTable symbols(kernel->getParentOp());
  DenseMap<Attribute, memref::GlobalOp> globals;
  for (arith::ConstantOp constant : collect<arith::ConstantOp>(kernel)) {
    auto tensor = dyn_cast<RankedTensorType>(constant.getType());
    if (!tensor)
      continue;
    auto type = MemRefType::get(tensor.getShape(), tensor.getElementType());
    Emitter emit(constant);
    memref::GlobalOp &global = globals[constant.getValue()];
    if (!global) {
      OpBuilder detached(kernel.getContext());
      global = memref::GlobalOp::create(detached, constant.getLoc(), "table", emit.getStringAttr("private"),
                                        type, constant.getValue(), true, nullptr);
      symbols.insert(global, kernel->getIterator());
    }
    Value table = memref::GetGlobalOp::create(emit, type, global.getName());
    for (Operation *user : llvm::make_early_inc_range(constant->getUsers())) {
      Emitter before(user);
      StringRef name = user->getName().getStringRef();
      if (name == "tensor.extract")
        replaceOp(user, memref::LoadOp::create(before, table, user->getOperands().drop_front()).getResult());
      else if (name == "tensor.dim")
        replaceOp(user, memref::DimOp::create(before, table, user->getOperand(1)).getResult());
      else if (isa<vector::TransferReadOp, vector::GatherOp>(user))
        user->setOperand(0, table);
      else
        return user->emitError(
            "a tensor may only be read by tensor.extract; use a constant memref.global here");
    }
    constant.erase();
  }
  return success();
}

} // namespace texel
