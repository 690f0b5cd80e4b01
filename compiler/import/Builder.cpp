#include "compiler/import/Builder.h"

#include <algorithm>

namespace texel::importer {
namespace {

bool isCoordinates(const Type &type) {
  return !type.isFloat() && type.shape.size() == 1 && type.lanes() <= 3;
}

std::string oppositeOf(const std::string &predicate) {
  constexpr std::string_view kPairs[] = {"eq", "ne", "slt", "sge", "sle", "sgt", "ult", "uge", "ule", "ugt"};
  return std::string(kPairs[(std::ranges::find(kPairs, predicate) - std::begin(kPairs)) ^ 1]);
}

/// Whether its opposite takes no further operation.
bool isEasyToNegate(const Value *condition, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 4;
  if (madeBy(condition, "arith.cmpi"))
    return true;
  if (madeBy(condition, "arith.xori"))
    return integerIn(condition->op->operands[1]) == -1;
  return depth < kMaxDepth && (madeBy(condition, "arith.andi") || madeBy(condition, "arith.ori")) &&
         std::ranges::all_of(
             condition->op->operands, [&](const Value *part) { return isEasyToNegate(part, depth + 1); });
}

const Op *idBehind(const Value *word, std::string_view name) {
  const Op *cast = madeBy(word, "arith.index_cast");
  return cast ? madeBy(cast->operands[0], name) : nullptr;
}

} // namespace

std::string placeholders(size_t count) { return join(std::vector<char>(count, '%'), ", "); }

std::string fastMath(std::string_view flags) { return flags.empty() ? "" : cat(" fastmath<", flags, ">"); }

void Builder::leave() {
  for (const std::string &key : open_.back().keys)
    known_.erase(key);
  open_.pop_back();
}

Op *Builder::add(Op op, const std::vector<Type> &results) {
  std::string key;
  if (op.form == Form::Plain && op.effect == Effect::None) {
    key = cat(op.name, ' ', op.syntax);
    for (const Value *operand : op.operands)
      key += cat(' ', reinterpret_cast<uintptr_t>(operand));
    if (auto twin = known_.find(key); twin != known_.end())
      return twin->second;
  }
  Block &home = op.form == Form::Constant ? routine_.constants : block();
  Op *made = draft_.newOp();
  *made = std::move(op);
  made->place = made->form == Form::Constant ? routine_.place : place;
  for (const Type &type : results)
    made->results.emplace_back(draft_.newValue(type, &home))->op = made;
  home.ops.push_back(made);
  routine_.writes |= made->effect == Effect::Writes;
  if (!key.empty()) {
    known_[key] = made;
    open_.back().keys.push_back(std::move(key));
  }
  return made;
}

Value *Builder::make(std::string name, Values operands, std::string syntax, const Type &result,
                     Effect effect) {
  return add({Form::Plain, std::move(name), std::move(syntax), std::move(operands), {}, effect}, {result})
      ->results[0];
}

void Builder::act(std::string name, Values operands, std::string syntax) {
  add({Form::Plain, std::move(name), std::move(syntax), std::move(operands), {}, Effect::Writes}, {});
}

Value *Builder::constant(const Type &type, std::vector<int64_t> lanes) {
  if (type.isMemory || lanes.empty() || std::ssize(lanes) != type.lanes())
    throw Refusal("this constant does not fit its type");
  for (int64_t &bits : lanes)
    bits = signExtend(bits, type.bits);
  Value *&known = constants_[{type.text(), lanes}];
  if (!known)
    known = add({.form = Form::Constant, .name = "arith.constant", .numbers = std::move(lanes)}, {type})
                ->results[0];
  return known;
}

Value *Builder::integer(const Type &type, int64_t number) {
  constexpr int64_t kMaxLanes = 1 << 16;
  if (type.lanes() < 1 || type.lanes() > kMaxLanes)
    throw Refusal("this array is too large to be used as one value; index it");
  return constant(type, std::vector<int64_t>(type.lanes(), number));
}

Value *Builder::real(const Type &type, double number) {
  return integer(type,
                 static_cast<int64_t>(fromNumber({type.kind, static_cast<uint8_t>(type.bits)}, number)));
}

Value *Builder::byLanes(const Values &operands, const std::function<Value *(const Values &)> &each) {
  Values results;
  for (int64_t position = 0; position < operands.back()->type.lanes(); ++position) {
    Values parts;
    for (Value *operand : operands)
      parts.push_back(lane(operand, position));
    results.push_back(each(parts));
  }
  return stack(results);
}

/// `gl_WorkGroupID * gl_WorkGroupSize + gl_LocalInvocationID` does not observe the workgroup.
Value *Builder::globalIdFrom(Value *scaled, Value *local) {
  const Op *thread = idBehind(local, "gpu.thread_id");
  if (!thread)
    return nullptr;
  const Op *product = madeBy(scaled, "arith.muli");
  const Op *group = idBehind(product ? product->operands[0] : scaled, "gpu.block_id");
  std::optional<int64_t> factor = product ? integerIn(product->operands[1]) : 1;
  return group && group->word == thread->word && factor == workgroup_[thread->word[0] - 'x']
             ? id("gpu.global_id", thread->word)
             : nullptr;
}

Value *Builder::foldIntegers(const std::string &name, Value *a, Value *b) {
  std::optional<int64_t> left = integerIn(a);
  std::optional<int64_t> right = integerIn(b);
  auto x = static_cast<uint64_t>(left.value_or(0));
  auto y = static_cast<uint64_t>(right.value_or(0));
  auto folded = [&](uint64_t bits) { return left && right ? like(a, static_cast<int64_t>(bits)) : nullptr; };
  if (name == "arith.addi") {
    Value *global = globalIdFrom(a, b);
    global = global ? global : globalIdFrom(b, a);
    return global ? global : right == 0 ? a : folded(x + y);
  }
  if (name == "arith.subi")
    return right == 0 ? a : folded(x - y);
  if (name == "arith.muli")
    return right == 0 ? b : right == 1 ? a : folded(x * y);
  if (name == "arith.andi")
    return right == 0 ? b : right == -1 || a == b ? a : folded(x & y);
  if (name == "arith.ori")
    return right == -1 ? b : right == 0 || a == b ? a : folded(x | y);
  if (name == "arith.xori")
    return right == 0 ? a : folded(x ^ y);
  if (name == "arith.divui" || name == "arith.divsi")
    return right == 1 ? a : nullptr;
  return name.starts_with("arith.sh") && right == 0 ? a : nullptr;
}

Value *Builder::apply(const std::string &name, const Values &operands, std::string_view flags) {
  constexpr std::string_view kCommutative[] = {"arith.addi", "arith.muli", "arith.andi", "arith.ori",
                                               "arith.xori"};
  const Type &type = operands.at(0)->type;
  if (isCoordinates(type))
    return byLanes(operands, [&](const Values &parts) { return apply(name, parts); });
  if (!type.isFloat() && operands.size() == 2) {
    if (isConstant(operands[0]) && !isConstant(operands[1]) && std::ranges::count(kCommutative, name) != 0)
      return apply(name, {operands[1], operands[0]});
    if (Value *folded = foldIntegers(name, operands[0], operands[1]))
      return folded;
  }
  return make(name, operands, cat(placeholders(operands.size()), fastMath(flags), " : ", type.text()), type);
}

Value *Builder::compare(const std::string &predicate, Value *a, Value *b) {
  if (isCoordinates(a->type))
    return byLanes({a, b}, [&](const Values &parts) { return compare(predicate, parts[0], parts[1]); });
  return add({.name = a->type.isFloat() ? "arith.cmpf" : "arith.cmpi",
              .syntax = cat(predicate, ", %, % : ", a->type.text()),
              .operands = {a, b},
              .word = predicate},
             {Type::integer(1).shaped(a->type.shape)})
      ->results[0];
}

Value *Builder::negate(Value *condition) {
  if (isCoordinates(condition->type))
    return byLanes({condition}, [&](const Values &parts) { return negate(parts[0]); });
  if (!isEasyToNegate(condition))
    return apply("arith.xori", {condition, like(condition, -1)});
  const Op &op = *condition->op;
  if (op.name == "arith.cmpi")
    return compare(oppositeOf(op.word), op.operands[0], op.operands[1]);
  if (op.name == "arith.xori")
    return op.operands[0];
  return apply(op.name == "arith.ori" ? "arith.andi" : "arith.ori",
               {negate(op.operands[0]), negate(op.operands[1])});
}

/// These are `&&` and `||`, and the flags of early exits.
Value *Builder::selectBooleans(Value *condition, Value *a, Value *b) {
  if (b == condition || integerIn(b) == 0)
    return both(condition, a);
  if (a == condition || integerIn(a) == -1)
    return either(condition, b);
  Value *opposite = negate(condition);
  if (b == opposite || integerIn(b) == -1)
    return either(opposite, a);
  return a == opposite || integerIn(a) == 0 ? both(opposite, b) : nullptr;
}

Value *Builder::select(Value *condition, Value *a, Value *b) {
  if (std::optional<int64_t> known = integerIn(condition); known || a == b)
    return known == 0 ? b : a;
  if (!a->type.isMemory && isCoordinates(a->type))
    return byLanes({condition, a, b},
                   [&](const Values &parts) { return select(parts[0], parts[1], parts[2]); });
  if (Value *logic = a->type == condition->type ? selectBooleans(condition, a, b) : nullptr)
    return logic;
  std::string choosing = condition->type.shape.empty() ? "" : condition->type.text() + ", ";
  return make("arith.select", {condition, a, b}, cat("%, %, % : ", choosing, a->type.text()), a->type);
}

Value *Builder::convert(const std::string &name, Value *value, const Type &to) {
  Type type = to.shaped(value->type.shape);
  if (type == value->type)
    return value;
  if (name == "arith.bitcast" && isConstant(value))
    return constant(type, value->op->numbers);
  if (const Op *earlier = name == "arith.bitcast" ? madeBy(value, name) : nullptr)
    return convert(name, earlier->operands[0], to);
  if (isCoordinates(type) && isCoordinates(value->type))
    return byLanes({value}, [&](const Values &parts) { return convert(name, parts[0], to); });
  return make(name, {value}, cat("% : ", value->type.text(), " to ", type.text()), type);
}

Value *Builder::resize(Value *value, uint32_t bits, bool isSigned) {
  uint32_t from = value->type.bits;
  if (value->type.isFloat())
    return convert(bits < from ? "arith.truncf" : "arith.extf", value, Type::real(bits));
  if (std::optional<int64_t> known = integerIn(value); known && (isSigned || known >= 0))
    return integer(Type::integer(bits).shaped(value->type.shape), *known);
  return convert(bits < from ? "arith.trunci"
                 : isSigned  ? "arith.extsi"
                             : "arith.extui",
                 value, Type::integer(bits));
}

Value *Builder::reinterpret(Value *value, const Type &to) {
  uint32_t from = value->type.bits;
  if (from == to.bits)
    return convert("arith.bitcast", value, to);
  Values parts = lanes(convert("arith.bitcast", value, Type::integer(from)));
  Values results;
  for (uint32_t bit = 0; bit < to.bits * to.lanes(); bit += std::min(from, to.bits)) {
    Value *piece = resize(shiftRight(parts.at(bit / from), bit % from), to.bits, false);
    if (bit % to.bits == 0)
      results.push_back(piece);
    else
      results.back() = either(results.back(), shiftLeft(piece, bit % to.bits));
  }
  return convert("arith.bitcast", pack(results), to);
}

Value *Builder::toIndex(Value *value) {
  if (value->type.kind == ScalarKind::Index)
    return value;
  if (std::optional<int64_t> known = integerIn(value))
    return index(*known);
  if (const Op *cast = madeBy(value, "arith.index_cast"))
    return cast->operands[0];
  return convert("arith.index_cast", value, Type::index());
}

Value *Builder::toWord(Value *index) {
  std::optional<int64_t> known = integerIn(index);
  if (known || index->type.kind != ScalarKind::Index)
    return resize(index, 32, true);
  return convert("arith.index_cast", index, Type::integer(32));
}

Value *Builder::id(const std::string &name, const std::string &axis) {
  std::string syntax = !axis.empty() ? axis : name == "gpu.lane_id" ? "" : ": index";
  Value *value = add({.name = name, .syntax = syntax, .word = axis}, {Type::index()})->results[0];
  value->name = name == "gpu.global_id" ? axis : cat(name.substr(4), axis.empty() ? "" : ".", axis);
  return toWord(value);
}

Value *Builder::extent(Value *memref, int64_t dimension) {
  if (int64_t known = memref->type.extents.at(dimension); known != kDynamic)
    return word(known);
  return toWord(
      make("memref.dim", {memref, index(dimension)}, "%, % : " + memref->type.text(), Type::index()));
}

} // namespace texel::importer
