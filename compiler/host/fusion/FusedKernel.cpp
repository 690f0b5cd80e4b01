#include "compiler/host/fusion/FusedKernel.h"

#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Names.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Lowering.h"

namespace texel::fusion {

namespace {

BlockArgument ownArgument(const Chain &chain, Slot slot) {
  return chain.part(slot.part).body.get().getArgument(slot.position);
}

} // namespace

std::string fusedName(const Group &group) {
  constexpr size_t kMaxWords = 4;
  std::vector<std::string> words;
  for (size_t index = group.first, count = 1; index <= group.last; ++index) {
    std::string name = group.chain->part(index).name();
    if (index != group.last && name == group.chain->part(index + 1).name())
      ++count;
    else
      words.push_back(count == 1 ? name : cat(name, "_x", std::exchange(count, 1)));
  }
  // Outlined kernels all start with the host function's name.
  std::string host = group.root().launch->getParentOfType<func::FuncOp>().getName().str() + "_";
  for (std::string &word : llvm::drop_begin(words))
    word.erase(0, word.starts_with(host) ? host.size() : 0);
  return words.size() <= kMaxWords ? join(words, "_") : cat(words.front(), "_to_", words.back());
}

FusedKernel::FusedKernel(const Group &group, const Context &context) : group_(group), context_(context) {
  Location location = group.root().kernel->getLoc();
  function_ =
      func::FuncOp::create(location, fusedName(group), FunctionType::get(location.getContext(), {}, {}));
  auto builder = OpBuilder::atBlockEnd(function_->addEntryBlock());
  func::ReturnOp::create(builder, location);
  for (Slot slot : group.slots())
    if (Place place = group.chain->flow(slot).place; group.isBound(slot) && !positionOf(slot))
      add(place, typeFor(place), ownArgument(*group.chain, slot).getLoc(), group.chain->nameOf(slot));
}

BlockArgument FusedKernel::add(Passed passed, Type type, Location location, const std::string &name) {
  std::string distinct = name;
  for (int number = 2; !names_.insert(distinct).second; ++number)
    distinct = cat(name, "_", number);
  passed_.push_back(passed);
  Builder builder(type.getContext());
  BlockArgument argument =
      appendArgument(*function_, type, builder.getNamedAttr(attr::kName, builder.getStringAttr(distinct)));
  argument.setLoc(unlabelled(location));
  return argument;
}

/// A writer's type asks for no mode that would forbid the write.
MemRefType FusedKernel::typeFor(Place place) const {
  MemRefType chosen;
  bool spacesAgree = true;
  for (Slot slot : group_.slots()) {
    if (!group_.isBound(slot) || group_.chain->flow(slot).place != place)
      continue;
    auto type = cast<MemRefType>(ownArgument(*group_.chain, slot).getType());
    spacesAgree &= !chosen || spaceOf(chosen) == spaceOf(type);
    chosen = !chosen || group_.chain->use(slot).written ? type : chosen;
  }
  return spacesAgree ? chosen : MemRefType::Builder(chosen).setMemorySpace(nullptr);
}

Emitter FusedKernel::top(Location location) {
  return {unlabelled(location), OpBuilder::atBlockBegin(&function_->front())};
}

std::optional<size_t> FusedKernel::positionOf(Slot slot) const {
  size_t position = llvm::find(passed_, Passed(group_.chain->flow(slot).place)) - passed_.begin();
  return position < passed_.size() ? std::optional(position) : std::nullopt;
}

Value FusedKernel::viewFor(Slot slot) {
  Value &view = views_[slot];
  BlockArgument own = ownArgument(*group_.chain, slot);
  if (Emitter emit = top(own.getLoc()); !view)
    view = viewAs(emit, function_->getArgument(*positionOf(slot)), cast<MemRefType>(own.getType()));
  return view;
}

Value FusedKernel::parameterFor(Slot slot) {
  const Part &part = group_.chain->part(slot.part);
  Value given = DispatchOp(part.launch).getArguments()[slot.position];
  if (size_t position = llvm::find(passed_, Passed(given)) - passed_.begin(); position < passed_.size())
    return function_->getArgument(position);
  std::string name = typedNameOf(given);
  return add(given, given.getType(), ownArgument(*group_.chain, slot).getLoc(),
             name.empty() ? part.signature.arguments[slot.position].name : name);
}

Value FusedKernel::valueOf(Extent extent) {
  for (auto [known, value] : sizes_)
    if (known == extent)
      return value;
  Emitter emit = top(function_->getLoc());
  Value value = extent.source ? nullptr : extent.emit(emit);
  // From the last, which is the grid's.
  for (size_t position = passed_.size(); !value && position-- > 0;) {
    const auto *place = std::get_if<Place>(&passed_[position]);
    int64_t rank = place ? cast<MemRefType>(place->memory.getType()).getRank() : 0;
    for (int64_t dimension = 0; !value && dimension < rank; ++dimension)
      if (Assumptions assumed = group_.assumed;
          context_.extents.equal(extent, context_.extents.of(place->memory, dimension), assumed) &&
          assumed.size() == group_.assumed.size())
        value = sizeAlong(emit, function_->getArgument(position), dimension);
  }
  value = value ? value : add(extent, emit.getIndexType(), emit.getLoc(), "extent");
  sizes_.emplace_back(extent, value);
  return value;
}

BlockArgument FusedKernel::argumentOver(const Domain &domain) const {
  for (size_t position = passed_.size(); position-- > 0;)
    if (const auto *place = std::get_if<Place>(&passed_[position]))
      if (auto type = cast<MemRefType>(place->memory.getType());
          type.getRank() <= 3 && elementTypeOf(type.getElementType()) &&
          context_.extents.domainOf(place->memory) == domain)
        return function().getArgument(position);
  return nullptr;
}

Value sizeAlong(Emitter &emit, Value memref, int64_t dimension) {
  auto size = memref::DimOp::create(emit, memref, dimension);
  size->setAttr(attr::kTestsEdge, emit.getUnitAttr());
  return size;
}

Value viewAs(Emitter &emit, Value view, MemRefType type) {
  auto from = cast<MemRefType>(view.getType());
  if (from.getMemorySpace() != type.getMemorySpace())
    view = memref::MemorySpaceCastOp::create(
        emit, MemRefType(MemRefType::Builder(from).setMemorySpace(type.getMemorySpace())), view);
  return view.getType() == type ? view : memref::CastOp::create(emit, type, view);
}

} // namespace texel::fusion
