// texel-spread-sums: see Passes.td.
//
// Where a loop's counter is one index of every access to the only memref written, its turns touch different
// elements. So an invocation may take one turn: it then does all that is done to its elements, in order.
// Turns past the memref's end are left out, since all their stores are dropped.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Indirect.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/KernelRemarks.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

/// The loops that run along one dimension of the output. They have the same bounds, and none holds another.
struct Sweep {
  unsigned dimension;
  SetVector<Operation *> loops;

  scf::ForOp first() const { return cast<scf::ForOp>(loops.front()); }
};

bool runsOnce(func::FuncOp kernel, ArrayRef<DispatchOp> launches) {
  auto isOne = [](OpFoldResult size) { return isConstantIntValue(size, 1); };
  Attribute rule = kernel->getAttr("texel.grid");
  auto sizes = dyn_cast_if_present<ArrayAttr>(rule);
  return !runOf(kernel).gridGiven && !indirectGridOf(kernel) && !kernel->hasAttr("texel.workgroup") &&
         (!rule || (sizes && llvm::all_of(sizes, isOne))) && llvm::all_of(launches, [&](DispatchOp launch) {
           return !launch.getWorkgroup() && llvm::all_of(launch.getGrid(), isOne);
         });
}

/// The argument that the kernel stores to, if it has no other effect and no ids, and takes no view of that.
BlockArgument onlyOutput(func::FuncOp kernel) {
  SetVector<Value> outputs;
  for (Operation *op : collect<Operation *>(kernel)) {
    if (auto store = dyn_cast<memref::StoreOp>(op))
      outputs.insert(store.getMemref());
    else if (isa<gpu::GPUDialect>(op->getDialect()) ||
             !(isa<func::FuncOp, scf::ForOp, scf::IfOp, memref::LoadOp>(op) || isMemoryEffectFree(op)))
      return nullptr;
  }
  auto output = outputs.size() == 1 ? dyn_cast<BlockArgument>(outputs[0]) : nullptr;
  bool isPlain =
      output && kernel.getBody().hasOneBlock() && output.getOwner() == &kernel.front() &&
      llvm::all_of(output.getUsers(), llvm::IsaPred<memref::LoadOp, memref::StoreOp, memref::DimOp>);
  return isPlain ? output : nullptr;
}

std::optional<Sweep> sweepOf(BlockArgument output, unsigned dimension, Operation *nest) {
  Sweep sweep{dimension, {}};
  for (Operation *user : output.getUsers()) {
    if (isa<memref::DimOp>(user))
      continue;
    ValueRange indices = user->getOperands().take_back(cast<MemRefType>(output.getType()).getRank());
    scf::ForOp loop = scf::getForInductionVarOwner(indices[dimension]);
    if (!loop || !nest->isAncestor(loop) || llvm::count(indices, indices[dimension]) != 1 ||
        loop.getUnsignedCmp() || !isConstantIntValue(loop.getStep(), 1) ||
        !hoistBefore(nest, loop.getLowerBound()) || !hoistBefore(nest, loop.getUpperBound()))
      return std::nullopt;
    sweep.loops.insert(loop);
  }
  bool agree = llvm::all_of(sweep.loops, [&](Operation *op) {
    auto loop = cast<scf::ForOp>(op);
    for (Operation *outer = op; outer != nest->getParentOp(); outer = outer->getParentOp())
      if (outer->getNumResults() != 0 || (outer != op && sweep.loops.contains(outer)))
        return false;
    return isEqualConstantIntOrValue(loop.getLowerBound(), sweep.first().getLowerBound()) &&
           isEqualConstantIntOrValue(loop.getUpperBound(), sweep.first().getUpperBound());
  });
  return agree ? std::optional(std::move(sweep)) : std::nullopt;
}

/// A point for each element along the swept dimensions. The last two run along x and y, and the others share
/// z.
std::optional<GridRule> gridFor(BlockArgument output, ArrayRef<Sweep> sweeps) {
  auto type = cast<MemRefType>(output.getType());
  if (std::ssize(sweeps) == type.getRank() && type.getRank() <= 3 && elementTypeOf(type.getElementType()))
    return GridRule{.argument = output.getArgNumber()};
  Dim3 size = {1, 1, 1};
  for (auto [place, sweep] : llvm::enumerate(llvm::reverse(sweeps))) {
    uint32_t &extent = size[std::min<size_t>(place, 2)];
    int64_t length = type.getDimSize(sweep.dimension);
    if (length < 1 || length > INT32_MAX / extent)
      return std::nullopt;
    extent *= length;
  }
  return GridRule{.size = size};
}

