// texel-outline: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Parse.h"
#include "compiler/host/ChosenMemrefs.h"
#include "compiler/host/DeviceValues.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/source/Independence.h"

#include "mlir/Transforms/RegionUtils.h"

namespace texel {
namespace {

/// Whether it accesses memory outside any parallel loop.
bool accessesInSequence(Operation *root) {
  return root
      ->walk<WalkOrder::PreOrder>([&](Operation *op) {
        auto versions = dyn_cast<scf::IfOp>(op->getParentOp());
        bool isFallback =
            versions && versions->hasAttr(attr::kVersions) && op->getBlock() == versions.elseBlock();
        if (isa<scf::ParallelOp>(op) || (isFallback && op != root))
          return WalkResult::skip();
        bool accesses = isAtomic(op) || isa<memref::StoreOp, cf::AssertOp>(op);
        return accesses ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether it holds a launch, which one invocation could not run.
bool launches(Operation *root) {
  return root->walk([](DispatchOp) { return WalkResult::interrupt(); }).wasInterrupted();
}

bool hasDeviceOperand(Operation *op, DeviceValues &deviceValues) {
  return llvm::any_of(op->getOperands(), [&](Value value) { return deviceValues.contains(value); });
}

/// The loops, outermost first, that hold only the next one and pure operations.
SmallVector<scf::ParallelOp> perfectNest(scf::ParallelOp outer, DeviceValues &deviceValues) {
  SmallVector<scf::ParallelOp> nest = {outer};
  while (true) {
    auto others = llvm::make_filter_range(nest.back().getBody()->without_terminator(),
                                          [](Operation &op) { return !isMemoryEffectFree(&op); });
    auto inner = llvm::hasSingleElement(others) ? dyn_cast<scf::ParallelOp>(*others.begin()) : nullptr;
    if (!inner || inner.getNumResults() != 0 || hasDeviceOperand(inner, deviceValues) ||
        !llvm::all_of(inner->getOperands(), [&](Value bound) { return hoistBefore(outer, bound); }))
      return nest;
    nest.push_back(inner);
  }
}

/// Replaces the nest's counters by ids, leaving its body in `holder`; returns the grid.
SmallVector<Value, 3> mapToGrid(scf::ParallelOp outer, scf::ExecuteRegionOp holder,
                                DeviceValues &deviceValues) {
  SmallVector<scf::ParallelOp> nest = perfectNest(outer, deviceValues);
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
  bool choosesInside = mayMeetItself(region.getParentOp());
  std::function<void(Value)> bringIn = [&](Value value) {
    Operation *source = value.getDefiningOp();
    if (inside.contains(value))
      return;
    bool isChoice = isa_and_present<arith::SelectOp>(source) && isa<MemRefType>(value.getType());
    if (source && (source->hasTrait<OpTrait::ConstantLike>() || makesView(source) ||
                   (isChoice && choosesInside) || deviceValues.contains(value))) {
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

/// Where `op` computes from memory a value that the host cannot have, such as a sum, wraps it and all up to
/// that value's last use in an operation with no results, for one invocation to run. Returns that, or else
/// `op`.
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

/// Whether an operation of host code must run on the device, as a whole.
bool needsOutlining(Operation *op, DeviceValues &deviceValues) {
  if (op->getNumResults() != 0)
    return false;
  bool steeredByMemory = op->getNumRegions() != 0 && hasDeviceOperand(op, deviceValues);
  return isa<scf::ParallelOp>(op) || ((accessesInSequence(op) || steeredByMemory) && !launches(op));
}

/// Replaces `op` by the launch of a new kernel, whose grid is `op`'s parallel loops if it is one.
void outlineOperation(Operation *op, DeviceValues &deviceValues) {
  auto host = op->getParentOfType<func::FuncOp>();
  Emitter emit(op);
  auto holder = scf::ExecuteRegionOp::create(emit, TypeRange());
  Block *body = emit.createBlock(&holder.getRegion());
  Operation *end = scf::YieldOp::create(emit);
  SmallVector<Value, 3> grid;
  // The host cannot size a grid by what lies in memory.
  if (auto parallel = dyn_cast<scf::ParallelOp>(op); parallel && !hasDeviceOperand(op, deviceValues)) {
    grid = mapToGrid(parallel, holder, deviceValues);
  } else {
    grid.assign(3, Emitter(holder).integer(emit.getIndexType(), 1));
    op->moveBefore(end);
  }
  SmallVector<Value> operands = isolate(holder.getRegion(), deviceValues);

  emit.clearInsertionPoint();
  auto kernel = func::FuncOp::create(emit, cat(host.getName(), "_line", locate(emit.getLoc()).line),
                                     emit.getFunctionType(body->getArgumentTypes(), {}));
  SymbolTable(host->getParentOp()).insert(kernel, host->getIterator());
  kernel.getBody().takeBody(holder.getRegion());
  dropMemrefNames(kernel);
  // Every launch gives its own grid; this one keeps a loop inside from passing for a whole-image loop.
  kernel->setAttr("texel.grid", emit.getI64ArrayAttr({1}));
  for (auto [position, operand] : llvm::enumerate(operands))
    if (std::string name = typedNameOf(operand); !name.empty())
      kernel.setArgAttr(position, attr::kName, emit.getStringAttr(name));
  emit.setInsertionPoint(end);
  func::ReturnOp::create(emit);
  end->erase();

  emit.setInsertionPoint(holder);
  DispatchOp::create(emit, SymbolRefAttr::get(kernel), operands, grid);
  holder.erase();
}

void outlineIn(Block &block, DeviceValues &deviceValues) {
  for (Operation *next = &block.front(); next != block.getTerminator();) {
    Operation *op = groupWithUsers(next, deviceValues);
    bool grouped = op != next;
    next = op->getNextNode();
    if (grouped || needsOutlining(op, deviceValues))
      outlineOperation(op, deviceValues);
    else
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          outlineIn(inner, deviceValues);
  }
}

/// Whether a kernel to come will have to choose between memrefs itself.
bool needsOwnChoices(func::FuncOp host) {
  DeviceValues deviceValues;
  auto visit = [&](Operation *op) {
    if (op == host || !needsOutlining(op, deviceValues))
      return WalkResult::advance();
    return mayMeetItself(op) ? WalkResult::interrupt() : WalkResult::skip();
  };
  return host->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

/// The kernels have their own copies by now.
LogicalResult eraseDeviceValues(func::FuncOp host, DeviceValues &deviceValues) {
  auto isOnDevice = [&](Operation *op) {
    return op->getNumResults() != 0 && deviceValues.contains(op->getResult(0));
  };
  SmallVector<Operation *> spent = llvm::filter_to_vector(collect<Operation *>(host), isOnDevice);
  for (Operation *op : llvm::reverse(spent)) {
    for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
      if (!isa<memref::DeallocOp>(user))
        return refuseDeviceValue(user);
      user->erase();
    }
    op->erase();
  }
  return success();
}

} // namespace

LogicalResult outline(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  if (needsOwnChoices(host) && failed(spellChoicesAsSelects(host)))
    return failure();
  DeviceValues deviceValues;
  outlineIn(host.front(), deviceValues);
  // Outlining freed values that the first one remembers.
  DeviceValues left;
  return eraseDeviceValues(host, left);
}

} // namespace texel
