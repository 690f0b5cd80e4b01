#include "compiler/host/fusion/Group.h"

namespace texel::fusion {

namespace {

class Former {
public:
  Former(Group &group, const Context &context) : group_(group), chain_(*group.chain), context_(context) {}

  std::string run() {
    for (size_t index = group_.first; index < group_.last; ++index)
      if (const std::string &why = chain_.part(index).whyNoProducer; !why.empty())
        return cat(quoted(index), " must run by itself: ", why);
    for (Slot slot : group_.slots())
      if (std::string why = connect(slot); !why.empty())
        return why;
    for (size_t index = group_.first; index <= group_.last; ++index) {
      if (index != group_.last && !feeding_.contains(index))
        return cat(quoted(index), " runs between them, and gives them nothing");
      chooseReaches(index);
    }
    findStaying();
    for (auto check : {&Former::findStores, &Former::findHazard, &Former::countBindings})
      if (std::string why = (this->*check)(); !why.empty())
        return why;
    return {};
  }

private:
  std::string quoted(size_t part) const { return cat("'", chain_.part(part).name(), "'"); }
  std::string quoted(Slot slot) const { return cat("'", chain_.nameOf(slot), "'"); }

  bool haveOneGrid(size_t a, size_t b) {
    return !chain_.part(b).signature.observesWorkgroup &&
           context_.extents.equal(chain_.part(a).domain, chain_.part(b).domain, group_.assumed);
  }

  std::string connect(Slot slot) {
    const Use &use = chain_.use(slot);
    std::optional<Slot> writer = chain_.flow(slot).writer;
    if (!writer || writer->part < group_.first || !use.needsContents())
      return {};
    if (use.opaque)
      return cat(quoted(slot.part), " takes ", quoted(slot), " to '",
                 use.opaque->getName().getStringRef().str(), "', which needs it in memory");
    if (use.written && !use.fill)
      return cat(quoted(slot.part), " updates ", quoted(slot), " in memory");
    group_.producers.emplace(slot, *writer);
    feeding_.insert(writer->part);
    return {};
  }

  /// Under --unchecked only an edge rule keeps a load in range.
  bool isSafeOutside(const Part &part) const {
    auto isGuarded = [](const Use &use) {
      return !use.opaque &&
             llvm::none_of(use.reads, [](const Read &read) { return read.edge() == Edge::Zero; });
    };
    return part.speculatable &&
           (!context_.choices.unchecked || (part.usesIdsAsOffsets && llvm::all_of(part.uses, isGuarded)));
  }

  /// Whether the edge rules pick among few more points than are read. Between sparse taps there are many.
  static bool isDense(const Use &use) {
    std::set<Offset> read;
    std::set<Offset> needed;
    for (const Read &tap : use.reads)
      if (tap.offset && read.insert(*tap.offset).second)
        for (Offset candidate : candidatesOf(*tap.offset, tap.edge()))
          if (needed.insert(candidate); needed.size() > (3 * use.reads.size()) + 8)
            return false;
    return true;
  }

  Reach reachOf(const Read &read, Slot slot, size_t producer, bool dense) const {
    bool aligned = group_.aligned.contains(slot);
    if (!read.offset || chain_.part(slot.part).signature.observesWorkgroup)
      return Reach::Far;
    if (aligned && read.offset == Offset{})
      return Reach::Same;
    bool picks = read.edge() == Edge::Wrap ? group_.periodic.contains(producer) : dense;
    return group_.speculatable.contains(producer) && (read.edge() == Edge::Zero || (aligned && picks))
               ? Reach::Near
               : Reach::Far;
  }

  bool repeatsBeyondEdges(Slot slot) {
    const Use &use = chain_.use(slot);
    if (!use.isRead())
      return true;
    auto wraps = [](const Read &read) {
      return read.offset == Offset{} || (read.offset && read.edge() == Edge::Wrap);
    };
    if (use.opaque || !llvm::all_of(use.reads, wraps))
      return false;
    if (auto producer = group_.producers.find(slot); producer != group_.producers.end())
      return group_.aligned.contains(slot) && group_.periodic.contains(producer->second.part);
    return isImage(use.memory.getType()) &&
           context_.extents.equal(chain_.part(slot.part).domain, *context_.extents.domainOf(use.memory),
                                  group_.assumed);
  }

  bool hasWrappingRead() const {
    return llvm::any_of(llvm::make_first_range(group_.producers), [&](Slot slot) {
      return llvm::any_of(chain_.use(slot).reads, [](const Read &read) { return read.edge() == Edge::Wrap; });
    });
  }

