// The code of a kernel in tiles: see Tiling.h.
#include "compiler/frontend/Labels.h"
#include "compiler/host/fusion/Inliner.h"
#include "compiler/host/fusion/Tiling.h"

namespace texel::fusion {

namespace {

class TileWriter {
public:
  TileWriter(const Group &group, const Tiling &tiling, FusedKernel &kernel)
      : group_(group), tiling_(tiling), kernel_(kernel), emit_(kernel.function().front().getTerminator()) {}

  void run() {
    for (auto [piece, type] : llvm::enumerate(tiling_.pieces)) {
      auto first = std::ranges::find(tiling_.pieceOf, piece, &std::pair<const Slot, size_t>::second);
      pieces_.push_back(named(memref::AllocOp::create(emit_, type).getResult(),
                              group_.chain->nameOf(first->first) + "_tile"));
    }
    invocation_ = named(gpu::ThreadIdOp::create(emit_, gpu::Dimension::x).getResult(), "invocation");
    for (unsigned axis = 0; axis < 2; ++axis)
      corner_[axis] = named(emit_.mul(gpu::BlockIdOp::create(emit_, static_cast<gpu::Dimension>(axis)),
                                      index(tiling_.size[axis])),
                            axis == 0 ? "tile_left" : "tile_top");
    auto versions = scf::IfOp::create(emit_, named(isInterior(), "interior"), true);
    for (bool interior : {true, false})
      for (auto [part, region] : tiling_.regions) {
        emit_.setInsertionPoint(interior ? versions.thenYield() : versions.elseYield());
        emit_.setLoc(group_.chain->part(part).kernel->getLoc());
        if (part != tiling_.regions.begin()->first)
          gpu::BarrierOp::create(emit_);
        writeStrips(part, region, interior);
      }
  }

private:
  Value index(int64_t number) { return emit_.integer(emit_.getIndexType(), number); }

  /// Range guards inside are proven by these tests.
  Value isInterior() {
    SmallVector<std::array<Value, 2>> sizes = {
        {kernel_.valueOf(group_.root().domain[0]), kernel_.valueOf(group_.root().domain[1])}};
    for (Slot slot : group_.slots()) {
      const Use &use = group_.chain->use(slot);
      bool follows =
          use.fill || llvm::any_of(use.reads, [](const Read &read) { return read.offset.has_value(); });
      if (Value view = group_.isBound(slot) && follows ? kernel_.viewFor(slot) : nullptr;
          view && cast<MemRefType>(view.getType()).getRank() == 2)
        sizes.push_back({sizeAlong(emit_, view, 1), sizeAlong(emit_, view, 0)});
    }
    Value interior;
    for (auto &size : sizes)
      for (size_t axis = 0; axis < 2; ++axis)
        for (int32_t end : {tiling_.reach.low[axis], tiling_.reach.low[axis] + tiling_.reach.size[axis] - 1})
          interior = emit_.both(interior, emit_.inRange(emit_.add(corner_[axis], index(end)), size[axis]));
    return interior;
  }

  void writeStrips(size_t part, Tiling::Region region, bool interior) {
    // The longer code at the edges would otherwise set the count of registers for all.
    int32_t rows = interior ? tiling_.strip : std::min(tiling_.strip, 2);
    int32_t strips = region.strips(rows);
    auto loop = scf::ForOp::create(emit_, invocation_, index(strips), index(tiling_.invocations));
    emit_.setInsertionPointToStart(loop.getBody());
    Value strip = named(loop.getInductionVar(), "strip");
    Value width = index(region.size[0]);
    // The minimum changes nothing, but lets the range be proven.
    Value band = emit_.minU(emit_.divU(strip, width), index((strips / region.size[0]) - 1));
    std::array<Value, 2> place = {named(emit_.remU(strip, width), "tile_column"),
                                  named(emit_.mul(band, index(rows)), "tile_row")};
    auto shifted = [&](size_t axis, int32_t by) { return emit_.add(place[axis], index(by)); };
    auto indicesOf = [&](Slot written, Offset at) -> SmallVector<Value, 2> {
      Tiling::Pair low = tiling_.regions.at(written.part).low;
      return {shifted(1, region.low[1] - low[1] + at[1]), shifted(0, region.low[0] - low[0] + at[0])};
    };
    auto fromTile = [&](Slot written, Offset at) -> Value {
      if (written.part == part || !tiling_.pieceOf.contains(written))
        return nullptr;
      return named(memref::LoadOp::create(emit_, pieces_[tiling_.pieceOf.at(written)], indicesOf(written, at))
                       .getResult(),
                   group_.chain->nameOf(written));
    };
    Inliner::Point origin = {named(emit_.add(corner_[0], shifted(0, region.low[0])), "x"),
                             named(emit_.add(corner_[1], shifted(1, region.low[1])), "y"), index(0)};
    Inliner inliner(group_, kernel_, emit_, origin, {fromTile, interior});
    // All loads come before the first store, so that they are in flight together.
    SmallVector<std::tuple<Slot, Offset, Value>> values;
    for (Offset at{}; at[1] < rows; ++at[1]) {
      if (part == group_.last)
        inliner.runRoot(at);
      for (Slot written : llvm::make_first_range(tiling_.pieceOf))
        if (written.part == part)
          values.emplace_back(written, at, inliner.contentsOf(written, at));
    }
    for (auto [written, at, value] : values)
      memref::StoreOp::create(emit_, value, pieces_[tiling_.pieceOf.at(written)], indicesOf(written, at));
  }

  const Group &group_;
  const Tiling &tiling_;
  FusedKernel &kernel_;
  Emitter emit_;
  SmallVector<Value> pieces_;
  Value invocation_;
  std::array<Value, 2> corner_;
};

} // namespace

void writeTiles(const Group &group, const Tiling &tiling, FusedKernel &kernel) {
  TileWriter(group, tiling, kernel).run();
}

} // namespace texel::fusion
