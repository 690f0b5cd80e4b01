#include "compiler/host/fusion/Tiling.h"

namespace texel::fusion {

namespace {

constexpr Tiling::Pair kSizes[] = {{64, 32}, {32, 64}, {32, 32}, {32, 16}, {16, 16}};
constexpr int32_t kStrips[] = {2, 4, 8};
constexpr uint32_t kInvocations = 256;

/// A flag that shapes the workgroup or the block would be refused by a kernel that observes them.
bool isAllowed(const Group &group, const Context &context) {
  const Choices &choices = context.choices;
  Choices own = choicesForKernel(choices, group.root().name());
  bool isWanted = choices.stage == Switch::On ||
                  (choices.stage == Switch::Auto && context.isForGpu() && choices.opt == OptLevel::Speed);
  return isWanted && !own.workgroup && !own.coarsen && !choices.workgroups.contains(fusedName(group)) &&
         !choices.blocks.contains(fusedName(group)) && !choices.unchecked;
}

/// Every launch, the root too, then runs for points outside its grid.
bool isLegal(const Group &group) {
  auto isFlat = [&](Slot slot) {
    return group.aligned.contains(slot) && llvm::all_of(group.chain->use(slot).reads, [&](const Read &read) {
             return group.reaches.at(read.load) != Reach::Far && (*read.offset)[2] == 0;
           });
  };
  auto readsWhatItWrites = [&](Slot slot) {
    return group.chain->use(slot).isRead() && !group.producers.contains(slot) &&
           llvm::any_of(group.slots(), [&](Slot other) {
             return group.chain->use(other).written &&
                    group.chain->flow(other).place == group.chain->flow(slot).place;
           });
  };
  const Part &root = group.root();
  return root.whyNoProducer.empty() && group.speculatable.contains(group.last) &&
         root.domain[2] == Extent{nullptr, 1} && root.domain[1] != Extent{nullptr, 1} &&
         llvm::all_of(llvm::make_first_range(group.producers), isFlat) &&
         llvm::none_of(group.slots(), readsWhatItWrites);
}

std::set<size_t> readByStencils(const Group &group) {
  std::set<size_t> tiled;
  for (auto [reader, writer] : group.producers)
    if (llvm::any_of(group.chain->use(reader).reads,
                     [&](const Read &read) { return group.reaches.at(read.load) == Reach::Near; }))
      tiled.insert(writer.part);
  return tiled;
}

/// What lies around a tile of one point.
struct Halo {
  Tiling::Pair low{};
  Tiling::Pair high{};

  void include(const Halo &around, Offset step) {
    for (size_t axis = 0; axis < 2; ++axis) {
      low[axis] = std::min(low[axis], around.low[axis] + step[axis]);
      high[axis] = std::max(high[axis], around.high[axis] + step[axis]);
    }
  }
  Tiling::Region around(Tiling::Pair size) const {
    return {low, {size[0] + high[0] - low[0], size[1] + high[1] - low[1]}};
  }
};

/// By launch; and past the last, that of all.
std::map<size_t, Halo> halosOf(const Group &group) {
  std::map<size_t, Halo> halos;
  SmallVector<Slot> slots = group.slots();
  for (Slot slot : llvm::reverse(slots))
    for (const Read &read : group.chain->use(slot).reads) {
      auto producer = group.producers.find(slot);
      bool isProduced = producer != group.producers.end();
      for (Offset step :
           candidatesOf(read.offset.value_or(Offset{}), isProduced ? read.edge() : Edge::Zero)) {
        if (isProduced)
          halos[producer->second.part].include(halos[slot.part], step);
        halos[group.last + 1].include(halos[slot.part], step);
      }
    }
  return halos;
}

/// The last launch with a region of its own whose code reads a result.
size_t lastReaderOf(Slot written, const Group &group, const Tiling &tiling) {
  size_t last = group.stored.contains(written) ? group.last : written.part;
  for (auto [reader, writer] : group.producers)
    if (writer == written)
      last = std::max(last, tiling.regions.contains(reader.part) ? reader.part : group.last);
  return last;
}

/// Narrow lanes may widen to a word, and three take the room of four.
void allot(Tiling &tiling, const Group &group) {
  SmallVector<size_t> busyUntil;
  for (Slot slot : group.slots()) {
    if (slot.part == group.last || !tiling.regions.contains(slot.part) || !group.chain->use(slot).written)
      continue;
    // The last strip of a reader may hang over.
    auto [width, height] = tiling.regions[slot.part].size;
    height += tiling.strip;
    Type element = elementOf(group.chain->use(slot));
    size_t piece = 0;
    for (MemRefType type : tiling.pieces) {
      if (busyUntil[piece] < slot.part && type.getElementType() == element && type.getDimSize(0) >= height &&
          type.getDimSize(1) >= width)
        break;
      ++piece;
    }
    if (piece == tiling.pieces.size()) {
      tiling.pieces.push_back(MemRefType::get({height, width}, element, MemRefLayoutAttrInterface(),
                                              spaceAttribute(element.getContext(), Space::Workgroup)));
      busyUntil.emplace_back();
      tiling.bytes += int64_t{width} * height * llvm::PowerOf2Ceil(lanesOf(element)) *
                      std::max(elementTypeOf(getElementTypeOrSelf(element))->laneBytes(), 4U);
    }
    tiling.pieceOf[slot] = piece;
    busyUntil[piece] = lastReaderOf(slot, group, tiling);
  }
}

} // namespace

std::vector<Tiling> tilingsOf(const Group &group, const Context &context) {
  std::vector<Tiling> tilings;
  std::set<size_t> tiled = readByStencils(group);
  if (tiled.empty() || !isAllowed(group, context) || !isLegal(group))
    return tilings;
  tiled.insert(group.last);
  std::map<size_t, Halo> halos = halosOf(group);
  const Limits &limits = context.target.limits;
  for (Tiling::Pair size : kSizes)
    for (int32_t strip : kStrips) {
      Tiling tiling{size, strip};
      tiling.invocations = std::min({kInvocations, limits.workgroupInvocations, limits.workgroupSize[0],
                                     static_cast<uint32_t>(size[0] * size[1] / strip)});
      for (size_t index : tiled)
        tiling.regions[index] = halos[index].around(size);
      tiling.reach = halos[group.last + 1].around({size[0], size[1] + strip});
      allot(tiling, group);
      if (tiling.bytes <= limits.sharedBytes)
        tilings.push_back(std::move(tiling));
    }
  return tilings;
}

Work workOf(const Group &group, const Tiling &tiling, LoadRates rates) {
  // Finding a strip's place, and waiting at the barrier.
  constexpr double kStripOverhead = 30;
  std::set<size_t> tiled;
  for (size_t index : llvm::make_first_range(tiling.regions))
    tiled.insert(index);
  Counter counter(group, false, rates, tiled);
  Work work;
  for (auto [index, region] : tiling.regions) {
    Work strip = counter.count(index, blockOf({1, static_cast<uint32_t>(tiling.strip), 1}));
    strip.operations += kStripOverhead;
    for (Slot slot : llvm::make_first_range(tiling.pieceOf))
      strip.shared +=
          slot.part == index ? 4.0 * tiling.strip * lanesOf(elementOf(group.chain->use(slot))) : 0;
    // The code stands twice: for the interior, and for the edges.
    work.add(strip, region.strips(tiling.strip), 2);
  }
  return work;
}

} // namespace texel::fusion
