#include "compiler/host/fusion/Estimate.h"

#include "compiler/host/fusion/Work.h"
#include "compiler/passes/schedule/CostModel.h"

namespace texel::fusion {

namespace {

constexpr double kMaxAllocations = 8;
/// Past these even `--fuse on` stops, since the time could grow with the square of the size.
constexpr double kMaxRepeats = 1000;
constexpr double kMaxRepeatsOfLoop = 32;
constexpr double kCostOfHiddenLoop = 4;

/// Times, against one instruction on one lane.
struct Rates {
  double launch;
  /// Of memory that is read or written once.
  double byte;
  /// What one invocation's instruction adds while the device fills and drains.
  double latency;
};
constexpr Rates kGpu = {.launch = 1e8, .byte = 8, .latency = 1.5e5};
constexpr Rates kCpu = {.launch = 1e5, .byte = 0.5, .latency = 0};

std::string whyTooLarge(const Group &group, const Work &work) {
  Work source;
  for (size_t index = group.first; index <= group.last; ++index) {
    source.loops += group.chain->part(index).loops;
    source.allocations += group.chain->part(index).allocations;
  }
  if (work.size > kMaxSize)
    return cat("one kernel would have over ", kMaxSize, " operations");
  if (work.loops > std::max<double>(source.loops, kMaxCopiedLoops))
    return "one kernel would have so many copies of a loop that drivers are slow to compile it";
  if (work.allocations > std::max(source.allocations, kMaxAllocations))
    return "each copy of the producer would take private memory of its own";
  return {};
}

double bytesMoved(const Group &group, const Context &context) {
  SmallVector<std::pair<Place, bool>> counted;
  double bytes = 0;
  for (Slot slot : group.slots())
    for (bool writes : {false, true}) {
      const Use &use = group.chain->use(slot);
      std::pair access(group.chain->flow(slot).place, writes);
      std::optional<Domain> domain = context.extents.domainOf(use.memory);
      bool happens = writes ? use.written && (slot.part == group.last || group.stored.contains(slot))
                            : use.isRead() && !group.producers.contains(slot);
      if (!happens || !domain || llvm::is_contained(counted, access))
        continue;
      counted.push_back(access);
      bytes += context.extents.estimate(*domain) * bytesOf(use);
    }
  return bytes;
}

/// Whether all that goes to memory has elements of this size, which need no decoding.
bool movesOnly(const Group &group, double bytes) {
  return llvm::all_of(group.slots(), [&](Slot slot) {
    const Use &use = group.chain->use(slot);
    return !group.isBound(slot) || (isPlainData(use) && bytesOf(use) == bytes);
  });
}

/// Whether four columns make one access of 16 bytes.
bool widens(const Group &group, const Context &context) {
  const Domain &domain = group.root().domain;
  return context.extents.known(domain[0]).value_or(1) % 4 == 0 && isLarge(context.extents.estimate(domain)) &&
         movesOnly(group, 4);
}

/// The blocks worth trying.
SmallVector<Dim3> blocksFor(const Group &group, const Context &context, const Work &point) {
  const Part &root = group.root();
  if (context.choices.coarsen)
    return {*context.choices.coarsen};
  bool isRegular = llvm::all_of(root.uses, [](const Use &use) { return !use.written || use.fill; });
  if (!context.isForGpu() || context.choices.opt != OptLevel::Speed || !isRegular || point.loops != 0 ||
      context.extents.estimate(root.domain[1]) == 1)
    return {{1, 1, 1}};
  if (widens(group, context))
    return {{1, 1, 1}, {4, 1, 1}, {4, 2, 1}, {4, 4, 1}, {4, 8, 1}};
  // An image of larger texels is slow to write in every other column.
  bool takesPairs = llvm::all_of(root.uses, [&](const Use &use) {
    return !use.written || bytesOf(use) <= 4 ||
           (isPlainData(use) && isLarge(context.extents.estimate(root.domain)));
  });
  SmallVector<Dim3> blocks = {{1, 1, 1}, {1, 2, 1}, {1, 4, 1}, {1, 8, 1}};
  if (takesPairs)
    blocks.append({{2, 4, 1}, {2, 8, 1}});
  // So many loads of 16 bytes at once take more registers than they save.
  if (!movesOnly(group, 16))
    blocks.push_back({1, 16, 1});
  return blocks;
}

class Model {
public:
  Model(const Group &group, const Context &context)
      : group_(group), context_(context), onGpu_(context.isForGpu()), rates_(onGpu_ ? kGpu : kCpu),
        points_(context.extents.estimate(group.root().domain)),
        memory_(rates_.byte * bytesMoved(group, context)) {
    for (size_t index = group.first; index <= group.last; ++index)
      if (const Part &part = group.chain->part(index); part.isLong) {
        hidesLongLoop_ |= hasLongLoop_ || !group.staying.contains(index);
        hasLongLoop_ = true;
        sharers_ = hidesLongLoop_ ? 1 : part.sharers;
      }
  }

