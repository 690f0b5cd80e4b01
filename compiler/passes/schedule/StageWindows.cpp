// texel-stage: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/Ranges.h"
#include "compiler/passes/schedule/CostModel.h"

namespace texel {
namespace {

/// The steps from the block's origin that loads take along one axis.
struct Reach {
  int64_t low = INT32_MAX;
  int64_t high = INT32_MIN;
};

struct Window {
  SmallVector<LoadOp> loads;
  std::array<Reach, 2> reach;
  /// The tile's width and height.
  std::array<int64_t, 2> size{};
};

Value indexAlong(LoadOp load, unsigned axis) { return load.getIndices()[1 - axis]; }

std::optional<Window> windowOf(BlockArgument input, const Launch &launch,
                               const std::array<Linear, 2> &origin) {
  auto type = dyn_cast<MemRefType>(input.getType());
  if (!type || type.getRank() != 2 || input.use_empty() || !isConstantMemory(input))
    return std::nullopt;
  Window window;
  for (Operation *user : input.getUsers()) {
    auto load = dyn_cast<LoadOp>(user);
    if (!load || load.getLevel() || (!window.loads.empty() && load.getEdge() != window.loads[0].getEdge()))
      return std::nullopt;
    window.loads.push_back(load);
    for (unsigned axis = 0; axis < 2; ++axis) {
      // With no workgroup to bound it, the thread's id stays a term.
      Bounds bounds = Bounds::of(indexAlong(load, axis), Launch{});
      if (!bounds.low.hasTermsOf(origin[axis]) || !bounds.high.hasTermsOf(origin[axis]))
        return std::nullopt;
      Reach &reach = window.reach[axis];
      reach = {std::min<int64_t>(reach.low, bounds.low.constant),
               std::max<int64_t>(reach.high, bounds.high.constant)};
    }
  }
  bool overlaps = false;
  for (unsigned axis = 0; axis < 2; ++axis) {
    int64_t span = window.reach[axis].high - window.reach[axis].low + 1;
    // The loops around the loads never run.
    if (span <= 0)
      return std::nullopt;
    overlaps |= span > launch.block[axis];
    window.size[axis] = (int64_t{launch.size()[axis] - 1} * launch.block[axis]) + span;
  }
  return overlaps && window.size[0] <= UINT16_MAX && window.size[1] <= UINT16_MAX ? std::optional(window)
                                                                                  : std::nullopt;
}

void stage(Emitter &emit, const Window &window, const Launch &launch, const std::array<Linear, 2> &origin) {
  LoadOp model = window.loads[0];
  auto [width, height] = window.size;
  Value tile = memref::AllocOp::create(
      emit, MemRefType::get({height, width}, model.getType(), MemRefLayoutAttrInterface(),
                            spaceAttribute(emit.getContext(), Space::Workgroup)));
  nameValue(tile, argumentName(cast<BlockArgument>(model.getMemref())) + "_tile");
  // The image's indices of the tile's first element.
  std::array<Linear, 2> corner = origin;
  std::array<Value, 2> thread;
  for (unsigned axis = 0; axis < 2; ++axis) {
    thread[axis] = idAlong<gpu::ThreadIdOp>(emit, axis);
    corner[axis].add(Linear::of(thread[axis]), -static_cast<int32_t>(launch.block[axis]));
    corner[axis].constant += window.reach[axis].low;
  }
  int64_t threads = int64_t{launch.size()[0]} * launch.size()[1];
  Value first = emit.add(emit.mul(thread[1], emit.i32(launch.size()[0])), thread[0]);
  Value left = named(corner[0].emit(emit), "tile_left");
  Value top = named(corner[1].emit(emit), "tile_top");
  // All loads come before the first store, so that they are in flight together.
  SmallVector<std::array<Value, 3>> parts;
  for (int64_t done = 0; done < width * height; done += threads) {
    Value slot = named(emit.add(first, emit.i32(done)), "slot");
    Value row = named(emit.divU(slot, emit.i32(width)), "row");
    Value column = named(emit.sub(slot, emit.mul(row, emit.i32(width))), "column");
    Value y = emit.add(top, emit.minU(row, emit.i32(height - 1)));
    parts.push_back(
        {LoadOp::create(emit, model.getMemref(), ValueRange{y, emit.add(left, column)}, model.getEdge()), row,
         column});
  }
  for (auto [i, part] : llvm::enumerate(parts)) {
    bool mayOverhang = i + 1 == parts.size() && (width * height) % threads != 0;
    Value inTile = mayOverhang ? emit.inRange(part[1], emit.i32(height)) : nullptr;
    emit.guard(StoreOp::create(emit, part[0], tile, ValueRange{part[1], part[2]}, false), inTile);
  }
  for (LoadOp load : window.loads) {
    Emitter before(load);
    std::array<Value, 2> indices;
    for (unsigned axis = 0; axis < 2; ++axis) {
      Linear inTile = Linear::of(indexAlong(load, axis));
      inTile.add(corner[axis], -1);
      indices[1 - axis] = inTile.emit(before);
    }
    replaceOp(load, LoadOp::create(before, tile, ArrayRef(indices)).getResult());
  }
}

} // namespace

LogicalResult stageWindows(func::FuncOp kernel, Lowering &lowering) {
  if (!wantsStaging(lowering))
    return success();
  Launch launch = Launch::of(kernel);
  auto guards = kernel.getOps<scf::IfOp>();
  auto guard = llvm::find_if(guards, [](scf::IfOp branch) { return branch->hasAttr(attr::kInGrid); });
  bool staged = false;
  // With --unchecked a tile, which hangs over the image's edge, would read out of range.
  if (guard != guards.end() && launch.size()[2] == 1 && !lowering.choices.unchecked) {
    Emitter emit(*guard);
    std::array<Linear, 2> origin = {Linear::of(blockOrigin(emit, launch, 0)),
                                    Linear::of(blockOrigin(emit, launch, 1))};
    int64_t freeBytes = lowering.target.limits.sharedBytes;
    for (BlockArgument input : kernel.getArguments()) {
      std::optional<Window> window = windowOf(input, launch, origin);
      if (!window)
        continue;
      // Narrow lanes may widen to a word, and three take the room of four.
      ElementType element = *elementTypeOf(window->loads[0].getType());
      int64_t bytes = window->size[0] * window->size[1] * std::max(element.laneBytes(), 4U) *
                      llvm::PowerOf2Ceil(element.lanes);
      if (bytes > freeBytes)
        continue;
      freeBytes -= bytes;
      staged = true;
      emit.setLoc(unlabelled(window->loads[0].getLoc()));
      lowering.note(NoteTopic::Schedule, emit.getLoc(),
                    cat("'", argumentName(input), "' is staged in a ", window->size[0], "x", window->size[1],
                        " tile of workgroup memory"));
      stage(emit, *window, launch, origin);
    }
    if (staged)
      gpu::BarrierOp::create(emit);
  }
  if (!staged && lowering.choices.stage == Switch::On && collect<memref::AllocOp>(kernel).empty())
    lowering.note(NoteTopic::Schedule, kernel.getLoc(),
                  "nothing is staged: no input is read as a bounded window that fits workgroup memory");
  return simplify(kernel, lowering);
}

} // namespace texel
