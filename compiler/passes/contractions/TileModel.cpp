#include "compiler/passes/contractions/TileModel.h"

#include "compiler/passes/Loops.h"
#include "compiler/passes/contractions/Extents.h"

namespace texel {
namespace {

// One multiprocessor of a large GPU.
constexpr double kSubgroup = 32;
constexpr double kMostSubgroups = 64;
constexpr double kRegisterFile = 65536;
constexpr double kIssuesPerClock = 4;
constexpr double kBytesPerClock = 66;
constexpr double kLoadLatency = 540;

/// Past this many, a driver spills.
constexpr double kMostRegisters = 160;
constexpr uint32_t kMostPoints = 64;
/// The most that a block sums from one chunk. Longer code is slower.
constexpr uint64_t kMostProducts = 1024;
/// The most operations in a chunk of steps, once written out, or in a block's prologues and epilogues.
constexpr uint64_t kMostOperations = 4096;
/// From here on, a depthwise convolution gains nothing.
constexpr double kManyChannels = 128;
// A CPU's driver takes half a second over even a small tile.
constexpr uint32_t kMostPointsOnCpu = 16;
constexpr double kLeastWorkOnCpu = 1 << 27;

uint64_t sizeOfAll(ArrayRef<Operation *> ops) {
  return llvm::sum_of(llvm::map_range(ops, sizeOf), uint64_t{0});
}

/// What one invocation holds, and does for one chunk. Amounts of data are in words.
struct Demand {
  double sums = 0;
  /// The factors of one step.
  double factors = 0;
  /// What it loads from memory, and how many separate runs its subgroup then touches.
  double fetched = 0;
  double runs = 0;
  /// The cells that it reads from the panels in one step.
  double cells = 0;
  /// How often it must take a step's number apart into counters.
  double placings = 0;
  /// For the whole workgroup.
  double sharedBytes = 0;
};

class Model {
public:
  Model(const Contraction &contraction, const Lowering &lowering)
      : contraction_(contraction), limits_(lowering.target.limits),
        multiprocessors_(lowering.target.processor == Processor::Cpu ? 8 : 132),
        extents_(guessExtents(contraction, lowering)), stepSize_(sizeOfAll(contraction.step)),
        restSize_(sizeOfAll(contraction.prologue) + sizeOfAll(contraction.epilogue)),
        innerTrips_(tripCount(contraction.innermost()).value_or(1)),
        sharesWithinBatch_(contraction.sharesWithinBatch()) {
    for (Type type : contraction.outermost().getResultTypes())
      sumWords_ += wordsOf(type);
    for (Operation *op : contraction.step) {
      auto product = dyn_cast<arith::MulFOp>(op);
      bool fuses = isa<arith::MulIOp>(op) ||
                   (product && bitEnumContainsAny(product.getFastmath(), arith::FastMathFlags::contract));
      stepIssues_ += fuses ? 0 : static_cast<double>(sizeOf(op) * lanesOf(op->getResult(0).getType()));
      op->walk([&](LoadOp load) { ownWords_ += wordsOf(load.getType()); });
    }
  }

  const Extents &extents() const { return extents_; }

  /// Whether it extends only along axes that the kernel uses.
  bool isSnug(Dim3 size) const {
    return llvm::all_of(llvm::seq(3), [&](int axis) { return size[axis] == 1 || contraction_.ids[axis]; });
  }

  bool fits(const Tiling &tiling) const {
    Demand demand = demandOf(tiling);
    uint64_t points = volume(tiling.block);
    return std::ranges::equal(tiling.workgroup, limits_.workgroupSize, std::less_equal()) &&
           volume(tiling.workgroup) <= limits_.workgroupInvocations &&
           demand.sharedBytes <= limits_.sharedBytes && registers(demand, tiling, 1.5) <= kMostRegisters &&
           points * std::max(tiling.chunk * stepSize_, restSize_) <= kMostOperations &&
           points * tiling.chunk <= kMostProducts;
  }

  /// The coefficients are fitted to measured times.
  double clocks(const Tiling &tiling) const {
    Demand demand = demandOf(tiling);
    double points = volume(tiling.block);
    double steps = std::min<double>(tiling.chunk, extents_.steps);
    double subgroups = std::ceil(volume(tiling.workgroup) / kSubgroup);
    double runsInRow = std::max(kSubgroup / tiling.workgroup[0], 1.0);

    // A chunk keeps two things busy: the issue of instructions, and the path to the panels and the cache.
    double ownWords = steps * points * ownWords_;
    double issues = 16 + (steps * ((points * stepIssues_) + demand.cells)) +
                    (7.6 * (demand.fetched + ownWords)) + (12 * demand.placings);
    double transfers = (steps * ((0.34 * demand.factors) + (0.2 * demand.cells))) + (0.05 * demand.runs) +
                       (ownWords * runsInRow);
    double busy = std::hypot(subgroups * std::hypot(issues / kIssuesPerClock, transfers),
                             demand.sharedBytes / kBytesPerClock);

    // The workgroups that a multiprocessor holds at once hide each other's loads and barriers.
    double each = std::ceil(workgroups(tiling) / multiprocessors_);
    double resident = std::floor(kRegisterFile / (registers(demand, tiling, 2.6) * subgroups * kSubgroup));
    resident = std::max(std::min({resident, each, std::floor(kMostSubgroups / subgroups)}), 1.0);
    double round = std::hypot(busy * (resident + 0.32), kLoadLatency + (0.92 * issues));
    double wave = (std::ceil(extents_.steps / tiling.chunk) * round) + 780 + (230 * points);
    double outputs = 0.86 * subgroups * demand.sums * std::max(runsInRow, 4.0);
    // Layers lie far apart, and have guards of their own.
    double layers = sharesWithinBatch_ ? 1 : 1 + (0.02 * std::log2(tiling.tile()[2]));
    return layers * each * ((wave / resident) + outputs);
  }

private:
  Demand demandOf(const Tiling &tiling) const {
    Demand demand{.sums = volume(tiling.block) * sumWords_};
    bool placesSteps = contraction_.loops.size() > 1 && innerTrips_ % tiling.chunk != 0;
    for (const Factor &factor : contraction_.factors) {
      PanelLayout layout(factor, tiling);
      double cellWords = layout.lanes * wordsOf(factor.value.getType());
      double rounds =
          llvm::divideCeil(tiling.chunk * layout.readers * layout.cellsEach, volume(tiling.workgroup));
      uint32_t run = factor.liesAlongSum ? tiling.chunk : tiling.workgroup[firstOf(factor.axes)];
      demand.factors += layout.cellsEach * cellWords;
      demand.fetched += rounds * cellWords;
      demand.runs += rounds * cellWords * std::max(kSubgroup / run, 1.0);
      demand.cells += layout.cellsEach;
      demand.placings += !placesSteps ? 0 : factor.liesAlongSum ? 1 : rounds;
      demand.sharedBytes += 4.0 * tiling.chunk * layout.pitch * cellWords;
    }
    return demand;
  }

