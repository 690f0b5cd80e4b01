// texel-guard-ranges: see Passes.td.
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"

namespace texel {
namespace {

/// Brings the indices in range by `edge`; returns whether they were, for `zero`.
Value confine(Emitter &emit, Value memref, MutableOperandRange indices, Value level, std::optional<Edge> edge,
              const RangeFacts &facts) {
  Value inRange;
  for (auto [dimension, operand] : llvm::enumerate(indices)) {
    Value index = operand.get();
    Value extent = extentOf(emit, emit.getLoc(), memref, dimension, level);
    if (facts.proves(index, extent))
      continue;
    if (edge && edge != Edge::Zero) {
      operand.set(emit.applyEdge(*edge, index, extent));
      continue;
    }
    Value inside = emit.inRange(index, extent);
    inRange = emit.both(inRange, inside);
    if (edge)
      operand.set(emit.select(inside, index, emit.i32(0)));
  }
  return inRange;
}

void guardLoad(LoadOp load, const RangeFacts &facts) {
  Emitter emit(load);
  Edge edge = *load.getEdge();
  Value inRange;
  Value level = load.getLevel();
  if (level) {
    Value levels = levelsOf(emit, emit.getLoc(), asArgument(load.getMemref()));
    inRange = edge == Edge::Zero ? emit.inRange(level, levels) : nullptr;
    level = emit.applyEdge(Edge::Clamp, level, levels);
    load.getLevelMutable().assign(level);
  }
  inRange = emit.both(inRange, confine(emit, load.getMemref(), load.getIndicesMutable(), level, edge, facts));
  if (!inRange)
    return;
  emit.setInsertionPointAfter(load);
  Value guarded = emit.select(inRange, load, emit.zero(load.getType()));
  load.getResult().replaceAllUsesExcept(guarded, guarded.getDefiningOp());
}

/// Notes an access whose guard the hardware provides, unless it needs none anyway.
void leaveToHardware(Operation *access, Value memref, ValueRange indices, const RangeFacts &facts,
                     Lowering &lowering) {
  Emitter emit(access);
  if (lowering.choices.unchecked || llvm::all_of(llvm::enumerate(indices), [&](auto index) {
        return facts.proves(index.value(), extentOf(emit, emit.getLoc(), memref, index.index()));
      }))
    return;
  access->setAttr(attr::kLeftToHardware, emit.getUnitAttr());
  lowering.kernel.shader.requirements.robustImages = true;
  lowering.note(NoteTopic::Schedule, access->getLoc(),
                "the range guard is left to the hardware (robustImageAccess2)");
}

} // namespace

LogicalResult guardRanges(func::FuncOp kernel, Lowering &lowering) {
  SmallVector<Operation *> proven;
  RangeFacts::walk(kernel, [&](Operation *op, const RangeFacts &facts) {
    if (auto load = dyn_cast<LoadOp>(op); load && load.getEdge()) {
      if (needsNoGuard(load, lowering))
        leaveToHardware(load, load.getMemref(), load.getIndices(), facts, lowering);
      else
        guardLoad(load, facts);
      load.removeEdgeAttr();
    } else if (auto store = dyn_cast<StoreOp>(op); store && store.getGuarded()) {
      Emitter emit(store);
      if (needsNoGuard(store, lowering))
        leaveToHardware(store, store.getMemref(), store.getIndices(), facts, lowering);
      else
        emit.guard(store,
                   confine(emit, store.getMemref(), store.getIndicesMutable(), nullptr, std::nullopt, facts));
      store.setGuarded(false);
    } else if (auto test = isa<arith::CmpIOp>(op) ? asRangeTest(op->getResult(0)) : std::nullopt) {
      if (facts.proves(test->first, test->second))
        proven.push_back(op);
    }
  });
  for (Operation *test : proven)
    replaceOp(test, Emitter(test).boolean(true));
  return success();
}

} // namespace texel
