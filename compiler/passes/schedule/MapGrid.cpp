// texel-map-grid: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/contractions/Passes.h"
#include "compiler/passes/schedule/CostModel.h"
#include "compiler/passes/schedule/GridTests.h"

namespace texel {
namespace {

using Point = std::array<Value, 3>;

class GridMapper {
public:
  GridMapper(func::FuncOp kernel, const Lowering &lowering)
      : kernel_(kernel), launch_(Launch::of(kernel)), unchecked_(lowering.choices.unchecked),
        loops_(collect<LoopLikeOpInterface>(kernel).size()),
        isAsDispatched_(keepsDispatch(launch_) && lowering.run.instruments == Instruments{}),
        hoists_(wantsHoisting(lowering)) {}

  bool loopsOverPoints() const { return launch_.points() > 1 && loops_ * launch_.points() > kMaxCopiedLoops; }

  void run() {
    // With the tests gone, the points of a block can share their loads.
    SmallVector<GridLimit> limits = launch_.points() > 1 ? takeGridTests(kernel_) : SmallVector<GridLimit>();
    // Allocations are shared by the points, and belong at the top in SPIR-V.
    Operation *top = &kernel_.front().front();
    auto isAllocation = llvm::IsaPred<memref::AllocaOp, memref::AllocOp>;
    while (isAllocation(top))
      top = top->getNextNode();
    for (Operation *allocation : llvm::filter_to_vector(collect<Operation *>(kernel_), isAllocation))
      allocation->moveBefore(top);
    for (Operation *op = top; op != kernel_.front().getTerminator(); op = op->getNextNode())
      body_.push_back(op);

    Emitter emit(top);
    emit.setLoc(kernel_.getLoc());
    Value inGrid;
    for (unsigned axis = 0; axis < 3; ++axis) {
      grid_[axis] = gridExtent(emit, kernel_, axis);
      for (const GridLimit &limit : limits)
        if (limit.axis == axis)
          grid_[axis] =
              applyLimit(emit, isOfGridArgument(limit) ? ownExtent(emit, axis) : grid_[axis], limit);
      std::optional<int64_t> size = constantGridExtent(kernel_, axis);
      bool single = size == 1 && launch_.size()[axis] == 1 && !isAsDispatched_;
      origin_[axis] = single ? emit.i32(0) : named(blockOrigin(emit, launch_, axis), Twine("xyz"[axis]));
      inGrid = emit.both(inGrid, emit.inRange(origin_[axis], grid_[axis]));
    }
    if (isAsDispatched_ && (launch_.observesWorkgroup || !hoists_))
      runWholeWorkgroups(nullptr);
    else if (launch_.observesWorkgroup)
      runWholeWorkgroups(named(inGrid, "in_grid"));
    else
      runBlock(emit, inGrid);
  }

private:
  /// Such a limit lies within the grid, however that is rounded up.
  bool isOfGridArgument(const GridLimit &limit) {
    auto extent = limit.end.getDefiningOp<FieldOp>();
    return extent && extent.getSource() == FieldSource::Extent &&
           extent.getArgument() == launch_.grid.argument &&
           extent.getIndex() == gridDimension(kernel_, limit.axis);
  }

  Value ownExtent(Emitter &emit, unsigned axis) {
    return extentOf(emit, emit.getLoc(), kernel_.getArgument(*launch_.grid.argument),
                    gridDimension(kernel_, axis));
  }

  void replaceIds(Operation *root, const Point &point) {
    for (arith::IndexCastOp cast : collect<arith::IndexCastOp>(root))
      if (Value value = sourceId(cast, point)) {
        moveLabel(cast, value);
        cast.replaceAllUsesWith(value);
      }
  }

  /// What an id means in the source; null where the hardware's means the same.
  Value sourceId(arith::IndexCastOp cast, const Point &point) {
    Operation *id = cast.getIn().getDefiningOp();
    if (!isa_and_present<gpu::GlobalIdOp, gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp>(id))
      return {};
    auto axis = static_cast<unsigned>(id->getAttrOfType<gpu::DimensionAttr>("dimension").getValue());
    if (isa<gpu::GlobalIdOp>(id))
      return point[axis];
    if (id->hasAttr(attr::kInInvocations))
      return grid_[axis];
    Emitter emit(cast);
    Value size = emit.i32(launch_.size()[axis]);
    if (isa<gpu::BlockDimOp>(id))
      return size;
    if (isAsDispatched_)
      return {};
    if (isa<gpu::GridDimOp>(id))
      return emit.divU(emit.add(grid_[axis], emit.sub(size, emit.i32(1))), size);
    return emit.add(idAlong<gpu::BlockIdOp>(emit, axis), FieldOp::create(emit, FieldSource::Base, 0, axis));
  }

