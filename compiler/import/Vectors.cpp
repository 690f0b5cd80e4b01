// Taking vectors apart and putting them together. SPIR-V does that at every step, and little of it is left.
#include "compiler/import/Builder.h"

#include <algorithm>

namespace texel::importer {
namespace {

/// How many inserts an extract looks through.
constexpr int kMaxLookBack = 64;

/// The vector of one dimension that a scalar is a lane of, and which.
std::pair<Value *, int64_t> originOf(const Value *scalar) {
  const Op *op = madeBy(scalar, "vector.extract");
  if (!op || op->operands.size() != 1 || op->operands[0]->type.shape.size() != 1 ||
      op->operands[0]->type.lanes() > 4)
    return {nullptr, 0};
  return {op->operands[0], op->numbers[0]};
}

bool isOutOfRange(const Type &type, std::span<Value *const> positions) {
  for (size_t i = 0; i < positions.size(); ++i)
    if (std::optional<int64_t> known = integerIn(positions[i]);
        known && (known < 0 || known >= type.shape.at(i)))
      return true;
  return false;
}

} // namespace

Op Builder::positioned(std::string name, Values operands, std::span<Value *const> positions) {
  Op op = {.name = std::move(name), .operands = std::move(operands)};
  std::vector<std::string> texts;
  for (Value *position : positions) {
    std::optional<int64_t> known = integerIn(position);
    op.numbers.push_back(known.value_or(kDynamic));
    texts.push_back(known ? cat(*known) : "%");
    if (!known)
      op.operands.push_back(toIndex(position));
  }
  op.syntax = cat("%[", join(texts, ", "), "] : ");
  return op;
}

/// Null if it takes an extract.
Value *Builder::knownLane(Value *vector, int64_t position) {
  Type type = vector->type.inner(1);
  for (int step = 0; step < kMaxLookBack && vector->op; ++step) {
    const Op &op = *vector->op;
    if (op.form == Form::Constant) {
      auto first = op.numbers.begin() + (position * type.lanes());
      return constant(type, {first, first + type.lanes()});
    }
    if (op.name == "vector.from_elements")
      return op.operands.at(position);
    if (op.name == "vector.broadcast")
      return splat(op.operands[0], type.shape);
    if (op.name == "vector.shuffle") {
      int64_t source = op.numbers.at(position);
      int64_t firstLanes = op.operands[0]->type.lanes();
      return source < firstLanes ? lane(op.operands[0], source) : lane(op.operands[1], source - firstLanes);
    }
    if (op.name != "vector.insert" || op.numbers.size() != 1 || op.numbers[0] == kDynamic)
      return step == 0 ? nullptr : lane(vector, position);
    if (op.numbers[0] == position)
      return op.operands[0];
    vector = op.operands[1];
    if (!vector->op)
      return lane(vector, position);
  }
  return nullptr;
}

Value *Builder::loadFromTable(Value *constant, std::span<Value *const> positions) {
  const Type &type = constant->type;
  auto table = std::ranges::find_if(draft_.tables, [&](const Table &other) {
    return other.type == type && other.lanes == constant->op->numbers;
  });
  if (table == draft_.tables.end()) {
    std::string stem = constant->name.empty() ? "table" : constant->name;
    std::string name = stem;
    for (int n = 1; std::ranges::count(draft_.tables, name, &Table::name) != 0; ++n)
      name = cat(stem, "_", n);
    table = draft_.tables.insert(table, {name, type, constant->op->numbers});
  }
  Type memory = type.scalar().memory(type.shape);
  Values operands = {make("memref.get_global", {}, cat("@", table->name, " : ", memory.text()), memory)};
  operands[0]->name = table->name;
  for (Value *position : positions)
    operands.push_back(toIndex(position));
  Type result = type.inner(positions.size());
  std::string syntax = cat("%[", placeholders(type.shape.size()), "] : ", memory.text());
  if (result.shape.empty())
    return make("memref.load", operands, syntax, result);
  operands.push_back(index(0));
  return make("vector.load", operands, cat(syntax, ", ", result.text()), result);
}

Value *Builder::extract(Value *vector, std::span<Value *const> positions) {
  if (positions.empty())
    return vector;
  Type result = vector->type.inner(positions.size());
  if (isOutOfRange(vector->type, positions))
    return zero(result);
  auto isKnown = [](const Value *position) { return isConstant(position); };
  if (isConstant(vector) && !std::ranges::all_of(positions, isKnown)) {
    if (result.shape.size() <= 1)
      return loadFromTable(vector, positions);
    Values deeper(positions.begin(), positions.end());
    deeper.emplace_back();
    Values rows;
    for (int64_t row = 0; row < result.shape[0]; ++row) {
      deeper.back() = index(row);
      rows.push_back(extract(vector, deeper));
    }
    return stack(rows);
  }
  if (std::optional<int64_t> first = integerIn(positions[0]))
    if (Value *known = knownLane(vector, *first))
      return extract(known, positions.subspan(1));
  Op op = positioned("vector.extract", {vector}, positions);
  op.syntax += cat(result.text(), " from ", vector->type.text());
  return add(std::move(op), {result})->results[0];
}

Value *Builder::insert(Value *part, Value *vector, std::span<Value *const> positions) {
  if (positions.empty())
    return part;
  if (isOutOfRange(vector->type, positions))
    return vector;
  std::optional<int64_t> first = integerIn(positions[0]);
  if (first && vector->type.shape.size() == 1 && vector->type.lanes() <= 4) {
    Values parts = lanes(vector);
    parts[*first] = part;
    return stack(parts);
  }
  Op op = positioned("vector.insert", {part, vector}, positions);
  op.syntax = cat("%, ", op.syntax, part->type.text(), " into ", vector->type.text());
  return add(std::move(op), {vector->type})->results[0];
}

Value *Builder::lane(Value *vector, int64_t position) {
  return vector->type.shape.empty() ? vector : extract(vector, Values{index(position)});
}

Values Builder::lanes(Value *vector) {
  Values parts;
  for (int64_t position = 0; position < (vector->type.shape.empty() ? 1 : vector->type.shape[0]); ++position)
    parts.push_back(lane(vector, position));
  return parts;
}

Value *Builder::splat(Value *scalar, const Shape &shape) {
  if (shape.empty() || !scalar->type.shape.empty())
    return scalar;
  Type type = scalar->type.shaped(shape);
  if (isConstant(scalar))
    return integer(type, scalar->op->numbers[0]);
  return make("vector.broadcast", {scalar}, cat("% : ", scalar->type.text(), " to ", type.text()), type);
}

/// Scalars that mostly come from one or two vectors, as a shuffle or an insert; else null.
Value *Builder::regroup(const Values &lanes) {
  Type type = lanes[0]->type.shaped({std::ssize(lanes)});
  Values sources;
  std::vector<int64_t> picks;
  std::vector<int64_t> strangers;
  int64_t inPlace = 0;
  for (int64_t position = 0; position < std::ssize(lanes); ++position) {
    auto [source, pick] = originOf(lanes[position]);
    if (!source) {
      strangers.push_back(position);
      continue;
    }
    if (std::ranges::count(sources, source) == 0)
      sources.push_back(source);
    picks.push_back(source == sources[0] ? pick : pick + sources[0]->type.lanes());
    inPlace += source == sources[0] && source->type == type && pick == position ? 1 : 0;
  }
  if (inPlace == type.lanes())
    return sources[0];
  if (strangers.size() == 1 && inPlace > 1 && inPlace + 1 == type.lanes()) {
    Op op = positioned("vector.insert", {lanes[strangers[0]], sources[0]}, Values{index(strangers[0])});
    op.syntax = cat("%, ", op.syntax, type.scalar().text(), " into ", type.text());
    return add(std::move(op), {type})->results[0];
  }
  if (!strangers.empty() || sources.size() > 2 || lanes.size() > 4 || lanes.size() == 1)
    return nullptr;
  return add({.name = "vector.shuffle",
              .syntax = cat("%, % [", join(picks, ", "), "] : ", sources[0]->type.text(), ", ",
                            sources.back()->type.text()),
              .operands = {sources[0], sources.back()},
              .numbers = picks},
             {type})
      ->results[0];
}

Value *Builder::stack(const Values &parts) {
  Type type = parts.at(0)->type;
  if (std::ranges::any_of(parts, [&](const Value *part) { return part->type != type; }))
    throw Refusal("these parts differ in type");
  type.shape.insert(type.shape.begin(), std::ssize(parts));
  if (std::ranges::all_of(parts, isConstant)) {
    std::vector<int64_t> bits;
    for (const Value *part : parts)
      bits.insert(bits.end(), part->op->numbers.begin(), part->op->numbers.end());
    return constant(type, std::move(bits));
  }
  if (type.shape.size() > 1) {
    Value *whole = zero(type);
    for (int64_t row = 0; row < std::ssize(parts); ++row)
      whole = insert(parts[row], whole, Values{index(row)});
    return whole;
  }
  if (std::ranges::count(parts, parts[0]) == std::ssize(parts))
    return splat(parts[0], type.shape);
  if (Value *regrouped = regroup(parts))
    return regrouped;
  return make("vector.from_elements", parts, cat(placeholders(parts.size()), " : ", type.text()), type);
}

} // namespace texel::importer
