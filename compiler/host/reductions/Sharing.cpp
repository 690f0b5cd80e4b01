#include "compiler/host/reductions/Sharing.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

/// About as many invocations as a large GPU holds at once.
constexpr uint64_t kResident = 1U << 18U;
/// The invocations of a workgroup, and as many as read a whole line of memory together.
constexpr uint64_t kGroup = 512;
constexpr uint64_t kLine = 32;
/// The least work that is worth an invocation.
constexpr uint64_t kLeastShare = 8;
/// Stands for the trips of a loop whose bounds are parameters or lie in memory.
constexpr uint64_t kUsualTrips = 1024;
/// The same for a loop that is not shared.
constexpr uint64_t kUsualInnerTrips = 128;
/// Estimates stop here, so that their products cannot overflow.
constexpr uint64_t kMostWork = 1U << 31U;

uint64_t times(uint64_t a, uint64_t b) {
  return std::min(std::min(a, kMostWork) * std::min(b, kMostWork), kMostWork);
}

std::optional<uint64_t> tripsOf(scf::ForOp loop, KnownValues &estimates) {
  if (std::optional<uint64_t> trips = tripCount(loop))
    return trips;
  std::optional<int64_t> low = estimates.of(loop.getLowerBound());
  std::optional<int64_t> high = estimates.of(loop.getUpperBound());
  std::optional<int64_t> step = estimates.of(loop.getStep());
  if (!low || !high || step.value_or(0) <= 0)
    return std::nullopt;
  return *high > *low ? llvm::divideCeil(*high - *low, *step) : 0;
}

/// The ids, by their axes, and then the loops of the nest, as bits.
using Variables = uint32_t;
constexpr unsigned kFirstLoop = 3;
constexpr Variables kIds = (1U << kFirstLoop) - 1;

class IndexReader {
public:
  explicit IndexReader(const Reduction &reduction) {
    for (auto [level, loop] : llvm::enumerate(ArrayRef(reduction.nest).take_front(32 - kFirstLoop)))
      sources_[scf::ForOp(loop).getInductionVar()] = {1U << (kFirstLoop + level), 1U << (kFirstLoop + level)};
  }

  struct Sources {
    /// What the value depends on, and those of them that move it by small steps.
    Variables all = 0;
    Variables near = 0;
  };

  Sources of(Value value, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 64;
    if (auto found = sources_.find(value); found != sources_.end())
      return found->second;
    Operation *op = depth < kMaxDepth ? value.getDefiningOp() : nullptr;
    Sources sources;
    if (auto id = dyn_cast_if_present<gpu::GlobalIdOp>(op))
      sources.all = sources.near = 1U << static_cast<unsigned>(id.getDimension());
    for (Value operand : op ? op->getOperands() : ValueRange()) {
      Sources part = of(operand, depth + 1);
      sources.all |= part.all;
      sources.near |= keepsStepsSmall(op) ? part.near : 0;
    }
    return sources_[value] = sources;
  }

private:
  static bool keepsStepsSmall(Operation *op) {
    StringRef name = op->getName().stripDialect();
    if (name == "muli" || name == "mul")
      return llvm::any_of(op->getOperands(), [](Value factor) {
        return std::abs(static_cast<double>(getConstantIntValue(factor).value_or(INT32_MAX))) <= 4;
      });
    return !isa<memref::LoadOp>(op) && !makesView(op);
  }

  DenseMap<Value, Sources> sources_;
};

/// What the loads that move with the nest's counters are like.
struct Reads {
  /// By loop: how many move along memory with it.
  SmallVector<unsigned, 2> along;
  bool ownRows = false;
  bool ownColumns = false;
  /// Whether one index follows both an id and a counter, as a filter's does.
  bool window = false;
  bool image = false;
  /// For each load, the ids that it depends on.
  std::set<Variables> ids;

  /// Whether two factors are each shared along an axis on which the other varies.
  bool areContracted() const {
    return llvm::any_of(ids, [&](Variables a) {
      return llvm::any_of(ids, [&](Variables b) { return (a & ~b) != 0 && (b & ~a) != 0; });
    });
  }
};

