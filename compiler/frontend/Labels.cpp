// From the outside in, a labelled location is a NameLoc for each result, an OpaqueLoc with the flags if any
// is set, a FusedLoc for each helper from the innermost out, and the place.
#include "compiler/frontend/Labels.h"

#include "compiler/frontend/Names.h"

namespace texel {
namespace {

/// The flags are `returnedBy`, and this.
constexpr uintptr_t kMadeUp = 1U << 31U;
constexpr size_t kMaxHelperDepth = 31;

TypeID flagsType() { return TypeID::get<TexelDialect>(); }

ArrayAttr helperAt(Location location) {
  auto fused = dyn_cast<FusedLoc>(location);
  return fused && fused.getLocations().size() == 1 ? dyn_cast_if_present<ArrayAttr>(fused.getMetadata())
                                                   : ArrayAttr();
}

/// Constants are shared by all who use the same number, so no name fits them.
bool takesLabel(Value value) { return value && !value.getDefiningOp<arith::ConstantOp>(); }

unsigned positionOf(Value value) {
  auto result = dyn_cast<OpResult>(value);
  return result ? result.getResultNumber() : 0;
}

StringAttr nameIn(const Label &label, Value value) {
  unsigned position = positionOf(value);
  return position < label.names.size() && !label.names[position].empty() ? label.names[position] : nullptr;
}

void setName(Label &label, Value value, StringAttr name, bool madeUp) {
  unsigned position = positionOf(value);
  if (label.names.size() <= position)
    label.names.resize(position + 1, StringAttr::get(value.getContext()));
  label.names[position] = name;
  label.madeUp = madeUp;
}

void setLabel(Value value, const Label &label) { value.setLoc(label.location()); }

} // namespace

Label Label::of(Location location) {
  Label label{location};
  for (NameLoc name; (name = dyn_cast<NameLoc>(label.place)); label.place = name.getChildLoc())
    label.names.push_back(name.getName());
  if (auto flags = dyn_cast<OpaqueLoc>(label.place); flags && flags.getUnderlyingTypeID() == flagsType()) {
    label.madeUp = (flags.getUnderlyingLocation() & kMadeUp) != 0;
    label.returnedBy = flags.getUnderlyingLocation() & ~kMadeUp;
    label.place = flags.getFallbackLocation();
  }
  for (ArrayAttr helper; (helper = helperAt(label.place));
       label.place = cast<FusedLoc>(label.place).getLocations().front())
    label.helpers.insert(label.helpers.begin(), helper);
  return label;
}

Location Label::location() const {
  Location location = place;
  for (ArrayAttr helper : helpers)
    location = FusedLoc::get(location.getContext(), location, helper);
  if (uintptr_t flags = returnedBy | (madeUp ? kMadeUp : 0); flags != 0)
    location = OpaqueLoc::get(flags, flagsType(), location);
  for (StringAttr name : llvm::reverse(names))
    location = NameLoc::get(name, location);
  return location;
}

HelperText textOf(ArrayAttr helper) {
  auto part = [&](size_t index) {
    auto text = index < helper.size() ? dyn_cast<StringAttr>(helper[index]) : StringAttr();
    return text ? text.str() : "";
  };
  return {part(0), part(1), part(2)};
}

HelperText helperFor(Operation *op, StringRef why) {
  auto spelled = [](Type type) {
    std::string text;
    llvm::raw_string_ostream(text) << getElementTypeOrSelf(type);
    return text;
  };
  StringRef name = op->getName().stripDialect();
  std::string to = op->getNumResults() == 0 ? "" : spelled(op->getResult(0).getType());
  std::string from = op->getNumOperands() == 0 ? to : spelled(op->getOperand(0).getType());
  StringRef whole = op->getName().getStringRef();
  if (isa<CastOpInterface>(op) && from != to)
    return {cat(name, "_", from, "_to_", to), cat(whole, " from ", from, " to ", to, ", ", why, ".")};
  return {cat(name, "_", from), cat(whole, " on ", from, ", ", why, ".")};
}

HelperText fittedHelperFor(Operation *op, StringRef why) {
  HelperText text = helperFor(op, why);
  APInt whole;
  APFloat real(0.0);
  Value last = op->getNumOperands() > 1 ? op->getOperands().back() : Value();
  std::string digits;
  if (last && matchPattern(last, m_ConstantInt(&whole)) && whole.getBitWidth() <= 64)
    digits = cat(whole.getSExtValue());
  else if (last && matchPattern(last, m_ConstantFloat(&real)))
    digits = cat(static_cast<float>(real.convertToDouble()));
  if (!digits.empty())
    text.name += digits.front() == '-' ? "_by_minus_" + digits.substr(1) : "_by_" + digits;
  return text;
}

HelperText accessHelper(StringRef verb, Value memref, StringRef comment) {
  std::string name = isa<BlockArgument>(memref) ? typedNameOf(memref) : nameOr(memref, "array");
  auto [before, after] = comment.split('*');
  int64_t rank = cast<MemRefType>(memref.getType()).getRank();
  return {cat(verb, "_", name), cat(before, name, after), rank == 1 ? "index" : rank == 2 ? "x y" : "x y z"};
}

HelperText nextIndexHelper() {
  return {"next_index", "Takes a step, but stops at the end, so that a counter cannot wrap around."};
}

Location unlabelled(Location location) { return Label::of(location).place; }

Location stepsOf(Location location) {
  while (auto name = dyn_cast<NameLoc>(location))
    location = name.getChildLoc();
  auto flags = dyn_cast<OpaqueLoc>(location);
  return flags ? flags.getFallbackLocation() : location;
}

Location locationOf(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumResults() == 1)
    return value.getLoc();
  Label label = Label::of(value.getLoc());
  StringAttr name = nameIn(label, value);
  label.names.assign(name ? 1 : 0, name);
  return label.location();
}

