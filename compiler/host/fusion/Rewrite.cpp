#include "compiler/host/fusion/Rewrite.h"

#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/ChoiceNames.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Intermediates.h"
#include "compiler/host/KernelRemarks.h"
#include "compiler/host/fusion/Inliner.h"
#include "compiler/passes/Lowering.h"

namespace texel::fusion {

namespace {

/// `'a'`, `'a' and 'b'`, or `'a', 'b' and 'c'`; each once.
std::string listOf(ArrayRef<std::string> names) {
  std::vector<std::string> quoted;
  for (const std::string &name : names)
    if (std::string text = cat("'", name, "'"); !llvm::is_contained(quoted, text))
      quoted.push_back(std::move(text));
  std::string last = std::move(quoted.back());
  quoted.pop_back();
  return quoted.empty() ? last : cat(join(quoted, ", "), " and ", last);
}

std::vector<std::string> partsOf(const Group &group) {
  std::vector<std::string> parts;
  for (size_t index = group.first; index <= group.last; ++index)
    parts.push_back(group.chain->part(index).name());
  return parts;
}

std::string describe(const Group &group, const Estimate &estimate) {
  std::vector<std::string> spared;
  for (Slot written : llvm::make_second_range(group.producers))
    if (!group.stored.contains(written))
      spared.push_back(group.chain->nameOf(written));
  std::string text = cat(group.size(), " launches of ", listOf(partsOf(group)), " are fused into one");
  if (estimate.tiling)
    text += cat(", in overlapping tiles of ", estimate.tiling->size[0], "x", estimate.tiling->size[1]);
  if (!spared.empty())
    text += cat("; what they pass on in ", listOf(spared), " never goes to memory");
  return estimate.repeats < 1.05 ? text
                                 : cat(text, ", and an element is computed up to ",
                                       std::round(estimate.repeats * 10) / 10, " times");
}

void noteWhatIsNotFused(const Grouping &grouping, size_t number, FunctionOpInterface kernel,
                        const Context &context) {
  const Group &group = grouping.groups[number].first;
  const Chain &chain = *group.chain;
  std::set<size_t> explained;
  for (Slot slot : group.slots()) {
    std::optional<Slot> writer = chain.flow(slot).writer;
    if (!chain.use(slot).needsContents() || !writer || writer->part >= group.first ||
        !explained.insert(writer->part).second)
      continue;
    size_t first = 0;
    for (const Group &earlier : llvm::make_first_range(grouping.groups))
      first = earlier.first <= writer->part ? earlier.first : first;
    noteOnKernel(kernel, NoteTopic::Schedule, chain.part(slot.part).launch->getLoc(),
                 cat("'", chain.part(writer->part).name(), "' is not fused into '",
                     chain.part(slot.part).name(), "': ", whyNotFused(chain, first, group.last, context)));
  }
}

/// Whether the two differ only in the names of their arguments and in their places.
bool areAlike(func::FuncOp a, func::FuncOp b) {
  auto gridOf = [](func::FuncOp kernel) {
    auto name = kernel->getAttrOfType<StringAttr>("texel.grid");
    size_t position = 0;
    while (name && argumentName(kernel, position) != name.getValue())
      ++position;
    return std::pair(name ? nullptr : kernel->getAttr("texel.grid"), position);
  };
  return a.getFunctionType() == b.getFunctionType() && remarksOn(a).parts == remarksOn(b).parts &&
         gridOf(a) == gridOf(b) && stateOf<LaunchAttr>(a) == stateOf<LaunchAttr>(b) &&
         OperationEquivalence::isRegionEquivalentTo(&a.getBody(), &b.getBody(),
                                                    OperationEquivalence::IgnoreLocations);
}

Attribute sizeAttribute(Builder &builder, Dim3 size) {
  return builder.getI64ArrayAttr({size[0], size[1], size[2]});
}

/// Gives the kernel a rule for the root's grid; or else returns what a launch must pass as one.
SmallVector<Value> stateGrid(const FusedKernel &fused, const Domain &domain, Emitter &host) {
  func::FuncOp kernel = fused.function();
  if (BlockArgument argument = fused.argumentOver(domain)) {
    kernel->setAttr("texel.grid", host.getStringAttr(argumentName(argument)));
    return {};
  }
  if (llvm::all_of(domain, [](Extent extent) { return !extent.source && extent.number > 0; })) {
    kernel->setAttr("texel.grid",
                    host.getI64ArrayAttr({domain[0].number, domain[1].number, domain[2].number}));
    return {};
  }
  kernel->setAttr("texel.grid", host.getI64ArrayAttr({1}));
  return llvm::map_to_vector(domain, [&](Extent extent) { return extent.emit(host); });
}

/// Gives the kernel its body and its launch attributes. Returns the grid, if a launch must pass one.
SmallVector<Value> writeInRegisters(const Group &group, Dim3 block, FusedKernel &fused, Emitter &host) {
  const Part &root = group.root();
  Emitter emit(fused.function().front().getTerminator());
  Inliner::Point ids;
  for (unsigned axis = 0; axis < 3; ++axis)
    ids[axis] = emit.clone(*root.ids[axis].getDefiningOp())->getResult(0);
  Inliner(group, fused, emit, ids).runRoot({});
  if (root.signature.workgroup)
    fused.function()->setAttr("texel.workgroup", sizeAttribute(host, *root.signature.workgroup));
  // Where nothing is shared, the kernel's own cost model knows better.
  if (llvm::is_contained(llvm::make_second_range(group.reaches), Reach::Near))
    Launch{.block = block}.attachTo(fused.function());
  return stateGrid(fused, root.domain, host);
}

SmallVector<Value> writeInTiles(const Group &group, const Tiling &tiling, FusedKernel &fused, Emitter &host) {
  writeTiles(group, tiling, fused);
  fused.function()->setAttr("texel.workgroup", sizeAttribute(host, {tiling.invocations, 1, 1}));
  fused.function()->setAttr("texel.grid", host.getI64ArrayAttr({1}));
  auto tilesAlong = [&](size_t axis) -> Value {
    Value extent = group.root().domain[axis].emit(host);
    return arith::CeilDivSIOp::create(host, extent, host.like(extent, tiling.size[axis]));
  };
  Value across = tilesAlong(0);
  return {host.mul(across, host.like(across, tiling.invocations)), tilesAlong(1), host.like(across, 1)};
}

} // namespace

void Rewriter::rewrite(const Chain &chain, const Grouping &grouping) {
  temporaries_.clear();
  required_.clear();
  bool changes = grouping.groups.size() < chain.size();
  for (size_t number = 0; number < grouping.groups.size(); ++number) {
    const auto &[group, estimate] = grouping.groups[number];
    DispatchOp launch = group.root().launch;
    FunctionOpInterface kernel = group.root().kernel;
    for (size_t index = group.first; changes && index <= group.last; ++index)
      require(chain.part(index).assumed, launch);
    if (group.size() > 1) {
      require(group.assumed, launch);
      kernel = launchFused(group, estimate);
    } else if (changes) {
      Emitter emit(launch);
      for (Slot slot : group.slots())
        if (Place place = chain.flow(slot).place; place.temporary != 0)
          launch.getArgumentsMutable()[slot.position].set(memoryAt(place, emit));
    }
    for (Slot slot : changes ? group.slots() : SmallVector<Slot>())
      memories_.insert(chain.use(slot).memory);
    noteWhatIsNotFused(grouping, number, kernel, context_);
  }
}

FunctionOpInterface Rewriter::launchFused(const Group &group, const Estimate &estimate) {
  DispatchOp old = group.root().launch;
  Emitter host(old);
  FusedKernel fused(group, context_);
  SmallVector<Value> grid = estimate.tiling ? writeInTiles(group, *estimate.tiling, fused, host)
                                            : writeInRegisters(group, estimate.block, fused, host);
  dropDeadCode(fused.function());
  setParts(fused.function(), partsOf(group));

  SmallVector<Value> operands;
  for (const Passed &passed : fused.passed())
    if (const auto *place = std::get_if<Place>(&passed))
      operands.push_back(memoryAt(*place, host));
    else if (const auto *extent = std::get_if<Extent>(&passed))
      operands.push_back(extent->emit(host));
    else
      operands.push_back(std::get<Value>(passed));
  func::FuncOp kernel = insertOnce(fused.release());
  carryChoices(group, fused, kernel);
  DispatchOp::create(host, SymbolRefAttr::get(kernel), operands, grid)
      .setWorkgroupAttr(estimate.tiling ? nullptr : old.getWorkgroupAttr());

  noteOnKernel(kernel, NoteTopic::Schedule, old.getLoc(), describe(group, estimate));
  for (size_t index = group.first; index <= group.last; ++index) {
    replaced_.push_back(group.chain->part(index).launch);
    recordFusedKernel(context_.host, group.chain->part(index).signature);
  }
  return kernel;
}

func::FuncOp Rewriter::insertOnce(func::FuncOp kernel) {
  for (func::FuncOp known : kernels_)
    if (areAlike(known, kernel)) {
      kernel.erase();
      return known;
    }
  SymbolTable(context_.host->getParentOp()).insert(kernel, context_.host->getIterator());
  return kernels_.emplace_back(kernel);
}

/// Only under `--fuse on` can a choice name a kernel that is fused.
void Rewriter::carryChoices(const Group &group, const FusedKernel &fused, func::FuncOp kernel) {
  const Chain &chain = *group.chain;
  const Choices &asked = context_.choices;
  std::string name = kernel.getName().str();
  auto warn = [&](StringRef flag, const std::string &key, size_t index, StringRef why) {
    emitWarning(chain.part(index).launch->getLoc())
        << flag << " " << key << " has no effect here: " << why << " '" << name << "'";
  };
  auto keyFor = [&](StringRef flag, const std::string &key, Slot slot) -> std::optional<std::string> {
    if (!namesOnlyKernel(key, chain.part(slot.part), slot.position, context_))
      return std::nullopt;
    if (group.isBound(slot))
      return cat(name, ".", argumentName(kernel, *fused.positionOf(slot)));
    warn(flag, key, slot.part, "that memref never goes to memory in the fused kernel");
    return std::nullopt;
  };
  for (Slot slot : group.slots()) {
    for (const auto &[key, mode] : asked.modes)
      if (std::optional<std::string> own = keyFor("--mode", key, slot))
        choices_.modes.try_emplace(*own, mode);
    for (const std::string &key : asked.uniform)
      if (std::optional<std::string> own = keyFor("--uniform", key, slot))
        choices_.uniform.insert(*own);
    for (const auto &[key, place] : asked.bindings)
      if (std::optional<std::string> own = keyFor("--binding", key, slot))
        choices_.bindings.try_emplace(*own, place);
  }
  for (auto [flag, sizes] : {std::pair("--workgroup", &Choices::workgroups), {"--coarsen", &Choices::blocks}})
    for (size_t index = group.first; index <= group.last; ++index)
      if (auto size = (asked.*sizes).find(chain.part(index).name()); size == (asked.*sizes).end())
        continue;
      else if (size->first == group.root().name())
        (choices_.*sizes).try_emplace(name, size->second);
      else
        warn(flag, size->first, index, "that kernel is computed inside");
}

Value Rewriter::memoryAt(Place place, Emitter &emit) {
  if (place.temporary == 0)
    return place.memory;
  for (auto [known, memory] : temporaries_)
    if (known == place)
      return memory;
  auto like = cast<MemRefType>(place.memory.getType());
  Attribute space = like.getMemorySpace();
  if (isImage(like))
    space = ImageAttr::get(emit.getContext(), ImageMode::Auto, storedFormatOf(place.memory), std::nullopt,
                           viewOf(like).getKind(), std::nullopt);
  SmallVector<Value> sizes;
  for (int64_t dimension = 0; dimension < like.getRank(); ++dimension)
    if (like.isDynamicDim(dimension))
      sizes.push_back(context_.extents.of(place.memory, dimension).emit(emit));
  auto memory = memref::AllocOp::create(
      emit, MemRefType::get(like.getShape(), like.getElementType(), MemRefLayoutAttrInterface(), space),
      sizes);
  memory->setAttr(attr::kOverwritten, emit.getUnitAttr());
  attachMemrefNames(context_.host, {{memory, cat(intermediateName(place.memory), "_step", place.temporary)}});
  temporaries_.emplace_back(place, memory);
  return memory;
}

void Rewriter::require(const Assumptions &assumed, DispatchOp launch) {
  for (auto [a, b] : assumed) {
    if (llvm::is_contained(required_, std::pair(a, b)))
      continue;
    required_.emplace_back(a, b);
    Emitter emit(launch);
    Value first = a.emit(emit);
    cf::AssertOp::create(emit, emit.compare(arith::CmpIPredicate::eq, first, b.emit(emit)),
                         "this launch was fused for memrefs of one size; give them that, or compile with "
                         "--fuse off or for these sizes");
  }
}

void Rewriter::finish() {
  for (DispatchOp launch : replaced_) {
    context_.forget(launch);
    launch.erase();
  }
  for (Value memory : memories_)
    if (auto allocation = memory.getDefiningOp<memref::AllocOp>())
      dropIfUnused(allocation);
  setState<ChoicesAttr>(context_.host->getParentOp(), std::move(choices_));
}

} // namespace texel::fusion
