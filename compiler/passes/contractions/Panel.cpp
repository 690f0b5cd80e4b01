#include "compiler/passes/contractions/Panel.h"

#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

/// `high * lowCount + low`, where `low < lowCount`. One of the two is a constant.
struct Number {
  Value high;
  Value low;
  uint32_t lowCount;

  /// `number / stride % size`. Where it can, it keeps the two parts apart, so that indices differ by
  /// constants and their addresses share a register.
  Value digit(Emitter &emit, uint32_t stride, uint32_t size) const {
    auto part = [&](Value whole, uint32_t by, uint32_t count) {
      return emit.remU(emit.divU(whole, emit.i32(by)), emit.i32(count));
    };
    if (lowCount % (stride * size) == 0)
      return part(low, stride, size);
    if (stride % lowCount == 0)
      return part(high, stride / lowCount, size);
    if (lowCount % stride != 0 || stride * size % lowCount != 0)
      return part(emit.add(emit.mul(high, emit.i32(lowCount)), low), stride, size);
    Value above = emit.mul(part(high, 1, stride * size / lowCount), emit.i32(lowCount / stride));
    return emit.add(part(low, stride, lowCount / stride), above);
  }
};

} // namespace

MemRefType Panel::typeFor(const Factor &factor, const Tiling &tiling) {
  PanelLayout layout(factor, tiling);
  return MemRefType::get({tiling.chunk, layout.pitch}, withLanes(factor.value.getType(), layout.lanes),
                         MemRefLayoutAttrInterface(),
                         spaceAttribute(factor.value.getContext(), Space::Workgroup));
}

Panel::Panel(Emitter &emit, const Factor &factor, const Tile &tile, Value memory)
    : factor_(factor), tile_(tile), layout_(factor, tile.tiling()), memory_(memory), reader_(emit.i32(0)) {
  const Tiling &tiling = tile.tiling();
  for (int axis = 2; axis >= 0; --axis)
    if (factor.axes[axis])
      reader_ = emit.add(emit.mul(reader_, emit.i32(tiling.workgroup[axis])), tile.place()[axis]);

  nameValue(reader_, "reader");

  // Cells are dealt out so that neighbouring invocations load neighbouring elements.
  uint32_t invocations = volume(tiling.workgroup);
  uint32_t columns = layout_.readers * layout_.cellsEach;
  uint32_t columnStride = factor.liesAlongSum ? tiling.chunk : 1;
  for (uint32_t round = 0; round * invocations < tiling.chunk * columns; ++round) {
    Number slot{emit.i32(round), tile.invocation(), invocations};
    Share &share = shares_.emplace_back();
    share.step = slot.digit(emit, factor.liesAlongSum ? 1 : columns, tiling.chunk);
    share.column = slot.digit(emit, columnStride, columns);
    if (uint32_t left = (tiling.chunk * columns) - (round * invocations); left < invocations)
      share.exists = emit.inRange(tile.invocation(), emit.i32(left));
    Value cell = slot.digit(emit, columnStride * layout_.readers, layout_.cellsEach);
    for (uint32_t lane = 0; lane < layout_.lanes; ++lane) {
      Point offset = {emit.i32(0), emit.i32(0), emit.i32(0)};
      uint32_t readerStride = columnStride;
      uint32_t valueStride = 1;
      for (unsigned axis = 0; axis < 3; ++axis) {
        if (!factor.axes[axis])
          continue;
        Value index =
            Number{cell, emit.i32(lane), layout_.lanes}.digit(emit, valueStride, tiling.block[axis]);
        offset[axis] = emit.add(slot.digit(emit, readerStride, tiling.workgroup[axis]),
                                emit.mul(index, emit.i32(tiling.workgroup[axis])));
        readerStride *= tiling.workgroup[axis];
        valueStride *= tiling.block[axis];
      }
      share.points.push_back(tile.beginInside(emit, offset));
    }
  }
}

SmallVector<Value> Panel::fetch(Emitter &emit, const Steps &steps, Value chunk) {
  SmallVector<Value> cells;
  for (Share &share : shares_) {
    SmallVector<Value> counters = steps.counters(emit, chunk, share.step);
    SmallVector<Value> lanes;
    for (IRMapping &point : share.points) {
      steps.map(point, counters);
      for (Operation *op : factor_.work)
        emit.clone(*op, point);
      lanes.push_back(point.lookup(factor_.value));
    }
    cells.push_back(emit.pack(lanes));
  }
  return cells;
}

void Panel::store(Emitter &emit, ValueRange cells) const {
  for (auto [share, cell] : llvm::zip(shares_, cells)) {
    auto store = StoreOp::create(emit, cell, memory_, ValueRange{share.step, share.column}, false);
    Emitter(store).guard(store, share.exists);
  }
}

void Panel::read(Emitter &emit, Value step, MutableArrayRef<IRMapping> points) const {
  SmallVector<Value> values;
  for (uint32_t i = 0; i < layout_.cellsEach; ++i) {
    Value column = emit.add(reader_, emit.i32(i * layout_.readers));
    Value cell = LoadOp::create(emit, memory_, ValueRange{step, column});
    nameValue(cell, "cell");
    for (uint32_t lane = 0; lane < layout_.lanes; ++lane)
      values.push_back(layout_.lanes == 1 ? cell : emit.lane(cell, lane));
  }
  Dim3 block = tile_.tiling().block;
  for (auto [point, inBlock] : llvm::zip(points, pointsOf(block))) {
    uint32_t number = 0;
    for (int axis = 2; axis >= 0; --axis)
      if (factor_.axes[axis])
        number = (number * block[axis]) + inBlock[axis];
    point.map(factor_.value, values[number]);
  }
}

} // namespace texel
