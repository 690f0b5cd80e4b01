#include "compiler/passes/contractions/Tile.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

/// The constant, if there is one, from which on an id makes the epilogue write nothing.
std::optional<int64_t> boundOfStores(const Contraction &contraction, Value id) {
  int64_t bound = 1;
  for (Operation *top : contraction.epilogue)
    for (Operation *op : collect<Operation *>(top)) {
      if (isAtomic(op))
        return std::nullopt;
      auto store = dyn_cast<StoreOp>(op);
      if (!store)
        continue;
      MemRefType type = store.getMemref().getType();
      int64_t dimension = llvm::find(store.getIndices(), id) - store.getIndices().begin();
      if (dimension == type.getRank() || type.isDynamicDim(dimension))
        return std::nullopt;
      bound = std::max(bound, type.getDimSize(dimension));
    }
  return bound;
}

} // namespace

SmallVector<Dim3> pointsOf(Dim3 box) {
  SmallVector<Dim3> points;
  for (uint32_t z = 0; z < box[2]; ++z)
    for (uint32_t y = 0; y < box[1]; ++y)
      for (uint32_t x = 0; x < box[0]; ++x)
        points.push_back({x, y, z});
  return points;
}

Tile::Tile(Emitter &emit, const Contraction &contraction, const Tiling &tiling, bool unchecked)
    : contraction_(contraction), tiling_(tiling) {
  func::FuncOp kernel = contraction.kernel();
  Value meetsGrid;
  for (unsigned axis = 0; axis < 3; ++axis) {
    Side &side = sides_[axis];
    int64_t size = tiling.tile()[axis];
    Value number = emit.i32(0);
    if (constantGridExtent(kernel, axis) != 1)
      number =
          emit.add(idAlong<gpu::BlockIdOp>(emit, axis), FieldOp::create(emit, FieldSource::Base, 0, axis));
    side.end = gridExtent(emit, kernel, axis);
    side.bound = boundOfStores(contraction, contraction.ids[axis]);
    if (side.bound)
      side.end = emit.minU(side.end, emit.i32(*side.bound));
    meetsGrid = emit.both(meetsGrid, emit.inRange(emit.mul(number, emit.i32(size)), side.end));
    side.whole = side.bound && *side.bound % size == 0 && !unchecked;
    // This changes no number that gets past the test, and lets range guards be proven idle.
    if (side.whole)
      number = emit.minU(number, emit.i32((*side.bound / size) - 1));
    side.origin = named(emit.mul(number, emit.i32(size)), Twine("tile_") + Twine("xyz"[axis]));
  }
  placeInvocation(emit);
  emit.setInsertionPoint(scf::IfOp::create(emit, meetsGrid, false).thenYield());
  if (contraction.sharesWithinBatch() && tiling.tile()[2] > 1)
    enterBatches(emit);
}

void Tile::placeInvocation(Emitter &emit) {
  Dim3 size = tiling_.workgroup;
  invocation_ = emit.i32(0);
  for (int axis = 2; axis >= 0; --axis) {
    place_[axis] = idAlong<gpu::ThreadIdOp>(emit, axis);
    invocation_ = emit.add(emit.mul(invocation_, emit.i32(size[axis])), place_[axis]);
  }
  nameValue(invocation_, "invocation");
  unsigned across = size[1] % 2 == 0 ? 1 : 2;
  if (size[across] % 2 != 0)
    return;
  // Workgroup memory serves squares of four invocations twice as fast as rows.
  Value two = emit.i32(2);
  Value inPair = emit.add(emit.mul(emit.remU(place_[across], two), emit.i32(size[0])), place_[0]);
  place_[0] = emit.remU(emit.divU(inPair, two), emit.i32(size[0]));
  Value pair = emit.remU(emit.divU(place_[across], two), emit.i32(size[across] / 2));
  place_[across] = emit.add(emit.mul(pair, two), emit.remU(inPair, two));
}

void Tile::enterBatches(Emitter &emit) {
  Side &side = sides_[2];
  Value one = emit.i32(1);
  arith::DivUIOp quotient = contraction_.batch;
  Value layers =
      runPrologue(emit, {sides_[0].origin, sides_[1].origin, side.origin}).lookupOrDefault(quotient.getRhs());
  Value end = emit.minU(emit.add(side.origin, emit.i32(tiling_.tile()[2])), side.end);
  auto loop = scf::ForOp::create(emit, emit.divU(side.origin, layers),
                                 emit.add(emit.divU(emit.sub(end, one), layers), one), one);
  emit.setInsertionPointToStart(loop.getBody());
  batch_ = named(loop.getInductionVar(), "batch");
  side.first = emit.mul(batch_, layers);
  side.end = emit.add(side.first, emit.minU(layers, emit.sub(end, side.first)));
  side.whole = false;
}

Point Tile::offsetOf(Emitter &emit, Dim3 inBlock) const {
  Point offset;
  for (unsigned axis = 0; axis < 3; ++axis)
    offset[axis] = emit.add(place_[axis], emit.i32(inBlock[axis] * tiling_.workgroup[axis]));
  return offset;
}

Value Tile::contains(Emitter &emit, const Point &offset) const {
  Value inside;
  for (auto [side, step] : llvm::zip(sides_, offset)) {
    Value id = emit.add(side.origin, step);
    inside = emit.both(inside, emit.inRange(id, side.end));
    if (side.first)
      inside = emit.both(inside, emit.compare(arith::CmpIPredicate::uge, id, side.first));
  }
  return inside;
}

IRMapping Tile::begin(Emitter &emit, const Point &offset) const {
  Point point;
  for (auto [id, side, step] : llvm::zip(point, sides_, offset))
    id = emit.add(side.origin, step);
  return runPrologue(emit, point);
}

IRMapping Tile::beginInside(Emitter &emit, const Point &offset) const {
  Point point;
  for (auto [id, side, step] : llvm::zip(point, sides_, offset)) {
    id = emit.add(side.origin, step);
    if (side.whole)
      continue;
    id = emit.minU(side.first ? emit.maxS(id, side.first) : id, emit.sub(side.end, emit.i32(1)));
    if (side.bound)
      id = emit.minU(id, emit.i32(*side.bound - 1));
  }
  return runPrologue(emit, point);
}

IRMapping Tile::runPrologue(Emitter &emit, const Point &point) const {
  IRMapping values;
  for (Operation *op : contraction_.prologue) {
    emit.clone(*op, values);
    for (auto [id, coordinate] : llvm::zip(contraction_.ids, point))
      if (id && id.getDefiningOp() == op)
        values.map(id, coordinate);
    if (batch_ && op == contraction_.batch)
      values.map(op->getResult(0), batch_);
  }
  return values;
}

} // namespace texel