Reads readsOf(const Reduction &reduction, const GridShape &grid) {
  IndexReader reader(reduction);
  Reads reads{SmallVector<unsigned, 2>(reduction.nest.size())};
  Variables fastestId = (1U << grid.firstUsed()) & kIds;
  for (memref::LoadOp load : collect<memref::LoadOp>(reduction.outer())) {
    Variables all = reader.of(load.getMemref()).all;
    Variables last = 0;
    for (Value index : load.getIndices()) {
      all |= reader.of(index).all;
      last = reader.of(index).near;
      reads.window |= (last & kIds) != 0 && (last & ~kIds) != 0;
    }
    if ((all & ~kIds) == 0)
      continue;
    // A column that a view has made into a row.
    SmallVector<int64_t> strides;
    if (int64_t offset = 0; succeeded(load.getMemRefType().getStridesAndOffset(strides, offset)) &&
                            !strides.empty() && strides.back() != 1)
      last = all & ~last;
    reads.ids.insert(all & kIds);
    reads.image |= isImage(load.getMemRefType());
    reads.ownColumns |= (last & fastestId) != 0;
    reads.ownRows |= (all & fastestId) != 0 && (last & fastestId) == 0 && (last & ~kIds) != 0;
    for (auto [level, count] : llvm::enumerate(reads.along))
      count += (uint64_t{last} >> std::min<size_t>(kFirstLoop + level, 32)) & 1U;
  }
  return reads;
}

bool paysToShare(const Profile &profile, const Reads &reads, const GridShape &grid, bool tripsKnown) {
  if (profile.turns < 4 || profile.work < 4 * kLeastShare)
    return false;
  if (grid.runsOnce())
    return profile.work >= 8 * kLeastShare;
  // With no sizes to go by, only what is plainly a sum of rows or of columns.
  if (grid.guessed && (reads.window || !(reads.ownRows || reads.ownColumns)))
    return false;
  if (reads.areContracted() || reads.window)
    return tripsKnown && grid.points < 2048 && profile.work >= std::max<uint64_t>(grid.points, 1024);
  if (profile.alongRows && tripsKnown)
    return true;
  return grid.points <= kResident / (tripsKnown ? 4 : 16) && profile.work >= 32 * kLeastShare;
}

} // namespace

uint64_t workIn(Operation *op, KnownValues &estimates) {
  uint64_t work = 1;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      if (inner.getNumRegions() != 0)
        work = std::max(work, workOf(&inner, estimates));
  return work;
}

uint64_t workOf(Operation *op, KnownValues &estimates) {
  auto loop = dyn_cast<scf::ForOp>(op);
  uint64_t trips = loop                    ? tripsOf(loop, estimates).value_or(kUsualInnerTrips)
                   : isa<scf::WhileOp>(op) ? kUsualInnerTrips
                                           : 1;
  return times(trips, workIn(op, estimates));
}

uint32_t Layout::lanes() const {
  return (spare[0] ? workgroup[0] : 1) * (spare[1] ? workgroup[1] : 1) * (spare[2] ? workgroup[2] : 1);
}

std::optional<Profile> profileOf(const Reduction &reduction, const GridShape &grid, KnownValues &known,
                                 KnownValues &estimates) {
  Reads reads = readsOf(reduction, grid);
  Profile profile{.alongRows = reads.ownRows && !reads.ownColumns, .readsImage = reads.image};
  bool tripsKnown = true;
  for (scf::ForOp loop : reduction.nest) {
    std::optional<uint64_t> trips = tripsOf(loop, estimates);
    tripsKnown &= trips.has_value();
    profile.guessed |= !tripsOf(loop, known);
    profile.order.push_back(profile.trips.size());
    profile.trips.push_back(trips.value_or(kUsualTrips));
    profile.turns = times(profile.turns, profile.trips.back());
  }
  // A kernel that runs once has the whole device to fill.
  if (profile.guessed && grid.runsOnce())
    profile.turns = std::max(profile.turns, kResident * kLeastShare);
  profile.work = times(profile.turns, workIn(reduction.nest.back(), estimates));
  llvm::sort(profile.order, [&](unsigned a, unsigned b) {
    return std::pair(reads.along[a], a) < std::pair(reads.along[b], b);
  });
  return paysToShare(profile, reads, grid, tripsKnown) ? std::optional(profile) : std::nullopt;
}

