// Variables, loads, stores and atomics.
#include "compiler/import/raise/Raiser.h"

#include <algorithm>

namespace texel::importer {
namespace {

Type memoryFor(const Leaf &leaf, bool byLanes, std::string space = "") {
  const Shape &shape = leaf.type.shape;
  size_t rank = shape.size() - (leaf.hasLanes() && !byLanes ? 1 : 0);
  return leaf.type.inner(rank).memory({shape.begin(), shape.begin() + static_cast<ptrdiff_t>(rank)},
                                      std::move(space));
}

std::string indexed(const Value *memref) {
  return cat("%[", placeholders(memref->type.extents.size()), "] : ", memref->type.text());
}

std::string_view atomicKind(spv::Op opcode) {
  // clang-format off
  switch (opcode) {
  case spv::OpAtomicStore: case spv::OpAtomicExchange: return "assign";
  case spv::OpAtomicSMin: return "mins";
  case spv::OpAtomicUMin: return "minu";
  case spv::OpAtomicSMax: return "maxs";
  case spv::OpAtomicUMax: return "maxu";
  case spv::OpAtomicAnd: return "andi";
  case spv::OpAtomicOr: return "ori";
  case spv::OpAtomicXor: return "xori";
  case spv::OpAtomicFAddEXT: return "addf";
  case spv::OpAtomicFMinEXT: return "minnumf";
  case spv::OpAtomicFMaxEXT: return "maxnumf";
  default: return "addi";
  }
  // clang-format on
}

} // namespace

Type holderOf(const Leaf &leaf) {
  // Indexing a vector takes a select for each element, until unrolling makes the index constant.
  constexpr int64_t kMaxElementsInVector = 16;
  auto end = leaf.type.shape.begin() + static_cast<ptrdiff_t>(leaf.arrayRank);
  return elementCount({leaf.type.shape.begin(), end}) <= kMaxElementsInVector ? leaf.type
                                                                              : memoryFor(leaf, false);
}

Values Raiser::allocate(Id type, const std::string &name, const Values *contents) {
  Values holders;
  for (const Leaf &leaf : types_.leavesOf(type)) {
    Value *initial = contents ? contents->at(holders.size()) : nullptr;
    Type holder = holderOf(leaf);
    if (!holder.isMemory) {
      holders.push_back(initial ? initial : build_.zero(holder));
      continue;
    }
    holders.push_back(build_.make("memref.alloca()", {}, ": " + holder.text(), holder, Effect::Reads));
    giveName(holders.back(), name.empty() ? name : name + leaf.path);
    if (initial)
      write({leaf, holders.back(), false, Effect::Reads}, {}, initial);
  }
  return holders;
}

void Raiser::declareVariable(const Instruction &variable) {
  Id id = variable.result;
  Id type = module_.pointee(id);
  if (!types_.hasLeaves(type) || survey_.constantIn(id) != 0)
    return;
  bool isInitialised = variable.operands.size() > 1;
  if (variable[0] != spv::StorageClassWorkgroup) {
    Values contents = isInitialised ? leavesOf(variable[1]) : Values();
    return set(id, allocate(type, module_.nameOf(id), isInitialised ? &contents : nullptr));
  }
  if (isInitialised || module_.decoration(type, spv::DecorationBlock))
    throw Refusal(cat("the shared variable '", module_.nameOf(id),
                      "' is a block or has an initialiser, which cannot be imported"));
  Values memrefs;
  for (const Leaf &leaf : types_.leavesOf(type)) {
    Type memory = memoryFor(leaf, survey_.hasLaneWrites(id), "#gpu.address_space<workgroup>");
    memrefs.push_back(build_.make("memref.alloc()", {}, ": " + memory.text(), memory, Effect::Reads));
    giveName(memrefs.back(), nameOf(id, memrefs.size() - 1));
    raising_.sharedBytes +=
        std::min<int64_t>(leaf.type.lanes(), INT32_MAX) * std::max(leaf.type.bits / 8, 1U);
  }
  set(id, std::move(memrefs));
}

Value *Raiser::builtIn(uint32_t which) {
  auto along = [&](const std::string &name) {
    return build_.stack({build_.id(name, "x"), build_.id(name, "y"), build_.id(name, "z")});
  };
  auto ownLane = [&](int64_t step) { return build_.plus(build_.id("gpu.lane_id"), build_.word(step)); };
  auto between = [&](Value *first, Value *end) {
    return build_.apply("arith.xori", {lanesBelow(first), lanesBelow(end)});
  };
  switch (which) {
  case spv::BuiltInGlobalInvocationId:
    return along("gpu.global_id");
  case spv::BuiltInLocalInvocationId:
    return along("gpu.thread_id");
  case spv::BuiltInWorkgroupId:
    return along("gpu.block_id");
  case spv::BuiltInNumWorkgroups:
    return along("gpu.grid_dim");
  case spv::BuiltInLocalInvocationIndex: {
    Value *index = build_.word(0);
    for (int axis = 2; axis >= 0; --axis)
      if (raising_.workgroup[axis] > 1)
        index = build_.plus(build_.times(index, build_.word(raising_.workgroup[axis])),
                            build_.id("gpu.thread_id", std::string(1, "xyz"[axis])));
    return index;
  }
  case spv::BuiltInSubgroupSize:
    return build_.id("gpu.subgroup_size");
  case spv::BuiltInNumSubgroups:
    return build_.id("gpu.num_subgroups");
  case spv::BuiltInSubgroupId:
    return build_.id("gpu.subgroup_id");
  case spv::BuiltInSubgroupLocalInvocationId:
    return ownLane(0);
  case spv::BuiltInSubgroupEqMask:
    return between(ownLane(0), ownLane(1));
  case spv::BuiltInSubgroupGeMask:
  case spv::BuiltInSubgroupGtMask:
    return between(ownLane(which == spv::BuiltInSubgroupGtMask ? 1 : 0), build_.id("gpu.subgroup_size"));
  case spv::BuiltInSubgroupLeMask:
  case spv::BuiltInSubgroupLtMask:
    return lanesBelow(ownLane(which == spv::BuiltInSubgroupLeMask ? 1 : 0));
  default:
    throw Refusal(cat("the built-in variable with SPIR-V's number ", which, " cannot be imported"));
  }
}

Value *Raiser::chooseMemref(const Resource &resource, Value *element) {
  const Values &memrefs = *lookUp(resource.variable);
  std::optional<int64_t> known = element ? integerIn(element) : 0;
  if (known && (known < 0 || known >= std::ssize(memrefs)))
    throw Refusal(cat("'", resource.name, "' has no element ", *known));
  Value *chosen = memrefs.at(known.value_or(0));
  for (int64_t i = 1; !known && i < std::ssize(memrefs); ++i)
    chosen = build_.select(build_.compare("eq", element, build_.like(element, i)), memrefs[i], chosen);
  return chosen;
}

Raiser::Access Raiser::accessTo(Id pointer) {
  Pointer path = module_.pointerOf(pointer);
  const Resource *resource = raising_.resources.find(path.variable);
  Part part = types_.partAt(path);
  Access access = {path.variable, part.firstLeaf};
  for (size_t position : part.positions)
    access.positions.push_back(valueOf(path.indices[position]));

  const std::vector<Leaf> &leaves = types_.leavesOf(module_.pointee(path.variable));
  Values holders;
  if (resource) {
    bool isArray = resource->count != 0;
    holders.assign(leaves.size(), chooseMemref(*resource, isArray ? access.positions.at(0) : nullptr));
    access.positions.erase(access.positions.begin(), access.positions.begin() + (isArray ? 1 : 0));
  } else if (std::optional<uint32_t> which = module_.decoration(path.variable, spv::DecorationBuiltIn)) {
    holders = {builtIn(*which)};
  } else if (Id constant = survey_.constantIn(path.variable)) {
    holders = leavesOf(constant);
    if (holders.size() == 1 && holders[0]->name.empty())
      holders[0]->name = nameOf(path.variable, 0);
  } else if (const Values *contents = lookUp(path.variable)) {
    holders = *contents;
  } else {
    throw Refusal(
        cat("'", module_.nameOf(path.variable), "' is in a storage class that compute shaders lack"));
  }
  bool changes = !resource || resource->isWritten || resource->isVolatile;
  for (size_t i = 0; i < types_.leavesOf(part.type).size(); ++i) {
    Leaf leaf = leaves.at(part.firstLeaf + i);
    if (resource && resource->count != 0) {
      leaf.type = leaf.type.inner(1);
      leaf.strides.erase(leaf.strides.begin());
      --leaf.arrayRank;
    }
    access.cells.push_back({std::move(leaf), holders.at(part.firstLeaf + i), resource && resource->isWords,
                            changes ? Effect::Reads : Effect::None});
  }
  return access;
}

/// A `type` with more lanes than the element takes neighbours too.
Value *Raiser::loadElement(Value *memref, Values indices, const Type &type, Effect effect) {
  for (Value *&index : indices)
    index = build_.toIndex(index);
  indices.insert(indices.begin(), memref);
  if (type == memref->type.element())
    return build_.make("memref.load", indices, indexed(memref), type, effect);
  return build_.make("vector.load", indices, cat(indexed(memref), ", ", type.text()), type, effect);
}

void Raiser::storeElement(Value *value, Value *memref, Values indices) {
  for (Value *&index : indices)
    index = build_.toIndex(index);
  indices.insert(indices.begin(), {value, memref});
  if (value->type == memref->type.element())
    return build_.act("memref.store", indices, "%, " + indexed(memref));
  build_.act("vector.store", indices, cat("%, ", indexed(memref), ", ", value->type.text()));
}

Value *Raiser::read(const Cell &cell, Values positions) {
  if (!cell.holder->type.isMemory)
    return build_.extract(cell.holder, positions);
  Type type = cell.leaf.type.inner(positions.size());
  if (type.shape.size() > (cell.leaf.hasLanes() ? 1 : 0)) {
    Values rows;
    positions.emplace_back();
    for (int64_t row = 0; row < type.shape[0]; ++row) {
      positions.back() = build_.word(row);
      rows.push_back(read(cell, positions));
    }
    return build_.stack(rows);
  }
  if (cell.isWords)
    return readWords(cell, std::move(positions));
  size_t rank = cell.holder->type.extents.size();
  if (positions.size() > rank) {
    Value *lane = positions.back();
    positions.pop_back();
    return build_.extract(read(cell, positions), Values{lane});
  }
  positions.resize(rank, build_.index(0));
  return loadElement(cell.holder, std::move(positions), type, cell.reading);
}

void Raiser::write(const Cell &cell, Values positions, Value *value) {
  if (value->type != cell.leaf.type.inner(positions.size()))
    throw Refusal("this store does not fit its variable");
  if (value->type.shape.size() > (cell.leaf.hasLanes() ? 1 : 0)) {
    positions.emplace_back();
    for (int64_t row = 0; row < value->type.shape[0]; ++row) {
      positions.back() = build_.word(row);
      write(cell, positions, build_.lane(value, row));
    }
    return;
  }
  if (cell.isWords)
    return writeWords(cell, std::move(positions), value);
  size_t rank = cell.holder->type.extents.size();
  if (positions.size() > rank) {
    Value *lane = positions.back();
    positions.pop_back();
    value = build_.insert(value, read(cell, positions), Values{lane});
  }
  positions.resize(rank, build_.index(0));
  storeElement(value, cell.holder, std::move(positions));
}

Values Raiser::load(Id pointer) {
  Access access = accessTo(pointer);
  Values values;
  for (const Cell &cell : access.cells)
    values.push_back(read(cell, access.positions));
  return values;
}

void Raiser::store(Id pointer, const Values &values) {
  if (survey_.constantIn(module_.pointerOf(pointer).variable) != 0)
    return;
  Access access = accessTo(pointer);
  const Values *old = lookUp(access.variable);
  Values contents = old ? *old : Values();
  bool changed = false;
  for (size_t i = 0; i < access.cells.size(); ++i) {
    const Cell &cell = access.cells[i];
    if (cell.holder->type.isMemory) {
      write(cell, access.positions, values.at(i));
      continue;
    }
    Value *whole = contents.at(access.firstLeaf + i) =
        build_.insert(values.at(i), cell.holder, access.positions);
    if (whole->type != cell.holder->type)
      throw Refusal("this store does not fit its variable");
    giveName(whole, nameOf(access.variable, access.firstLeaf + i));
    changed = true;
  }
  if (changed)
    set(access.variable, std::move(contents));
}

Value *Raiser::arrayLength(const Instruction &query) {
  Access access = accessTo(query[0]);
  Value *memref = access.cells.at(0).holder;
  Value *count = build_.extent(memref, 0);
  if (!access.cells[0].isWords)
    return count;
  Id block = module_.pointee(query[0]);
  uint32_t offset = module_.decoration(block, spv::DecorationOffset, query[1]).value_or(0);
  uint32_t stride = module_.decoration(module_[block][query[1]], spv::DecorationArrayStride).value_or(4);
  uint32_t unit = offset % 4 == 0 && stride % 4 == 0 ? 4 : 1;
  Value *room = build_.minus(build_.times(count, build_.word(4 / unit)), build_.word(offset / unit));
  if (offset != 0)
    room = build_.apply("arith.maxsi", {room, build_.word(0)});
  return build_.apply("arith.divui", {room, build_.word(stride / unit)});
}

Value *Raiser::atomic(const std::string &kind, Value *value, Value *memref, Values indices) {
  for (Value *&index : indices)
    index = build_.toIndex(index);
  std::string syntax = cat(kind, " %, %[", placeholders(indices.size()), "] : (", value->type.text(), ", ",
                           memref->type.text(), ") -> ", value->type.text());
  indices.insert(indices.begin(), {value, memref});
  return build_.make("memref.atomic_rmw", indices, syntax, value->type, Effect::Writes);
}

/// Returns the old value.
Value *Raiser::update(Value *memref, Values indices, const std::function<Value *(Value *)> &change) {
  for (Value *&index : indices)
    index = build_.toIndex(index);
  indices.insert(indices.begin(), memref);
  Block *body = raising_.draft.newBlock();
  body->arguments = {raising_.draft.newValue(memref->type.element(), body, "old")};
  build_.enter(body);
  body->yields = {change(body->arguments[0])};
  build_.leave();
  Op op = {Form::Swap, "memref.generic_atomic_rmw", indexed(memref), indices, {}, Effect::Writes};
  op.blocks = {body};
  return build_.add(std::move(op), {memref->type.element()})->results[0];
}

Values Raiser::raiseAtomic(const Instruction &instruction) {
  spv::Op opcode = instruction.opcode;
  Type type = types_[module_.pointee(instruction[0])];
  Value *memref = nullptr;
  Values indices;
  if (const Instruction &texel = module_[instruction[0]]; texel.opcode == spv::OpImageTexelPointer) {
    Handle handle = handleOf(texel[0]);
    memref = viewOf(handle, "");
    indices = texelIndices(resourceOf(handle.image), valueOf(texel[1]), valueOf(texel[2]));
  } else {
    Access access = accessTo(instruction[0]);
    const Cell &cell = access.cells.at(0);
    memref = cell.holder;
    indices = cell.isWords ? Values{addressOf(cell.leaf, access.positions).word} : access.positions;
  }
  Type held = memref->type.element();
  if (!memref->type.isMemory || !held.shape.empty() || held.bits != type.bits ||
      indices.size() != memref->type.extents.size())
    throw Refusal(cat("an atomic on ", type.text(),
                      " needs a block that is one array of it, or an image of one "
                      "channel; this is in ",
                      held.text()));

  auto bitsAs = [&](Value *value, const Type &other) {
    return build_.convert("arith.bitcast", value, other);
  };
  if (opcode == spv::OpAtomicCompareExchange || opcode == spv::OpAtomicCompareExchangeWeak) {
    Value *value = valueOf(instruction[4]);
    Value *expected = valueOf(instruction[5]);
    return {update(memref, indices, [&](Value *old) {
      return build_.select(build_.compare("eq", old, expected), value, old);
    })};
  }
  if (opcode == spv::OpAtomicLoad && held.isFloat())
    return {update(memref, indices, [](Value *old) { return old; })};
  if (opcode == spv::OpAtomicLoad)
    return {bitsAs(atomic("ori", build_.zero(held), memref, indices), type)};
  Value *value = opcode == spv::OpAtomicIIncrement   ? build_.integer(type, 1)
                 : opcode == spv::OpAtomicIDecrement ? build_.integer(type, -1)
                                                     : valueOf(instruction[3]);
  if (opcode == spv::OpAtomicISub)
    value = build_.minus(build_.zero(type), value);
  std::string kind(atomicKind(opcode));
  if (held == type || kind == "assign")
    return {bitsAs(atomic(kind, bitsAs(value, held), memref, indices), type)};
  auto combine = [&](Value *old) {
    return bitsAs(build_.apply("arith." + kind, {bitsAs(old, type), value}), held);
  };
  return {bitsAs(update(memref, indices, combine), type)};
}

} // namespace texel::importer
