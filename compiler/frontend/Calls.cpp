#include "compiler/frontend/Calls.h"
#include "compiler/dialect/Graphics.h"

namespace texel {
namespace {

/// Follows a memref forwards. `top` is the operation of the first function under which a use happens.
class AccessFinder {
public:
  explicit AccessFinder(Value memref) : home_(memref.getParentBlock()) { follow(memref, nullptr); }

  Access run() {
    while (!pending_.empty()) {
      auto [value, top] = pending_.pop_back_val();
      for (OpOperand &use : value.getUses()) {
        Operation *here = home_->findAncestorOpInBlock(*use.getOwner());
        visit(use, here ? here : top);
      }
    }
    return access_;
  }

private:
  void follow(Value value, Operation *top) {
    if (isa<BaseMemRefType>(value.getType()) && seen_.insert({value, top}).second)
      pending_.emplace_back(value, top);
  }

  void visit(OpOperand &use, Operation *top) {
    Operation *op = use.getOwner();
    if (FunctionOpInterface callee = calleeOf(op, symbols_)) {
      auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
      unsigned position =
          use.getOperandNumber() - (launch ? launch.getKernelOperands().getBeginOperandIndex() : 0);
      if (!callee.isExternal())
        follow(callee.getArgument(position), top);
      // A helper may hand back what it was given.
      for (Value result : op->getResults())
        follow(result, top);
    } else if (auto branch = dyn_cast<BranchOpInterface>(op)) {
      if (std::optional<BlockArgument> argument = branch.getSuccessorBlockArgument(use.getOperandNumber()))
        follow(*argument, top);
    } else if (makesView(op) || isa<arith::SelectOp>(op)) {
      follow(op->getResult(0), top);
    } else if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
      followLoop(loop, use.getOperandNumber() + loop.getInits().size() - op->getNumOperands(), top);
    } else if (auto condition = dyn_cast<scf::ConditionOp>(op)) {
      follow(condition.getParentOp().getAfterArguments()[use.getOperandNumber() - 1], top);
      follow(condition.getParentOp().getResult(use.getOperandNumber() - 1), top);
    } else if (op->hasTrait<OpTrait::IsTerminator>() &&
               !(isa<func::ReturnOp>(op) && op->getParentRegion() == home_->getParent())) {
      if (auto parent = dyn_cast<LoopLikeOpInterface>(op->getParentOp()))
        followLoop(parent, use.getOperandNumber(), top);
      else if (use.getOperandNumber() < op->getParentOp()->getNumResults())
        follow(op->getParentOp()->getResult(use.getOperandNumber()), top);
    } else {
      record(use, top);
    }
  }

  void followLoop(LoopLikeOpInterface loop, size_t position, Operation *top) {
    if (position < loop.getRegionIterArgs().size())
      follow(loop.getRegionIterArgs()[position], top);
    if (!isa<scf::WhileOp>(loop) && position < loop->getNumResults())
      follow(loop->getResult(position), top);
  }

  void record(OpOperand &use, Operation *top) {
    Operation *op = use.getOwner();
    bool atomic = isAtomic(op);
    bool reads = atomic || isa<func::ReturnOp>(op) || hasEffect<MemoryEffects::Read>(op, use.get());
    bool writes = hasEffect<MemoryEffects::Write>(op, use.get());
    access_.atomic |= atomic;
    access_.read |= reads;
    access_.stored |= writes && !atomic;
    access_.sampled |= isa<SampleOp, GatherOp>(op);
    if (!reads && !writes)
      return;
    if (top && (!first_ || top->isBeforeInBlock(first_))) {
      first_ = top;
      access_.readFirst = false;
    }
    access_.readFirst |= reads && (!top || top == first_);
  }

  Block *home_;
  SymbolTableCollection symbols_;
  SmallVector<std::pair<Value, Operation *>> pending_;
  DenseSet<std::pair<Value, Operation *>> seen_;
  Operation *first_ = nullptr;
  Access access_;
};

} // namespace

FunctionOpInterface calleeOf(Operation *op, SymbolTableCollection &symbols) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, call.getCalleeAttr());
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    return symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, launch.getKernel());
  if (auto launch = dyn_cast<DispatchOp>(op))
    return symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, launch.getKernel());
  return {};
}

SmallVector<FunctionOpInterface> reachableFunctions(FunctionOpInterface root) {
  SymbolTableCollection symbols;
  SetVector<FunctionOpInterface> functions;
  functions.insert(root);
  for (size_t i = 0; i < functions.size(); ++i)
    functions[i]->walk([&](Operation *op) {
      if (FunctionOpInterface callee = calleeOf(op, symbols); callee && !callee.isExternal())
        functions.insert(callee);
    });
  return SmallVector<FunctionOpInterface>(functions.getArrayRef());
}

bool reachesOperation(FunctionOpInterface root, function_ref<bool(Operation *)> test) {
  return llvm::any_of(reachableFunctions(root), [&](FunctionOpInterface function) {
    auto visit = [&](Operation *op) {
      return op != function && test(op) ? WalkResult::interrupt() : WalkResult::advance();
    };
    return function->walk(visit).wasInterrupted();
  });
}

func::FuncOp kernelOf(BlockArgument argument) {
  return cast<func::FuncOp>(argument.getOwner()->getParentOp());
}

bool isAtomic(Operation *op) { return isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op); }

bool makesView(Operation *op) {
  return isa_and_present<ViewLikeOpInterface, memref::TransposeOp, LevelOp>(op);
}

Value rootOf(Value memref) {
  while (makesView(memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

bool isOwnMemory(Value root) {
  if (auto argument = dyn_cast<BlockArgument>(root))
    return isa<func::FuncOp>(argument.getOwner()->getParentOp());
  return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(root.getDefiningOp());
}

SmallVector<Value, 2> sourcesOf(Value memref) {
  auto result = dyn_cast<OpResult>(memref);
  Operation *op = result ? result.getOwner() : memref.getParentBlock()->getParentOp();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op); loop && !isa<scf::WhileOp>(op)) {
    // Results and carried arguments alike end with the last carried value.
    size_t fromEnd =
        result ? op->getNumResults() - result.getResultNumber()
               : memref.getParentBlock()->getNumArguments() - cast<BlockArgument>(memref).getArgNumber();
    if (fromEnd <= loop.getInits().size() && fromEnd <= loop.getYieldedValues().size())
      return {loop.getInits().take_back(fromEnd)[0], loop.getYieldedValues().take_back(fromEnd)[0]};
  }
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return {branch.thenYield().getOperand(result.getResultNumber()),
            branch.elseYield().getOperand(result.getResultNumber())};
  if (auto choice = dyn_cast<arith::SelectOp>(op))
    return {choice.getTrueValue(), choice.getFalseValue()};
  return {};
}

bool keepsIndices(Operation *op) {
  return isa_and_present<memref::CastOp, memref::MemorySpaceCastOp, memref::AssumeAlignmentOp>(op);
}

Value withoutCasts(Value memref) {
  while (keepsIndices(memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

Access accessOf(Value memref) { return AccessFinder(memref).run(); }

bool needsInvocations(FunctionOpInterface function) {
  return reachesOperation(function, [](Operation *op) {
    return (isa_and_present<gpu::GPUDialect>(op->getDialect()) && !isa<gpu::PrintfOp>(op)) ||
           meetsSubgroup(op);
  });
}

} // namespace texel
