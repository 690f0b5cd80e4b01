// texel-tile-contraction: see Passes.td.
//
// Every sum takes the very steps that it took before, in their order: nothing is padded. Each factor is
// computed by a copy of its own operations, so views, edge rules and range guards hold as they were written.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/contractions/Panel.h"
#include "compiler/passes/contractions/Passes.h"
#include "compiler/passes/contractions/TileModel.h"

namespace texel {
namespace {

constexpr llvm::StringLiteral kTiled = "texel.tiled";
/// A larger kernel is no contraction, and not worth a search.
constexpr uint64_t kMostOperations = 1000;

class Tiler {
public:
  Tiler(const Contraction &contraction, const Tiling &tiling, const Lowering &lowering)
      : contraction_(contraction), tiling_(tiling), lowering_(lowering), emit_(contraction.outermost()),
        sumsEach_(contraction.outermost().getNumResults()) {}

  void run() {
    emit_.setInsertionPoint(contraction_.outermost()->getBlock()->getTerminator());
    SmallVector<Value> memories =
        llvm::map_to_vector(contraction_.factors, [&](const Factor &factor) -> Value {
          return named(memref::AllocOp::create(emit_, Panel::typeFor(factor, tiling_)).getResult(), "panel");
        });
    Tile tile(emit_, contraction_, tiling_, lowering_.choices.unchecked);
    for (auto [factor, memory] : llvm::zip(contraction_.factors, memories))
      panels_.emplace_back(emit_, factor, tile, memory);
    SmallVector<Value> sums;
    for (Dim3 inBlock : pointsOf(tiling_.block)) {
      const IRMapping &point = points_.emplace_back(tile.beginInside(emit_, tile.offsetOf(emit_, inBlock)));
      for (Value first : contraction_.outermost().getInitArgs())
        sums.push_back(point.lookupOrDefault(first));
    }
    finish(tile, sumAll(Steps(emit_, contraction_, points_[0], tiling_.chunk), sums));

    for (Operation *op : llvm::reverse(contraction_.epilogue))
      op->erase();
    contraction_.outermost().erase();
    for (Operation *op : llvm::reverse(contraction_.prologue))
      op->erase();
  }

private:
  using Values = SmallVector<Value>;

  /// A loop from 0 that carries values.
  Values repeat(StringRef counter, Value trips, ValueRange first,
                function_ref<Values(Value, ValueRange)> body) {
    auto loop = scf::ForOp::create(emit_, emit_.i32(0), trips, emit_.i32(1), first);
    nameValue(loop.getInductionVar(), counter);
    for (auto [position, value] : llvm::enumerate(loop.getRegionIterArgs()))
      nameValue(value, position < points_.size() * sumsEach_ ? "sum" : "fetched");
    OpBuilder::InsertionGuard restore(emit_);
    emit_.setInsertionPointToStart(loop.getBody());
    scf::YieldOp::create(emit_, body(loop.getInductionVar(), loop.getRegionIterArgs()));
    return loop.getResults();
  }

  Values fetch(const Steps &steps, Value chunk) {
    Values cells;
    for (Panel &panel : panels_)
      llvm::append_range(cells, panel.fetch(emit_, steps, chunk));
    return cells;
  }

  /// A sum of no steps reads nothing, which matters where reads have no guards.
  Values fetchFirst(const Steps &steps) {
    Value runs = emit_.compare(arith::CmpIPredicate::ne, steps.lastSteps(), emit_.i32(0));
    SmallVector<Type> types;
    for (const Panel &panel : panels_)
      types.append(panel.cellsFetched(), panel.cellType());
    auto branch = scf::IfOp::create(emit_, types, runs, true);
    OpBuilder::InsertionGuard restore(emit_);
    emit_.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(emit_, fetch(steps, emit_.i32(0)));
    emit_.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(emit_, llvm::map_to_vector(types, [&](Type type) { return emit_.zero(type); }));
    return branch.getResults();
  }

  void publish(ValueRange cells) {
    gpu::BarrierOp::create(emit_);
    for (const Panel &panel : panels_) {
      panel.store(emit_, cells.take_front(panel.cellsFetched()));
      cells = cells.drop_front(panel.cellsFetched());
    }
    gpu::BarrierOp::create(emit_);
  }

  /// Takes one step at each point of the block.
  Values takeStep(const Steps &steps, Value chunk, Value step, ValueRange sums) {
    for (const Panel &panel : panels_)
      panel.read(emit_, step, points_);
    Values counters = steps.counters(emit_, chunk, step);
    scf::ForOp loop = contraction_.innermost();
    Values next;
    for (IRMapping &point : points_) {
      steps.map(point, counters);
      point.map(loop.getRegionIterArgs(), sums.slice(next.size(), sumsEach_));
      for (Operation *op : contraction_.step)
        emit_.clone(*op, point);
      for (Value sum : loop.getYieldedValues())
        next.push_back(point.lookupOrDefault(sum));
    }
    return next;
  }

  Values takeSteps(const Steps &steps, Value chunk, Value count, ValueRange sums) {
    return repeat("k", count, sums,
                  [&](Value step, ValueRange in) { return takeStep(steps, chunk, step, in); });
  }