  static bool writesArgument(Operation *op) {
    if (!isa<StoreOp>(op) && !isAtomic(op))
      return false;
    BlockArgument memref = asArgument(op->getOperand(isa<memref::GenericAtomicRMWOp>(op) ? 0 : 1));
    return memref && !hasAttribute(memref, attr::kRole);
  }

  void runWholeWorkgroups(Value inGrid) {
    for (Operation *op : body_) {
      replaceIds(op, origin_);
      for (Operation *inner : llvm::filter_to_vector(collect<Operation *>(op), writesArgument))
        Emitter(inner).guard(inner, inGrid);
    }
  }

  void runBlock(Emitter &emit, Value inGrid) {
    auto guard = scf::IfOp::create(emit, inGrid, false);
    guard->setAttr(attr::kInGrid, emit.getUnitAttr());
    if (loopsOverPoints())
      emitLoopOverPoints(emit, guard);
    else
      emitEachPoint(emit, guard);
    for (Operation *op : llvm::reverse(body_))
      op->erase();
  }

  void emitLoopOverPoints(Emitter &emit, scf::IfOp guard) {
    emit.setInsertionPoint(guard.thenYield());
    Point point = origin_;
    Value inside;
    for (unsigned axis : {1, 0}) {
      if (launch_.block[axis] == 1)
        continue;
      auto loop = scf::ForOp::create(emit, emit.i32(0), emit.i32(launch_.block[axis]), emit.i32(1));
      emit.setInsertionPointToStart(loop.getBody());
      point[axis] = emit.add(origin_[axis], named(loop.getInductionVar(), axis == 0 ? "column" : "row"));
      inside = emit.both(inside, emit.inRange(point[axis], grid_[axis]));
    }
    emit.setInsertionPoint(scf::IfOp::create(emit, inside, false).thenYield());
    emitPoint(emit, point, nullptr);
  }

  void emitEachPoint(Emitter &emit, scf::IfOp guard) {
    // Whether a point outside the grid can run all but its effects: it must end, and read nothing unguarded.
    bool harmless = !unchecked_ && loops_ == 0;
    for (uint32_t y = 0; y < launch_.block[1]; ++y)
      for (uint32_t x = 0; x < launch_.block[0]; ++x) {
        emit.setInsertionPoint(guard.thenYield());
        Point point = {emit.add(origin_[0], emit.i32(x)), emit.add(origin_[1], emit.i32(y)), origin_[2]};
        Value inside = x == 0 ? nullptr : emit.inRange(point[0], grid_[0]);
        inside = emit.both(inside, y == 0 ? nullptr : emit.inRange(point[1], grid_[1]));
        if (inside && !harmless)
          emit.setInsertionPoint(scf::IfOp::create(emit, std::exchange(inside, nullptr), false).thenYield());
        emitPoint(emit, point, inside);
      }
  }

  void emitPoint(Emitter &emit, const Point &point, Value inside) {
    IRMapping values;
    for (Operation *op : body_) {
      Operation *copy = emit.clone(*op, values);
      replaceIds(copy, point);
      if (auto cast = dyn_cast<arith::IndexCastOp>(copy))
        if (Value id = sourceId(cast, point))
          values.map(op->getResult(0), id);
      if (!inside || !hasEffectsBeyondReading(copy))
        continue;
      Emitter(copy).guard(copy, inside);
      values.map(op->getResults(), copy->getParentOp()->getResults());
    }
  }

  static bool hasEffectsBeyondReading(Operation *op) {
    auto effects = getEffectsRecursively(op);
    return !effects || llvm::any_of(*effects, [](const auto &effect) {
      return !isa<MemoryEffects::Read>(effect.getEffect());
    });
  }

  func::FuncOp kernel_;
  Launch launch_;
  bool unchecked_;
  uint64_t loops_;
  /// Whether the dispatch is the grid, so that no invocation lies outside it.
  bool isAsDispatched_;
  bool hoists_;
  SmallVector<Operation *> body_;
  Point origin_;
  Point grid_;
};

} // namespace

LogicalResult mapGrid(func::FuncOp kernel, Lowering &lowering) {
  if (isTiled(kernel))
    return success();
  GridMapper mapper(kernel, lowering);
  if (mapper.loopsOverPoints())
    lowering.note(NoteTopic::Schedule, kernel.getLoc(),
                  "the block's points run in a loop, since drivers are slow to compile copies of many loops");
  mapper.run();
  return success();
}

} // namespace texel