Profile profileOfParts(uint32_t parts) { return {{0}, {parts}, parts, uint64_t{parts} * 2, true}; }

Profile besideLongLoop(Profile profile, const GridShape &grid) {
  profile.turns = std::clamp<uint64_t>(kResident / grid.points, 1, profile.turns);
  return profile;
}

Layout chooseLayout(const Profile &profile, const GridShape &grid, uint32_t bytes, const Target &target,
                    bool alone) {
  const Limits &limits = target.limits;
  Layout layout{grid.spare, {1, 1, 1}, profile.alongRows || grid.runsOnce()};
  // Where the points alone would leave the device idle, a workgroup is as large as it can be.
  bool isIdle = alone && grid.points * (layout.lanesAdjoin ? kGroup : kGroup / kLine) < kResident;
  uint64_t size = llvm::bit_floor(
      std::max<uint64_t>(std::min<uint64_t>({isIdle ? 2 * kGroup : kGroup, limits.workgroupInvocations,
                                             limits.sharedBytes / bytes}),
                         1));
  // A subgroup reads neighbouring columns; and an image's rows lie in memory two by two.
  uint64_t mostPoints = grid.guessed ? size : llvm::bit_ceil(grid.points);
  uint64_t leastPoints = std::min({!layout.lanesAdjoin  ? kLine
                                   : profile.readsImage ? 2
                                                        : 1,
                                   mostPoints, size});

  uint64_t lanes = std::min(profile.work / kLeastShare, profile.turns);
  // With invocations to spare, longer shares leave less to join. A guess may be far too long.
  if (grid.points * lanes > 4 * kResident)
    lanes = std::min(lanes, std::max(profile.work / (4 * kLeastShare), kLine));
  if (grid.guessed || (profile.guessed && !grid.runsOnce()))
    lanes = std::min(lanes, kLine);
  lanes = llvm::bit_floor(std::clamp<uint64_t>(
      lanes, 1, std::min<uint64_t>(size / leastPoints, limits.workgroupSize[grid.firstSpare()])));
  layout.workgroup[grid.firstSpare()] = lanes;
  if (unsigned axis = grid.firstUsed(); !grid.runsOnce())
    layout.workgroup[axis] = std::min<uint64_t>({std::max(std::min(size, kGroup / 2) / lanes, leastPoints),
                                                 mostPoints, llvm::bit_floor(limits.workgroupSize[axis])});
  return layout;
}

uint32_t chooseParts(const Profile &profile, const GridShape &grid, const Layout &layout) {
  uint64_t busy = llvm::alignTo(grid.points, layout.points()) * layout.lanes();
  // Several waves of workgroups end more evenly than one.
  uint64_t shares = std::min(profile.turns, profile.work / (2 * kLeastShare)) / layout.lanes();
  return std::max<uint64_t>(std::min(4 * kResident / busy, shares), 1);
}

uint64_t mostSharers(const Profile &profile, const GridShape &grid, const Target &target) {
  Layout layout = chooseLayout(profile, grid, sizeof(uint32_t), target, false);
  return uint64_t{layout.lanes()} * chooseParts(profile, grid, layout);
}

uint32_t chooseBatch(const Reduction &reduction, const Profile &profile, uint64_t sharers) {
  constexpr uint64_t kMostOperations = 1024;
  scf::ForOp inner = reduction.nest.back();
  bool hasLongLoops = llvm::any_of(collect<LoopLikeOpInterface>(inner), [&](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    return loop != inner && (!loop || tripCount(loop).value_or(UINT32_MAX) > kLeastShare);
  });
  if (hasLongLoops || choicesOf(inner).opt != OptLevel::Speed)
    return 1;
  uint64_t most = std::min<uint64_t>({targetOf(inner).processor == Processor::Gpu ? 8U : 4U,
                                      kMostOperations / sizeOf(reduction.outer()), profile.turns / sharers});
  if (profile.order.size() > 1)
    most = std::min(most, profile.trips[profile.order.end()[-2]]);
  return std::max<uint64_t>(most, 1);
}

} // namespace texel
