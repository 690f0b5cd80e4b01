#include "compiler/host/fusion/Chain.h"

#include "compiler/frontend/Names.h"
#include "compiler/passes/State.h"
#include "compiler/passes/source/Independence.h"

namespace texel::fusion {

namespace {

/// Grouping takes time in the square of this.
constexpr size_t kMaxLaunches = 128;

bool leavesContentsAlone(Operation &op) {
  return op.getNumRegions() == 0 &&
         (isMemoryEffectFree(&op) || isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp>(op));
}

} // namespace

Context::Context(func::FuncOp host)
    : host(host), choices(choicesOf(host)), target(targetOf(host)), run(runOf(host)), extents(host) {}

Part &Context::partOf(DispatchOp launch) {
  if (!parts_.contains(launch)) {
    // A CPU's driver is slow to compile long code, and shares no loads between points.
    bool unrolls = isForGpu() || choices.fuse == Switch::On || !choices.fusions.empty();
    parts_[launch] = std::make_unique<Part>(launch, extents, unrolls);
  }
  return *parts_[launch];
}

void Context::forget(Operation *root) {
  root->walk([&](DispatchOp launch) { parts_.erase(launch); });
}

std::vector<Chain> Chain::allIn(Block &block, Context &context) {
  std::vector<Chain> chains(1);
  for (Operation &op : block) {
    auto launch = dyn_cast<DispatchOp>(op);
    const Part *part = launch ? &context.partOf(launch) : nullptr;
    bool joins = part && part->whyAlone.empty() && Chain().admits(*part);
    if (joins ? !chains.back().admits(*part) : launch || !leavesContentsAlone(op))
      chains.emplace_back();
    if (!joins)
      continue;
    chains.back().parts_.push_back(part);
    for (const Use &use : part->uses)
      if (use.memory)
        chains.back().memories_.insert(use.memory);
  }
  llvm::erase_if(chains, [](const Chain &chain) { return chain.size() == 0; });
  for (Chain &chain : chains)
    chain.trace(context);
  return chains;
}

bool Chain::admits(const Part &part) const {
  SetVector<Value> all = memories_;
  for (const Use &use : part.uses)
    if (use.memory && all.insert(use.memory) && llvm::any_of(all.getArrayRef().drop_back(), [&](Value other) {
          return mayOverlap(use.memory, other);
        }))
      return false;
  return size() < kMaxLaunches;
}

void Chain::trace(Context &context) {
  struct History {
    std::optional<Slot> writer;
    /// The arguments since the last launch that replaced all the contents, and how many such there were.
    SmallVector<Slot> latest;
    size_t replacements = 0;
    bool usesFirstContents = false;
  };
  llvm::MapVector<Value, History> histories;
  for (const Part *part : parts_)
    flows_.emplace_back(part->uses.size());
  auto flowOf = [&](Slot slot) -> Flow & { return flows_[slot.part][slot.position]; };

  for (Slot slot : slots(0, size() - 1)) {
    History &history = histories[use(slot).memory];
    if (use(slot).needsContents() && history.writer)
      flowOf(*history.writer).lastNeed = slot.part;
    if (use(slot).written && !use(slot).needsContents()) {
      ++history.replacements;
      history.latest.clear();
    }
    history.usesFirstContents |= history.replacements == 0 && use(slot).needsContents();
    history.latest.push_back(slot);
    flowOf(slot) = {{use(slot).memory, history.replacements}, history.writer};
    history.writer = use(slot).written ? slot : history.writer;
  }
  for (auto &[memory, history] : histories) {
    bool isLive = history.writer && context.isLiveAfter(memory, parts_.back()->launch);
    if (isLive)
      flowOf(*history.writer).lastNeed = size();
    if (isLive || !history.usesFirstContents)
      for (Slot slot : history.latest)
        flowOf(slot).place.temporary = 0;
  }
}

SmallVector<Slot> Chain::slots(size_t first, size_t last) const {
  SmallVector<Slot> all;
  for (size_t index = first; index <= last; ++index)
    for (auto [position, use] : llvm::enumerate(parts_[index]->uses))
      if (use.memory)
        all.push_back({index, position});
  return all;
}

std::string Chain::nameOf(Slot slot) const {
  std::string name = typedNameOf(use(slot).memory);
  return name.empty() ? part(slot.part).signature.arguments[slot.position].name : name;
}

} // namespace texel::fusion