  static size_t firstOf(Axes axes) { return axes[0] ? 0 : axes[1] ? 1 : 2; }

  /// A word in flight takes `perFetch` registers, with its address.
  double registers(const Demand &demand, const Tiling &tiling, double perFetch) const {
    return 25 + demand.sums + demand.factors +
           (perFetch * (demand.fetched + (volume(tiling.block) * ownWords_)));
  }

  /// One whose tile spans several batches counts once for each.
  double workgroups(const Tiling &tiling) const {
    Dim3 tile = tiling.tile();
    double layers = std::ceil(extents_.grid[2] * extents_.batches / tile[2]);
    if (sharesWithinBatch_ && std::fmod(extents_.grid[2], tile[2]) != 0)
      layers += extents_.batches - 1;
    return std::ceil(extents_.grid[0] / tile[0]) * std::ceil(extents_.grid[1] / tile[1]) * layers;
  }

  const Contraction &contraction_;
  const Limits &limits_;
  double multiprocessors_;
  Extents extents_;
  uint64_t stepSize_;
  uint64_t restSize_;
  uint64_t innerTrips_;
  bool sharesWithinBatch_;
  double sumWords_ = 0;
  /// What one point loads for itself in a step.
  double ownWords_ = 0;
  double stepIssues_ = 0;
};

/// The snug sizes whose extents are powers of two, and whose volume lies in a range.
SmallVector<Dim3> boxes(const Model &model, uint32_t least, uint32_t most) {
  SmallVector<Dim3> all;
  for (uint32_t z = 1; z <= most; z *= 2)
    for (uint32_t y = 1; y * z <= most; y *= 2)
      for (uint32_t x = 1; x * y * z <= most; x *= 2)
        if (x * y * z >= least && model.isSnug({x, y, z}))
          all.push_back({x, y, z});
  return all;
}

/// Whether a size that was asked for is small enough to reckon with.
bool isModest(Dim3 size) { return static_cast<double>(size[0]) * size[1] * size[2] <= 1024; }

SmallVector<Dim3> workgroupsToTry(const Model &model, func::FuncOp kernel, const Lowering &lowering) {
  std::optional<Dim3> asked =
      lowering.choices.workgroup ? lowering.choices.workgroup : Launch::of(kernel).workgroup;
  if (!asked)
    return boxes(model, 64, 256);
  return isModest(*asked) ? SmallVector<Dim3>{*asked} : SmallVector<Dim3>();
}

SmallVector<Dim3> blocksToTry(const Model &model, const Lowering &lowering) {
  const std::optional<Dim3> &asked = lowering.choices.coarsen;
  uint32_t most = lowering.target.processor == Processor::Cpu ? kMostPointsOnCpu : kMostPoints;
  if (!asked)
    return boxes(model, 1, most);
  // The flag says nothing of layers.
  SmallVector<Dim3> blocks;
  for (Dim3 block = {(*asked)[0], (*asked)[1], 1};
       isModest(block) && (block[2] == 1 || (volume(block) <= most && model.isSnug({1, 1, block[2]})));
       block[2] *= 2)
    blocks.push_back(block);
  return blocks;
}

} // namespace

std::variant<Tiling, std::string> chooseTiling(const Contraction &contraction, const Lowering &lowering) {
  Model model(contraction, lowering);
  if (lowering.choices.stage == Switch::Auto && lowering.target.processor == Processor::Cpu &&
      model.extents().work() < kLeastWorkOnCpu)
    return "at this size a CPU would lose more in compiling it than it gains";
  if (lowering.choices.stage == Switch::Auto && contraction.depthwise &&
      model.extents().grid[0] >= kManyChannels)
    return "so many channels fill a workgroup's rows as they are";
  if (model.extents().steps > INT32_MAX)
    return "it has too many steps to count";

  std::optional<Tiling> best;
  double least = 0;
  SmallVector<Dim3> blocks = blocksToTry(model, lowering);
  for (Dim3 workgroup : workgroupsToTry(model, contraction.kernel(), lowering))
    for (Dim3 block : blocks)
      for (uint32_t chunk : {4, 8, 16, 32}) {
        Tiling tiling{workgroup, block, chunk};
        if (!model.fits(tiling))
          continue;
        if (double clocks = model.clocks(tiling); !best || clocks < least) {
          best = tiling;
          least = clocks;
        }
      }
  if (!best)
    return "no tile of that workgroup and block fits the target";
  return *best;
}

} // namespace texel
