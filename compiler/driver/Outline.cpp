#include "compiler/driver/Outline.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"

#include "mlir/Transforms/RegionUtils.h"

namespace texel {
namespace {

/// Whether it accesses memory outside any parallel loop.
bool accessesInSequence(Operation *root) {
  return root
      ->walk<WalkOrder::PreOrder>([](Operation *op) {
        if (isa<scf::ParallelOp>(op))
          return WalkResult::skip();
        bool accesses = isAtomic(op) || isa<memref::StoreOp, cf::AssertOp>(op);
        return accesses ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether it holds a launch, which one invocation could not run. Helpers are inlined by now.
bool launches(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return isa<func::CallOp, gpu::LaunchFuncOp>(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// The loops, outermost first, that hold only the next one and pure operations.
SmallVector<scf::ParallelOp> perfectNest(scf::ParallelOp outer) {
  SmallVector<scf::ParallelOp> nest = {outer};
  while (true) {
    auto others = llvm::make_filter_range(nest.back().getBody()->without_terminator(),
                                          [](Operation &op) { return !isMemoryEffectFree(&op); });
    auto inner = llvm::hasSingleElement(others) ? dyn_cast<scf::ParallelOp>(*others.begin()) : nullptr;
    if (!inner || inner.getNumResults() != 0 ||
        !llvm::all_of(inner->getOperands(), [&](Value bound) { return hoistBefore(outer, bound); }))
      return nest;
    nest.push_back(inner);
  }
}

/// Replaces the nest's counters by ids, leaving its body in `holder`; returns the grid.
SmallVector<Value, 3> mapToGrid(scf::ParallelOp outer, scf::ExecuteRegionOp holder) {
  SmallVector<scf::ParallelOp> nest = perfectNest(outer);
  // The grid is computed from the inner loops' bounds, which now stand just before the nest.
  holder->moveBefore(outer);
  Emitter host(holder);
  Emitter device(holder.getRegion().front().getTerminator());
  Value one = host.integer(host.getIndexType(), 1);
  SmallVector<Value, 3> grid(3, one);
  Value rest = gpu::GlobalIdOp::create(device, gpu::Dimension::z);
  unsigned axis = 0;
  // The last two loops run along x and y, and all others share z.
  for (scf::ParallelOp loop : llvm::reverse(nest))
    for (auto [counter, low, high, step] : llvm::reverse(llvm::zip(
             loop.getBody()->getArguments(), loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))) {
      Value trips = host.maxS(arith::CeilDivSIOp::create(host, host.sub(high, low), step), host.like(one, 0));
      grid[axis] = host.mul(grid[axis], trips);
      Value id = axis < 2 ? Value(gpu::GlobalIdOp::create(device, static_cast<gpu::Dimension>(axis++)))
                          : device.remU(rest, trips);
      if (id.getDefiningOp<arith::RemUIOp>())
        rest = device.divU(rest, trips);
      Value(counter).replaceAllUsesWith(device.add(device.mul(id, step), low));
    }
  outer->moveBefore(holder.getRegion().front().getTerminator());
  for (scf::ParallelOp loop : nest) {
    spliceBefore(loop, *loop.getBody());
    loop.erase();
  }
  return grid;
}

/// Turns what the region uses from outside into its arguments, and returns those. Constants and views are
/// made again inside, so that the kernel gets whole memrefs, each once.
SmallVector<Value> isolate(Region &region, DeviceValues &deviceValues) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(region, used);
  auto builder = OpBuilder::atBlockBegin(&region.front());
  SmallVector<Value> captured;
  IRMapping inside;
  std::function<void(Value)> bringIn = [&](Value value) {
    Operation *source = value.getDefiningOp();
    if (inside.contains(value))
      return;
    if (source &&
        (source->hasTrait<OpTrait::ConstantLike>() || makesView(source) || deviceValues.contains(value))) {
      llvm::for_each(source->getOperands(), bringIn);
      builder.clone(*source, inside);
    } else {
      inside.map(value, region.addArgument(value.getType(), value.getLoc()));
      captured.push_back(value);
    }
  };
  for (Value value : used) {
    bringIn(value);
    replaceAllUsesInRegionWith(value, inside.lookup(value), region);
  }
  return captured;
}

} // namespace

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

Operation *groupWithUsers(Operation *op, DeviceValues &deviceValues) {
  auto readsOnDevice = [&](Operation *inner) {
    bool reads = isa<memref::LoadOp>(inner) || (isa<scf::ParallelOp>(inner) && inner->getNumResults() != 0);
    return reads ? WalkResult::interrupt() : WalkResult::advance();
  };
  if (op->use_empty() || deviceValues.contains(op->getResult(0)) ||
      llvm::all_of(op->getResultTypes(), llvm::IsaPred<MemRefType>) ||
      !op->walk(readsOnDevice).wasInterrupted())
    return op;
  Block *block = op->getBlock();
  Operation *last = op;
  for (Operation *member = op; member != last->getNextNode(); member = member->getNextNode()) {
    if (member == block->getTerminator() || isa<memref::AllocOp>(member) || launches(member))
      return op;
    for (Operation *user : member->getUsers())
      if (Operation *top = block->findAncestorOpInBlock(*user); last->isBeforeInBlock(top))
        last = top;
  }
  op->emitWarning(
      "what this computes from memory stays on the device, so all up to its last use runs in one invocation; "
      "store it to a memref first to keep the rest parallel");
  Emitter emit(op);
  auto group = scf::IfOp::create(emit, emit.boolean(true), false);
  group.thenBlock()->getOperations().splice(group.thenBlock()->begin(), block->getOperations(),
                                            op->getIterator(), std::next(last->getIterator()));
  return group;
}

bool needsOutlining(Operation *op) {
  return op->getNumResults() == 0 && (isa<scf::ParallelOp>(op) || (accessesInSequence(op) && !launches(op)));
}

Outlined outline(Operation *op, DeviceValues &deviceValues, const std::string &name,
                 function_ref<std::string(Value)> nameOf) {
  Emitter emit(op);
  auto holder = scf::ExecuteRegionOp::create(emit, TypeRange());
  Block *body = emit.createBlock(&holder.getRegion());
  Operation *end = scf::YieldOp::create(emit);
  Outlined result;
  if (auto parallel = dyn_cast<scf::ParallelOp>(op)) {
    result.grid = mapToGrid(parallel, holder);
  } else {
    result.grid.assign(3, Emitter(holder).integer(emit.getIndexType(), 1));
    op->moveBefore(end);
  }

  result.operands = isolate(holder.getRegion(), deviceValues);

  auto entry = holder->getParentOfType<func::FuncOp>();
  emit.clearInsertionPoint();
  result.kernel = func::FuncOp::create(emit, name, emit.getFunctionType(body->getArgumentTypes(), {}));
  SymbolTable(entry->getParentOp()).insert(result.kernel, entry->getIterator());
  result.kernel.getBody().takeBody(holder.getRegion());
  // Every launch gives its own grid; this one keeps a loop inside from passing for a whole-image loop.
  result.kernel->setAttr("texel.grid", emit.getI64ArrayAttr({1}));
  for (auto [position, operand] : llvm::enumerate(result.operands)) {
    if (std::string given = nameOf(operand); !given.empty())
      result.kernel.setArgAttr(position, attr::kName, emit.getStringAttr(given));
  }
  emit.setInsertionPoint(end);
  func::ReturnOp::create(emit);
  end->erase();
  holder.erase();
  return result;
}

} // namespace texel