  /// Written out, so that a GPU reads the panels ahead of the arithmetic.
  Values takeChunk(const Steps &steps, Value chunk, Values sums) {
    if (lowering_.target.processor == Processor::Cpu || lowering_.choices.opt != OptLevel::Speed)
      return takeSteps(steps, chunk, emit_.i32(tiling_.chunk), sums);
    for (uint32_t step = 0; step < tiling_.chunk; ++step)
      sums = takeStep(steps, chunk, emit_.i32(step), sums);
    return sums;
  }

  /// The loads of each chunk are in flight while the one before it is summed.
  Values sumAll(const Steps &steps, Values carried) {
    size_t sums = carried.size();
    llvm::append_range(carried, fetchFirst(steps));
    carried = repeat("chunk", steps.wholeChunks(), carried, [&](Value chunk, ValueRange in) {
      publish(in.drop_front(sums));
      Values cells = fetch(steps, emit_.add(chunk, emit_.i32(1)));
      Values out = takeChunk(steps, chunk, in.take_front(sums));
      llvm::append_range(out, cells);
      return out;
    });
    publish(ValueRange(carried).drop_front(sums));
    return takeSteps(steps, steps.wholeChunks(), steps.lastSteps(), ValueRange(carried).take_front(sums));
  }

  /// The prologue runs again, so that none of its values waits in a register.
  void finish(const Tile &tile, ValueRange sums) {
    for (Dim3 inBlock : pointsOf(tiling_.block)) {
      Point offset = tile.offsetOf(emit_, inBlock);
      auto inside = scf::IfOp::create(emit_, tile.contains(emit_, offset), false);
      Emitter emit(inside.thenYield());
      IRMapping point = tile.begin(emit, offset);
      point.map(contraction_.outermost().getResults(), sums.take_front(sumsEach_));
      sums = sums.drop_front(sumsEach_);
      for (Operation *op : contraction_.epilogue)
        emit.clone(*op, point);
    }
  }

  const Contraction &contraction_;
  Tiling tiling_;
  const Lowering &lowering_;
  Emitter emit_;
  size_t sumsEach_;
  std::vector<Panel> panels_;
  /// The source's values at each point of the block.
  std::vector<IRMapping> points_;
};

/// The first loop that holds two loads or more.
scf::ForOp firstSum(func::FuncOp kernel) {
  for (scf::ForOp loop : collect<scf::ForOp>(kernel))
    if (collect<LoadOp>(loop).size() >= 2)
      return loop;
  return nullptr;
}

/// Whether a user would wonder why it is not tiled.
bool readsTwoArguments(scf::ForOp loop) {
  SetVector<Value> arguments;
  for (LoadOp load : collect<LoadOp>(loop))
    if (asArgument(load.getMemref()))
      arguments.insert(load.getMemref());
  return arguments.size() >= 2;
}

/// Tiles the kernel, and gives the tiling; or leaves it alone, and says why.
std::variant<Tiling, std::string> tryTiling(func::FuncOp kernel, const Lowering &lowering) {
  const Choices &choices = lowering.choices;
  OwningOpRef<func::FuncOp> copy = kernel.clone();
  std::variant<Contraction, std::string> found = findContraction(*copy, choices);
  if (const auto *obstacle = std::get_if<std::string>(&found))
    return *obstacle;
  if (choices.stage == Switch::Off)
    return "--stage is off";
  if (choices.stage == Switch::Auto && choices.opt != OptLevel::Speed)
    return cat("--opt is ", choices.opt);
  const auto &contraction = std::get<Contraction>(found);
  std::variant<Tiling, std::string> chosen = chooseTiling(contraction, lowering);
  if (const auto *tiling = std::get_if<Tiling>(&chosen)) {
    Tiler(contraction, *tiling, lowering).run();
    kernel.getBody().takeBody(copy->getBody());
  }
  return chosen;
}

} // namespace

bool isTiled(func::FuncOp kernel) { return kernel->hasAttr(kTiled); }

LogicalResult tileContraction(func::FuncOp kernel, Lowering &lowering) {
  Launch launch = Launch::of(kernel);
  scf::ForOp sum = launch.observesWorkgroup || sizeOf(kernel) > kMostOperations ? nullptr : firstSum(kernel);
  if (!sum)
    return success();
  Location location = sum.getLoc();
  std::variant<Tiling, std::string> outcome = tryTiling(kernel, lowering);
  if (const auto *obstacle = std::get_if<std::string>(&outcome)) {
    if (readsTwoArguments(sum))
      lowering.note(NoteTopic::Schedule, location, cat("this sum is not tiled: ", *obstacle));
    return success();
  }
  const auto &tiling = std::get<Tiling>(outcome);
  lowering.note(NoteTopic::Schedule, location,
                cat("this sum is tiled, in its own order: a workgroup of ", toString(tiling.workgroup),
                    " computes ", toString(tiling.tile()), " points, in blocks of ", toString(tiling.block),
                    ", with ", tiling.chunk, " steps at a time in workgroup memory"));
  launch.workgroup = tiling.workgroup;
  launch.block = tiling.block;
  launch.attachTo(kernel);
  kernel->setAttr(kTiled, UnitAttr::get(kernel.getContext()));
  return simplify(kernel, lowering);
}

} // namespace texel
