// texel-guard-ranges: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/vectors/Quads.h"

namespace texel {
namespace {

/// How far an index is past the start of its quad, where all of that is in range or none; else 0. Tests of
/// the start are the same for all four, which texel-widen needs.
int32_t stepInQuad(Operation *user, Value index, Value extent) {
  if (!user->getParentOfType<func::FuncOp>()->hasAttr(attr::kWantsQuads) || !isMultipleOfFour(extent, user) ||
      getConstantIntValue(extent) == 0)
    return 0;
  return laneInQuad(Linear::of(index), user).value_or(0);
}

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
    int32_t step = dimension + 1 == indices.size() ? stepInQuad(operand.getOwner(), index, extent) : 0;
    Value start = step == 0 ? index : emit.sub(index, emit.i32(step));
    if (step != 0 && facts.proves(start, extent))
      continue;
    Value inside = emit.inRange(start, extent);
    inRange = emit.both(inRange, inside);
    if (!edge)
      continue;
    Value safe = emit.select(inside, start, emit.i32(0));
    operand.set(step == 0 ? safe : emit.add(safe, emit.i32(step)));
  }
  return inRange;
}

HelperText loadHelper(LoadOp load) {
  constexpr std::string_view kOutOfRange[] = {"zero", "the nearest", "it repeats", "it is mirrored"};
  return accessHelper(
      "load", load.getMemref(),
      cat("An element of *; out of range, ", kOutOfRange[static_cast<size_t>(*load.getEdge())], "."));
}

void guardLoad(LoadOp load, const RangeFacts &facts) {
  Emitter emit(load);
  HelperScope scope(emit);
  SmallVector<Value> unguarded(load->getOperands());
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
  emit.setInsertionPointAfter(load);
  Value guarded = inRange ? emit.select(inRange, load, emit.zero(load.getType())) : load.getResult();
  if (inRange)
    load.getResult().replaceAllUsesExcept(guarded, guarded.getDefiningOp());
  moveLabel(load, guarded);
  if (!llvm::equal(unguarded, load->getOperands()))
    scope.close(guarded, loadHelper(load));
}

void guardStore(StoreOp store, const RangeFacts &facts) {
  Emitter emit(store);
  HelperScope scope(emit);
  Value inRange = confine(emit, store.getMemref(), store.getIndicesMutable(), nullptr, std::nullopt, facts);
  if (!inRange)
    return;
  emit.guard(store, inRange);
  emit.setInsertionPointAfter(store->getParentOp());
  scope.close({},
              accessHelper("store", store.getMemref(), "Stores an element of *, unless it is out of range."));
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
      if (needsNoGuard(store, lowering))
        leaveToHardware(store, store.getMemref(), store.getIndices(), facts, lowering);
      else
        guardStore(store, facts);
      store.setGuarded(false);
    } else if (isa<arith::MinSIOp, arith::MaxSIOp>(op) && op->getResult(0).getType().isInteger(32)) {
      if (Clamp clamp = Clamp::of(op->getResult(0));
          clamp.index != op->getResult(0) && facts.provesIdle(clamp))
        replaceOp(op, clamp.index);
    } else if (auto test = isa<arith::CmpIOp>(op) ? asRangeTest(op->getResult(0)) : std::nullopt) {
      Emitter emit(op);
      if (int32_t step = stepInQuad(op, test->first, test->second);
          step != 0 && !facts.proves(test->first, test->second))
        op->setOperand(0, emit.sub(test->first, emit.i32(step)));
      if (facts.proves(op->getOperand(0), test->second))
        proven.push_back(op);
    }
  });
  for (Operation *test : proven)
    replaceOp(test, Emitter(test).boolean(true));
  return success();
}

} // namespace texel
