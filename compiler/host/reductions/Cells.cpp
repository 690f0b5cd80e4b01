#include "compiler/host/reductions/Cells.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/source/Independence.h"
#include "compiler/passes/types/Formula.h"

#include <numeric>

namespace texel {
namespace {

/// More would only be a loop that fills an array.
constexpr size_t kMaxCells = 16;

struct Cell {
  Value memref;
  SmallVector<Value> indices;
  bool operator==(const Cell &) const = default;
};

std::optional<Cell> cellOf(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return Cell{load.getMemref(), load.getIndices()};
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return Cell{store.getMemref(), store.getIndices()};
  return std::nullopt;
}

/// Whether a load gives what was stored, with no rounding between.
bool keepsValues(Value memref) {
  Value root = rootOf(memref);
  auto argument = dyn_cast<BlockArgument>(root);
  if (!argument || !isa<func::FuncOp>(argument.getOwner()->getParentOp()))
    return root.getDefiningOp<memref::AllocaOp>() != nullptr;
  Type element = cast<MemRefType>(root.getType()).getElementType();
  return !imageOf(argument) || imageOf(argument).getFormat() == losslessFormat(*elementTypeOf(element));
}

bool areOtherElements(const Cell &a, const Cell &b) {
  if (a.memref != b.memref || a.memref != rootOf(a.memref) ||
      edgeOf(cast<MemRefType>(a.memref.getType())) != Edge::Zero)
    return false;
  return llvm::any_of(llvm::zip(a.indices, b.indices), [](auto pair) {
    auto numbers = getConstantIntValues(getAsOpFoldResult(ValueRange{std::get<0>(pair), std::get<1>(pair)}));
    return numbers && static_cast<int32_t>((*numbers)[0]) != static_cast<int32_t>((*numbers)[1]);
  });
}

bool canCarry(scf::ForOp loop, const Cell &cell) {
  auto isInvariant = [&](Value value) { return hoistBefore(loop, value); };
  if (!isInvariant(cell.memref) || !llvm::all_of(cell.indices, isInvariant) || !keepsValues(cell.memref))
    return false;
  return llvm::all_of(collect<Operation *>(loop), [&](Operation *op) {
    std::optional<Cell> other = cellOf(op);
    if (other != cell)
      return isMemoryEffectFree(op) || (other && areOtherElements(cell, *other)) ||
             llvm::none_of(op->getOperands(),
                           [&](Value operand) { return mayOverlap(operand, cell.memref); });
    while (op != loop && isa<scf::ForOp, scf::IfOp>(op->getParentOp()))
      op = op->getParentOp();
    return op == loop;
  });
}

/// These two return the operation that takes the place of the old one, and gives the cell's value last.
scf::ForOp carryThroughLoop(scf::ForOp loop, IsAccess touches, Value held) {
  IRRewriter rewriter(loop);
  auto unchanged = [](OpBuilder &, Location, ArrayRef<BlockArgument> added) {
    return SmallVector<Value>{added[0]};
  };
  loop = cast<scf::ForOp>(loop.replaceWithAdditionalYields(rewriter, held, false, unchanged)->getOperation());
  Value last = carryThrough(*loop.getBody(), touches, loop.getRegionIterArgs().back());
  loop.getBody()->getTerminator()->getOpOperands().back().set(last);
  return loop;
}

scf::IfOp carryThroughBranch(scf::IfOp branch, IsAccess touches, Value held) {
  Emitter emit(branch);
  SmallVector<Type> types(branch.getResultTypes());
  types.push_back(held.getType());
  auto wider = scf::IfOp::create(emit, types, branch.getCondition(), false, false);
  for (auto [to, from] : llvm::zip(wider->getRegions(), branch->getRegions())) {
    to.takeBody(from);
    if (to.empty()) {
      emit.createBlock(&to);
      scf::YieldOp::create(emit);
    }
    Operation *end = to.front().getTerminator();
    Value last = carryThrough(to.front(), touches, held);
    end->insertOperands(end->getNumOperands(), last);
  }
  replaceOp(branch, wider.getResults().drop_back());
  return wider;
}

Term differ(Term a, Term b) {
  Terms lanes = unpack(a.isFloat() ? unequal(bitsOf(a), bitsOf(b)) : unequal(a, b));
  return std::accumulate(lanes.begin() + 1, lanes.end(), lanes[0], std::bit_or());
}

} // namespace

Value carryThrough(Block &block, IsAccess touches, Value held) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (llvm::none_of(collect<Operation *>(&op), touches))
      continue;
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      held = carryThroughLoop(loop, touches, held).getResults().back();
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      held = carryThroughBranch(branch, touches, held).getResults().back();
    } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
      held = store.getValue();
      store.erase();
    } else {
      replaceOp(&op, held);
    }
  }
  return held;
}

scf::ForOp carryCells(scf::ForOp loop) {
  SmallVector<Cell> cells;
  for (memref::StoreOp store : collect<memref::StoreOp>(loop)) {
    Cell cell = *cellOf(store);
    if (llvm::is_contained(cells, cell))
      continue;
    if (cells.size() == kMaxCells || !canCarry(loop, cell))
      return nullptr;
    cells.push_back(cell);
  }
  bool runsOnce = collect<gpu::GlobalIdOp>(loop->getParentOfType<func::FuncOp>()).empty();
  for (const Cell &cell : cells) {
    Formula emit(loop);
    Value before = memref::LoadOp::create(emit, cell.memref, cell.indices);
    loop = carryThroughLoop(loop, [&](Operation *op) { return cellOf(op) == cell; }, before);
    emit.setInsertionPointAfter(loop);
    Value after = loop.getResults().back();
    // An invocation whose loop stored nothing must not undo another's store.
    Value changed =
        runsOnce || !asArgument(rootOf(cell.memref)) ? nullptr : differ(emit(before), emit(after)).value();
    emit.guard(memref::StoreOp::create(emit, after, cell.memref, cell.indices), changed);
  }
  return loop;
}

} // namespace texel