void attachValueNames(const DenseMap<Value, std::string> &names) {
  for (const auto &[value, name] : names) {
    // A number says nothing, and a memref argument has its name in `texel.name`.
    if (!takesLabel(value) || (isa<BlockArgument>(value) && isa<MemRefType>(value.getType())) ||
        name.empty() || llvm::isDigit(name.front()))
      continue;
    Label label = Label::of(value.getLoc());
    // One of several results under one name, as in `%sum:2`, has only half a name.
    auto [stem, place] = StringRef(name).split('#');
    setName(label, value, StringAttr::get(value.getContext(), stem + place), !place.empty());
    setLabel(value, label);
  }
}

void unnameSteps(Operation *root) {
  SmallVector<Operation *> pending;
  root->walk([&](Operation *op) {
    // Copies of one operation may feed each other, and are all named.
    if (isa<NameLoc>(op->getLoc()) && llvm::any_of(op->getUsers(), [&](Operation *user) {
          return user->getLoc() == op->getLoc() && user->getName() != op->getName() &&
                 !user->hasTrait<OpTrait::IsTerminator>();
        }))
      pending.push_back(op);
  });
  while (!pending.empty()) {
    Operation *step = pending.pop_back_val();
    for (Value operand : isa<NameLoc>(step->getLoc()) ? ValueRange(step->getOperands()) : ValueRange())
      if (operand.getDefiningOp() && operand.getLoc() == step->getLoc())
        pending.push_back(operand.getDefiningOp());
    step->setLoc(stepsOf(step->getLoc()));
  }
}

void nameValue(Value value, const Twine &purpose) {
  if (!takesLabel(value))
    return;
  Label label = Label::of(value.getLoc());
  if (nameIn(label, value))
    return;
  setName(label, value, StringAttr::get(value.getContext(), purpose), label.madeUp || label.names.empty());
  setLabel(value, label);
}

std::string nameOr(Value value, StringRef otherwise) {
  StringAttr name = nameIn(Label::of(value.getLoc()), value);
  return (name ? name.getValue() : otherwise).str();
}

void passLabel(Value from, Value to) {
  if (from.getLoc() == stepsOf(from.getLoc()) || !takesLabel(to))
    return;
  Label old = Label::of(from.getLoc());
  Label label = Label::of(to.getLoc());
  bool isItsExpansion =
      label.place == old.place && ArrayRef(label.helpers).take_front(old.helpers.size()).equals(old.helpers);
  // Folding can give a value that was there before, whose name then stands.
  if (StringAttr name = nameIn(old, from);
      name && (!nameIn(label, to) || (label.madeUp && (label.place == old.place || !old.madeUp))))
    setName(label, to, name, old.madeUp);
  if (isItsExpansion)
    label.returnedBy |= old.returnedBy;
  setLabel(to, label);
}

void moveLabel(Value from, Value to) {
  if (from == to)
    return;
  passLabel(from, to);
  from.setLoc(stepsOf(from.getLoc()));
}

HelperScope::HelperScope(ImplicitLocOpBuilder &builder) : builder_(builder) {
  Block::iterator next = builder.getInsertionPoint();
  before_ = next == builder.getInsertionBlock()->begin() ? nullptr : &*std::prev(next);
}

llvm::iterator_range<Block::iterator> HelperScope::operations() const {
  return {before_ ? std::next(before_->getIterator()) : builder_.getInsertionBlock()->begin(),
          builder_.getInsertionPoint()};
}

void HelperScope::closeFor(Operation *op, ValueRange results, HelperText text) {
  if (results.empty())
    return;
  DenseSet<Operation *> made(llvm::from_range, llvm::make_pointer_range(operations()));
  SmallVector<Value> pending = {results.front()};
  DenseSet<Value> seen;
  std::vector<char> letters;
  while (results.size() == 1 && !pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *maker = value.getDefiningOp();
    if (!seen.insert(value).second || !takesLabel(value))
      continue;
    if (auto operand = llvm::find(op->getOperands(), value); operand != op->operand_end())
      letters.push_back(static_cast<char>('a' + (operand - op->operand_begin())));
    else if (made.contains(maker))
      llvm::append_range(pending, llvm::reverse(maker->getOperands()));
  }
  text.parameters = letters.size() == 1 ? "value" : join(letters, " ");
  close(results, text);
}

void HelperScope::close(ValueRange results, const HelperText &text) {
  ArrayAttr helper = builder_.getStrArrayAttr({text.name, text.comment, text.parameters});
  size_t depth = Label::of(builder_.getLoc()).helpers.size();
  DenseMap<Location, Location> known;
  auto inside = [&](Location location, bool returned) {
    Label label = Label::of(location);
    size_t at = std::min(depth, label.helpers.size());
    if (label.helpers.size() >= kMaxHelperDepth)
      return location;
    label.helpers.insert(label.helpers.begin() + at, helper);
    uint32_t outer = label.returnedBy & ((1U << at) - 1);
    label.returnedBy = outer | ((label.returnedBy - outer) << 1U) | (uint32_t{returned} << at);
    return label.location();
  };
  for (Operation &made : operations())
    made.walk([&](Operation *op) {
      if (results.empty()
              ? std::next(op->getIterator()) == builder_.getInsertionPoint()
              : llvm::any_of(results, [&](Value result) { return result && result.getDefiningOp() == op; }))
        return op->setLoc(inside(op->getLoc(), true));
      auto [entry, isNew] = known.try_emplace(op->getLoc(), op->getLoc());
      if (isNew)
        entry->second = inside(op->getLoc(), false);
      op->setLoc(entry->second);
    });
}

} // namespace texel