  void chooseReaches(size_t index) {
    const Part &part = chain_.part(index);
    bool speculatable = isSafeOutside(part);
    SmallVector<Slot> slots = chain_.slots(index, index);
    for (Slot slot : slots) {
      auto producer = group_.producers.find(slot);
      if (producer == group_.producers.end())
        continue;
      const Use &use = chain_.use(slot);
      size_t from = producer->second.part;
      speculatable &= group_.speculatable.contains(from);
      if (llvm::any_of(use.reads, [](const Read &read) { return read.offset.has_value(); }) &&
          haveOneGrid(from, index))
        group_.aligned.insert(slot);
      bool dense = isDense(use);
      for (const Read &read : use.reads)
        group_.reaches[read.load] = reachOf(read, slot, from, dense);
    }
    if (speculatable)
      group_.speculatable.insert(index);
    if (index != group_.last && part.usesIdsAsOffsets && hasWrappingRead() &&
        llvm::all_of(slots, [&](Slot slot) { return repeatsBeyondEdges(slot); }))
      group_.periodic.insert(index);
  }

  std::string findStores() {
    for (Slot slot : group_.slots()) {
      if (slot.part == group_.last || !chain_.use(slot).written || chain_.flow(slot).lastNeed <= group_.last)
        continue;
      if (!haveOneGrid(slot.part, group_.last))
        return cat(quoted(slot), " is needed afterwards, and ", quoted(group_.last),
                   " does not run once for each of its elements");
      group_.stored.insert(slot);
    }
    return {};
  }

  void findStaying() {
    std::set<size_t> &staying = group_.staying;
    for (size_t index = group_.first; index <= group_.last; ++index)
      staying.insert(index);
    for (auto [reader, writer] : llvm::reverse(group_.producers))
      if (!staying.contains(reader.part) || llvm::any_of(chain_.use(reader).reads, [&](const Read &read) {
            return group_.reaches.at(read.load) != Reach::Same;
          }))
        staying.erase(writer.part);
  }

  /// Invocations run in any order, so none may read from memory what another one writes.
  std::string findHazard() {
    SmallVector<Slot> slots = group_.slots();
    for (Slot writer : slots) {
      if (!chain_.use(writer).written || (writer.part != group_.last && !group_.stored.contains(writer)))
        continue;
      for (Slot reader : slots) {
        const Use &use = chain_.use(reader);
        if (reader.part == group_.last || !use.isRead() || group_.producers.contains(reader) ||
            chain_.flow(reader).place != chain_.flow(writer).place)
          continue;
        if (use.opaque || !chain_.use(writer).fill || !group_.staying.contains(reader.part) ||
            llvm::any_of(use.reads, [](const Read &read) { return read.offset != Offset{}; }))
          return cat(quoted(writer.part), " overwrites ", quoted(writer), ", which ", quoted(reader.part),
                     " would still be reading for other points");
      }
    }
    return {};
  }

  /// Any image may have to be a buffer, and parameters may spill into one more.
  std::string countBindings() {
    SmallVector<Place> places;
    size_t most = context_.target.limits.storageBuffers - 1;
    for (Slot slot : group_.slots())
      if (group_.isBound(slot) && !llvm::is_contained(places, chain_.flow(slot).place))
        places.push_back(chain_.flow(slot).place);
    if (group_.size() == 1 || places.size() <= most)
      return {};
    return cat("one kernel would bind ", places.size(), " memrefs, and the target has room for ", most);
  }

  Group &group_;
  const Chain &chain_;
  const Context &context_;
  std::set<size_t> feeding_;
};

} // namespace

Group::Group(const Chain &chain, size_t first, size_t last, const Context &context)
    : chain(&chain), first(first), last(last) {
  obstacle = Former(*this, context).run();
}

bool Group::isBound(Slot slot) const {
  const Use &use = chain->use(slot);
  return (use.isRead() && !producers.contains(slot)) ||
         (use.written && (slot.part == last || stored.contains(slot)));
}

SmallVector<Offset> candidatesOf(Offset step, Edge edge) {
  SmallVector<Offset> points = {step};
  for (size_t axis = 0; axis < 3 && (edge == Edge::Clamp || edge == Edge::Mirror); ++axis) {
    int32_t far = std::abs(step[axis]);
    int32_t low = edge == Edge::Clamp ? std::min(step[axis], 0) : -far;
    int32_t high = edge == Edge::Clamp ? std::max(step[axis], 0) : far;
    for (Offset point : std::exchange(points, {}))
      for (point[axis] = low; point[axis] <= high; ++point[axis])
        points.push_back(point);
  }
  return points;
}

} // namespace texel::fusion
