// texel-outline: see Passes.td.
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Parse.h"
#include "compiler/host/ChosenMemrefs.h"
#include "compiler/host/DeviceValues.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"

#include "mlir/Transforms/RegionUtils.h"

namespace texel {
namespace {

/// The loops, outermost first, that hold only the next one and pure operations.
SmallVector<scf::ParallelOp> perfectNest(scf::ParallelOp outer) {
  SmallVector<scf::ParallelOp> nest = {outer};
  while (true) {
    auto others = llvm::make_filter_range(nest.back().getBody()->without_terminator(),
                                          [](Operation &op) { return !isMemoryEffectFree(&op); });
    auto inner = llvm::hasSingleElement(others) ? dyn_cast<scf::ParallelOp>(*others.begin()) : nullptr;
    if (!inner || isOnDevice(inner) ||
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
SmallVector<Value> isolate(Region &region) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(region, used);
  auto builder = OpBuilder::atBlockBegin(&region.front());
  SmallVector<Value> captured;
  IRMapping inside;
  bool choosesInside = mayMeetItself(region.getParentOp());
  auto repeats = [&](Operation *source) {
    bool isChoice = isa<arith::SelectOp>(source) && isa<MemRefType>(source->getResult(0).getType());
    return isRepeatedInKernels(source) || (isChoice && choosesInside);
  };
  for (Value value : used) {
    bringIn(builder, value, inside, repeats, [&](Value outer) {
      captured.push_back(outer);
      return region.addArgument(outer.getType(), outer.getLoc());
    });
    replaceAllUsesInRegionWith(value, inside.lookup(value), region);
  }
  return captured;
}

/// What texel-place-host-code left for the device: a parallel loop, or a region for one invocation.
SmallVector<Operation *> workIn(func::FuncOp host) {
  SmallVector<Operation *> work;
  host->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<scf::ParallelOp, scf::ExecuteRegionOp>(op))
      return WalkResult::advance();
    work.push_back(op);
    return WalkResult::skip();
  });
  return work;
}

/// Replaces `op` by the launch of a new kernel, whose grid is `op`'s parallel loops if it is one.
void outlineOperation(Operation *op) {
  auto host = op->getParentOfType<func::FuncOp>();
  Emitter emit(op);
  auto holder = scf::ExecuteRegionOp::create(emit, TypeRange());
  Block *body = emit.createBlock(&holder.getRegion());
  Operation *end = scf::YieldOp::create(emit);
  SmallVector<Value, 3> grid;
  if (auto parallel = dyn_cast<scf::ParallelOp>(op)) {
    grid = mapToGrid(parallel, holder);
  } else {
    grid.assign(3, Emitter(holder).integer(emit.getIndexType(), 1));
    spliceBefore(end, op->getRegion(0).front());
    op->erase();
  }
  SmallVector<Value> operands = isolate(holder.getRegion());

  emit.clearInsertionPoint();
  auto kernel = func::FuncOp::create(emit, cat(host.getName(), "_line", locate(emit.getLoc()).line),
                                     emit.getFunctionType(body->getArgumentTypes(), {}));
  SymbolTable(host->getParentOp()).insert(kernel, host->getIterator());
  kernel.getBody().takeBody(holder.getRegion());
  dropMemrefNames(kernel);
  dropDeviceMarks(kernel);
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

/// The kernels have their own copies by now.
LogicalResult eraseDeviceValues(func::FuncOp host) {
  SmallVector<Operation *> spent = llvm::filter_to_vector(collect<Operation *>(host), isOnDevice);
  for (Operation *op : llvm::reverse(spent)) {
    if (!op->use_empty())
      return refuseDeviceValue(*op->user_begin());
    op->erase();
  }
  return success();
}

} // namespace

LogicalResult outline(ModuleOp module) {
  if (failed(placeHostCode(module)))
    return failure();
  func::FuncOp host = hostOf(module);
  host->removeAttr(attr::kPlaced);
  if (llvm::any_of(workIn(host), mayMeetItself) && failed(spellChoicesAsSelects(host)))
    return failure();
  llvm::for_each(workIn(host), outlineOperation);
  return eraseDeviceValues(host);
}

} // namespace texel
