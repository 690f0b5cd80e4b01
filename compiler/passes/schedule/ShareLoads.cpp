// texel-share-loads: see Passes.td.
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"

namespace texel {
namespace {

/// Numbers the loads that may move from 1, by their constant steps in y and then x.
DenseMap<Operation *, int64_t> rankLoads(Block &block) {
  DenseMap<Value, bool> movable;
  SmallVector<std::pair<SmallVector<int32_t, 3>, Operation *>> loads;
  for (Operation &op : block) {
    if (!isa<LoadOp, ImageInstructionOp>(op))
      continue;
    Value memref = op.getOperand(0);
    auto [known, isNew] = movable.try_emplace(memref);
    // Workgroup memory here is a staged tile, which is filled before this block.
    if (isNew)
      known->second = (asArgument(memref) && isConstantMemory(memref)) ||
                      spaceOf(cast<MemRefType>(memref.getType())) == Space::Workgroup;
    if (!known->second)
      continue;
    auto load = dyn_cast<LoadOp>(op);
    loads.emplace_back().second = &op;
    for (Value index : load ? ValueRange(load.getIndices()) : ValueRange())
      loads.back().first.push_back(Linear::of(Clamp::of(index).index).constant);
  }
  llvm::sort(loads, [](const auto &a, const auto &b) {
    return a.first != b.first ? a.first < b.first : a.second->isBeforeInBlock(b.second);
  });
  DenseMap<Operation *, int64_t> ranks;
  for (auto [position, load] : llvm::enumerate(loads))
    ranks[load.second] = static_cast<int64_t>(position) + 1;
  return ranks;
}

void forEachSource(Operation *op, function_ref<void(Operation *)> visit) {
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (Operation *source = operand.getDefiningOp(); source && source->getBlock() == op->getBlock())
        visit(source);
  });
}

void reorder(Block &block) {
  DenseMap<Operation *, int64_t> ranks = rankLoads(block);
  auto last = static_cast<int64_t>(ranks.size());
  SmallVector<Operation *> ops = llvm::to_vector(llvm::make_pointer_range(block.without_terminator()));
  // Forwards: as soon as its loads are there. 0 stands for work that waits for none.
  for (Operation *op : ops) {
    int64_t rank = ranks.contains(op) ? ranks[op] : isMemoryEffectFree(op) ? 0 : last + 1;
    forEachSource(op, [&](Operation *source) { rank = std::max(rank, ranks.lookup(source)); });
    ranks[op] = rank;
  }
  // Backwards: such work comes just before its first use.
  DenseMap<Operation *, int64_t> needed;
  for (Operation *op : llvm::reverse(ops)) {
    if (ranks[op] == 0)
      ranks[op] = needed.lookup(op);
    forEachSource(op, [&](Operation *source) {
      int64_t &first = needed.try_emplace(source, ranks[op]).first->second;
      first = std::min(first, ranks[op]);
    });
  }
  llvm::sort(ops, [&](Operation *a, Operation *b) {
    return ranks[a] != ranks[b] ? ranks[a] < ranks[b] : a->isBeforeInBlock(b);
  });
  for (Operation *op : ops)
    op->moveBefore(block.getTerminator());
}

} // namespace

LogicalResult shareLoads(func::FuncOp kernel, Lowering &) {
  if (Launch::of(kernel).points() > 1)
    for (scf::IfOp branch : kernel.getOps<scf::IfOp>())
      if (branch->hasAttr(attr::kInGrid))
        reorder(*branch.thenBlock());
  return success();
}

} // namespace texel