  Estimate inRegisters() const {
    Work point = Counter(group_, true).count(group_.last, {Offset{}});
    Estimate best{.time = INFINITY, .obstacle = group_.size() == 1 ? "" : whyTooLarge(group_, point)};
    if (!best.obstacle.empty())
      return best;
    for (Dim3 block : blocksFor(group_, context_, point)) {
      double each = static_cast<double>(block[0]) * block[1];
      if (group_.size() > 1 && each * point.size > kMaxBlockSize)
        continue;
      Work work = Counter(group_, !onGpu_, ratesFor(block[0]))
                      .count(group_.last, blockOf(each > 256 ? Dim3{1, 1, 1} : block));
      Estimate found = weigh(work, block[0], each, sharers_);
      found.block = block;
      best = found.time < best.time ? found : best;
    }
    if (std::isinf(best.time))
      best.obstacle = "one kernel would be too large for the block that --coarsen asks for";
    else if (best.repeats > (hidesLongLoop_ ? kMaxRepeatsOfLoop : kMaxRepeats))
      return {.time = INFINITY,
              .obstacle = cat("each element would be computed ", std::lround(best.repeats), " times")};
    best.time *= hidesLongLoop_ ? kCostOfHiddenLoop : 1;
    return best;
  }

  Estimate inTiles() const {
    Estimate best{.time = INFINITY};
    for (Tiling &tiling : hasLongLoop_ ? std::vector<Tiling>() : tilingsOf(group_, context_)) {
      Work work = workOf(group_, tiling, ratesFor(1));
      Estimate found = weigh(work, 1, tiling.size[0] * tiling.size[1], tiling.invocations);
      // The more workgroup memory each takes, the fewer invocations run at once, and the less cache is left.
      found.time *=
          0.9 + (std::max((tiling.bytes / static_cast<double>(tiling.invocations)) - 64, 0.0) / 250);
      found.tiling = std::move(tiling);
      best = found.time < best.time && whyTooLarge(group_, work).empty() ? found : best;
    }
    return best;
  }

private:
  bool isWide(uint32_t columns) const { return columns % 4 == 0 && widens(group_, context_); }

  /// With several columns each, neighbours' accesses lie apart; and even with one, a step leaves them
  /// unaligned, which costs elements of 16 bytes less.
  LoadRates ratesFor(uint32_t columns) const {
    if (isWide(columns))
      return {.instructions = 0.25};
    return {onGpu_ && isLarge(points_) && context_.extents.known(group_.root().domain[0]),
            (0.6 + (0.9 * columns)) * (movesOnly(group_, 16) ? 0.7 : 1), 0.4 + (0.6 * columns)};
  }

  /// `work` gives `each` points, and is spread over some invocations. Memory, arithmetic and loads overlap,
  /// though not fully; and many registers leave few invocations to overlap.
  Estimate weigh(const Work &work, uint32_t columns, double each, double invocations) const {
    constexpr double kEasyRegisters = 96;
    double runs = points_ / each;
    bool fillsSectors = isWide(columns) || (columns == 2 && movesOnly(group_, 16));
    std::array times = {memory_ * (fillsSectors ? 1 : 0.7 + (0.3 * columns)), runs * work.operations,
                        runs * work.loads};
    double longest = std::ranges::max(times);
    double overlapped = longest + (0.2 * (times[0] + times[1] + times[2] - longest));
    // Barriers keep a workgroup's loads from overlapping with the rest.
    if (work.shared != 0)
      overlapped = 0.85 * (std::max(times[0], times[2]) + times[1] + (runs * work.shared));
    double crowding = std::max(work.registers - kEasyRegisters, 0.0) / 150;
    Estimate found{rates_.launch + (rates_.latency * work.operations / invocations) +
                   (overlapped * (1 + (crowding * crowding)))};
    for (auto [index, evaluations] : work.evaluations) {
      double own = std::max(context_.extents.estimate(group_.chain->part(index).domain), 1.0);
      found.repeats = std::max(found.repeats, evaluations * points_ / each / own);
    }
    return found;
  }

  const Group &group_;
  const Context &context_;
  bool onGpu_;
  const Rates &rates_;
  double points_;
  double memory_;
  bool hasLongLoop_ = false;
  /// Whether the kernel is then more than one such loop for each point, and cannot be tiled or shared.
  bool hidesLongLoop_ = false;
  double sharers_ = 1;
};

} // namespace

Estimate estimate(const Group &group, const Context &context) {
  if (!group.obstacle.empty())
    return {.time = INFINITY, .obstacle = group.obstacle};
  Model model(group, context);
  Estimate registers = model.inRegisters();
  Estimate tiles = model.inTiles();
  return tiles.tiling && (context.choices.stage == Switch::On || tiles.time < registers.time) ? tiles
                                                                                              : registers;
}

} // namespace texel::fusion