void replaceByIds(Operation *nest, MemRefType type, ArrayRef<Sweep> sweeps) {
  using enum arith::CmpIPredicate;
  Emitter emit(nest);
  SmallVector<Value> ids;
  Value inside;
  Value layer = gpu::GlobalIdOp::create(emit, gpu::Dimension::z);
  for (auto [place, sweep] : llvm::enumerate(llvm::reverse(sweeps))) {
    int64_t length = type.getDimSize(sweep.dimension);
    Value id = place < 2 ? gpu::GlobalIdOp::create(emit, static_cast<gpu::Dimension>(place)) : layer;
    if (place >= 2 && place + 1 < sweeps.size()) {
      id = emit.remU(layer, emit.like(layer, length));
      layer = emit.divU(layer, emit.like(layer, length));
    }
    scf::ForOp loop = sweep.first();
    if (!isConstantIntValue(loop.getLowerBound(), 0))
      inside = emit.both(inside, emit.compare(sge, id, loop.getLowerBound()));
    if (getConstantIntValue(loop.getUpperBound()) != length)
      inside = emit.both(inside, emit.compare(slt, id, loop.getUpperBound()));
    ids.push_back(id);
  }
  emit.guard(nest, inside);
  for (auto [id, sweep] : llvm::zip(ids, llvm::reverse(sweeps)))
    for (Operation *loop : sweep.loops) {
      spliceBefore(loop, *cast<scf::ForOp>(loop).getBody(), id);
      loop->erase();
    }
}

/// Gives the kernel's new grid, or leaves the kernel alone.
std::optional<GridRule> spread(func::FuncOp kernel) {
  BlockArgument output = onlyOutput(kernel);
  auto nests = kernel.getOps<scf::ForOp>();
  if (!output || !llvm::hasSingleElement(nests))
    return std::nullopt;
  Operation *nest = *nests.begin();
  auto type = cast<MemRefType>(output.getType());
  SmallVector<Sweep> sweeps;
  SetVector<Operation *> swept;
  for (unsigned dimension = 0; dimension < type.getRank(); ++dimension)
    if (std::optional<Sweep> sweep = sweepOf(output, dimension, nest);
        sweep && llvm::none_of(sweep->loops, [&](Operation *loop) { return swept.contains(loop); })) {
      swept.insert_range(sweep->loops);
      sweeps.push_back(std::move(*sweep));
    }
  bool leavesSum = swept.size() < collect<scf::ForOp>(nest).size();
  std::optional<GridRule> grid = !sweeps.empty() && leavesSum ? gridFor(output, sweeps) : std::nullopt;
  if (!grid)
    return std::nullopt;

  noteOnKernel(
      kernel, NoteTopic::Schedule, nest->getLoc(),
      cat("these loops run as a grid: their turns touch different elements of '", argumentName(output), "'"));
  replaceByIds(nest, type, sweeps);
  Builder builder(kernel.getContext());
  Dim3 size = grid->size.value_or(Dim3{});
  kernel->setAttr("texel.grid", grid->argument ? Attribute(builder.getStringAttr(argumentName(output)))
                                               : builder.getI64ArrayAttr({size[0], size[1], size[2]}));
  return grid;
}

} // namespace

LogicalResult spreadSums(ModuleOp module) {
  const Choices &choices = choicesOf(module);
  if (!mayAddStages(choices) || choices.opt != OptLevel::Speed || choices.lowering != LoweringKind::Texel)
    return success();
  func::FuncOp host = hostOf(module);
  SymbolTableCollection symbols;
  llvm::MapVector<Operation *, SmallVector<DispatchOp>> launchesOf;
  for (DispatchOp launch : collect<DispatchOp>(host))
    launchesOf[calleeOf(launch, symbols)].push_back(launch);
  // A helper must stay what its callers take it for.
  DenseSet<Operation *> helpers;
  module.walk([&](func::CallOp call) { helpers.insert(calleeOf(call, symbols)); });

  for (auto &[callee, launches] : launchesOf) {
    auto kernel = dyn_cast<func::FuncOp>(callee);
    std::optional<GridRule> grid =
        kernel && !helpers.contains(kernel) && runsOnce(kernel, launches) ? spread(kernel) : std::nullopt;
    if (!grid)
      continue;
    for (DispatchOp launch : launches)
      launch.getGridMutable().clear();
    if (Signature entry = signatureOfHost(host); !entry.isPipeline) {
      entry.grid = *grid;
      setState<SignatureAttr>(host, std::move(entry));
    }
  }
  return success();
}

} // namespace texel
