// Ids, constants and composites; and the way of each instruction to the code that raises it.
#include "compiler/import/raise/Raiser.h"

#include <algorithm>

namespace texel::importer {
namespace {

/// Whether a compiler made the name up.
bool isTemporary(std::string_view name) {
  return name == "param" || name == "indexable" || name == "arg" || name.starts_with("param.var") ||
         name.starts_with("temp.") || name.starts_with("_S");
}

std::vector<double> numbersIn(const Value *constant) {
  std::vector<double> numbers;
  const Type &type = constant->type;
  numbers.reserve(constant->op->numbers.size());
  for (int64_t bits : constant->op->numbers)
    numbers.push_back(toNumber({type.kind, static_cast<uint8_t>(type.bits)},
                               static_cast<uint64_t>(bits) & (~uint64_t{0} >> (64 - type.bits))));
  return numbers;
}

} // namespace

const Values *Raiser::lookUp(Slot slot) const {
  for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame)
    if (auto found = frame->find(slot); found != frame->end())
      return &found->second;
  return nullptr;
}

Values Raiser::leavesOf(Id id) {
  if (const Values *values = module_[id].opcode == spv::OpVariable ? nullptr : lookUp(id))
    return *values;
  if (!constants_.contains(id))
    constants_[id] = constantOf(module_[id]);
  return constants_[id];
}

Value *Raiser::valueOf(Id id) {
  Values leaves = leavesOf(id);
  if (leaves.size() != 1)
    throw Refusal("this needs a scalar, a vector or a matrix");
  return leaves[0];
}

Values Raiser::zerosOf(Id type) {
  Values zeros;
  for (const Leaf &leaf : types_.leavesOf(type))
    zeros.push_back(build_.zero(leaf.type));
  return zeros;
}

Values Raiser::constantOf(const Instruction &constant) {
  if (constant.opcode == spv::OpConstantNull || constant.opcode == spv::OpUndef)
    return zerosOf(constant.type);
  if (std::optional<uint64_t> bits = bitsOf(constant))
    return {build_.integer(types_[constant.type], static_cast<int64_t>(*bits))};
  if (constant.opcode != spv::OpConstantComposite)
    throw Refusal(cat("the result of an ", constant.name(), " cannot be imported where it is used"));
  Values leaves = construct(constant.type, constant.operands);
  if (leaves.size() == 1 && isConstant(leaves[0]) && leaves[0]->name.empty()) {
    std::vector<double> numbers = numbersIn(leaves[0]);
    for (const auto &[name, named] : raising_.constants)
      if (named == numbers && std::ranges::count(numbers, numbers[0]) != std::ssize(numbers))
        leaves[0]->name = name;
  }
  return leaves;
}

Values Raiser::construct(Id type, std::span<const Id> parts) {
  size_t leafCount = types_.leavesOf(type).size();
  spv::Op kind = module_[type].opcode;
  std::vector<Values> rows(leafCount);
  Values leaves;
  for (Id part : parts) {
    Values values = leavesOf(part);
    if (kind == spv::OpTypeVector)
      values = build_.lanes(values.at(0));
    if (kind == spv::OpTypeVector || kind == spv::OpTypeStruct)
      leaves.insert(leaves.end(), values.begin(), values.end());
    else
      for (size_t leaf = 0; leaf < leafCount; ++leaf)
        rows[leaf].push_back(values.at(leaf));
  }
  if (kind == spv::OpTypeVector || kind == spv::OpTypeStruct)
    return kind == spv::OpTypeVector ? Values{build_.stack(leaves)} : leaves;
  for (const Values &row : rows)
    leaves.push_back(build_.stack(row));
  return leaves;
}

std::string Raiser::nameOf(Slot slot, size_t leaf) const {
  auto id = static_cast<Id>(slot);
  if (slot == slotOf(Hidden::Running, id) || slot == slotOf(Hidden::Returned))
    return slot == slotOf(Hidden::Returned) ? "result" : "running";
  std::string name = module_.nameOf(id);
  Id type = module_.typeOf(id).opcode == spv::OpTypePointer ? module_.pointee(id) : module_[id].type;
  if (name.empty() || isTemporary(name) || !types_.hasLeaves(type) || leaf >= types_.leavesOf(type).size())
    return "";
  return name + types_.leavesOf(type)[leaf].path;
}

void Raiser::giveName(Value *value, const std::string &name) {
  if (!value->op || isConstant(value) || !value->name.empty() || name.empty())
    return;
  value->name = name;
  if (madeBy(value, "vector.from_elements") && !value->type.isFloat() && value->type.lanes() <= 4)
    for (size_t lane = 0; lane < value->op->operands.size(); ++lane)
      giveName(value->op->operands[lane], cat(name, ".", "xyzw"[lane]));
}

/// What specialisation constants compute is worked out at the top of each function.
void Raiser::raiseSpecialisations() {
  for (const Instruction *global : module_.globals()) {
    if (global->opcode != spv::OpSpecConstantOp && global->opcode != spv::OpSpecConstantComposite)
      continue;
    Instruction computed = {spv::OpCompositeConstruct, global->type, global->result, global->operands,
                            global->uses};
    if (global->opcode == spv::OpSpecConstantOp) {
      computed.opcode = static_cast<spv::Op>((*global)[0]);
      computed.operands.erase(computed.operands.begin());
    }
    raise(computed);
  }
}

std::optional<Values> Raiser::raiseComposite(const Instruction &instruction) {
  auto partOf = [&](Id composite, std::span<const uint32_t> indices, Values &positions) {
    types_.leavesOf(module_[composite].type);
    Part part = types_.descend(module_[composite].type, indices.size(), [&](size_t i) { return indices[i]; });
    for (size_t position : part.positions)
      positions.push_back(build_.index(indices[position]));
    return part;
  };
  Values positions;
  Values results;
  switch (instruction.opcode) {
  case spv::OpUndef:
    return zerosOf(instruction.type);
  case spv::OpCopyObject:
  case spv::OpCopyLogical:
    return leavesOf(instruction[0]);
  case spv::OpCompositeConstruct:
    return construct(instruction.type, instruction.operands);
  case spv::OpCompositeExtract: {
    Part part = partOf(instruction[0], instruction.from(1), positions);
    Values whole = leavesOf(instruction[0]);
    for (size_t leaf = 0; leaf < types_.leavesOf(part.type).size(); ++leaf)
      results.push_back(build_.extract(whole.at(part.firstLeaf + leaf), positions));
    return results;
  }
  case spv::OpCompositeInsert: {
    size_t leaf = partOf(instruction[1], instruction.from(2), positions).firstLeaf;
    results = leavesOf(instruction[1]);
    for (Value *part : leavesOf(instruction[0])) {
      results.at(leaf) = build_.insert(part, results.at(leaf), positions);
      ++leaf;
    }
    return results;
  }
  case spv::OpVectorExtractDynamic:
    return Values{build_.extract(valueOf(instruction[0]), Values{valueOf(instruction[1])})};
  case spv::OpVectorInsertDynamic:
    return Values{
        build_.insert(valueOf(instruction[1]), valueOf(instruction[0]), Values{valueOf(instruction[2])})};
  case spv::OpVectorShuffle: {
    Values all = build_.lanes(valueOf(instruction[0]));
    std::ranges::copy(build_.lanes(valueOf(instruction[1])), std::back_inserter(all));
    for (uint32_t pick : instruction.from(2))
      results.push_back(all[pick < all.size() ? pick : 0]);
    return Values{build_.stack(results)};
  }
  case spv::OpSelect: {
    Values otherwise = leavesOf(instruction[2]);
    for (Value *chosen : leavesOf(instruction[1]))
      results.push_back(build_.select(valueOf(instruction[0]), chosen, otherwise.at(results.size())));
    return results;
  }
  default:
    return std::nullopt;
  }
}

void Raiser::raise(const Instruction &instruction) {
  spv::Op opcode = instruction.opcode;
  if (instruction.place.line != 0)
    build_.place = instruction.place;
  bool isPrecise =
      !raising_.contracts || module_.decoration(instruction.result, spv::DecorationNoContraction);
  flags_ = isPrecise ? "" : "contract";
  // Pointers and handles are followed where they are used.
  bool isFollowed = instruction.type != 0 && (module_[instruction.type].opcode == spv::OpTypePointer ||
                                              isHandleType(module_, instruction.type));
  if (opcode == spv::OpVariable)
    return declareVariable(instruction);
  if (opcode == spv::OpReturnValue)
    return set(slotOf(Hidden::Returned), leavesOf(instruction[0]));
  if (opcode == spv::OpKill || opcode == spv::OpTerminateInvocation)
    throw Refusal("discard belongs to a fragment shader; only compute shaders can be imported");
  if ((isFollowed && opcode != spv::OpFunctionCall) || opcode == spv::OpNop ||
      (opcode >= spv::OpBranch && opcode <= spv::OpUnreachable))
    return;
  if (opcode == spv::OpStore || opcode == spv::OpCopyMemory)
    return store(instruction[0], opcode == spv::OpStore ? leavesOf(instruction[1]) : load(instruction[1]));

  std::optional<Values> results;
  if (const Values *incoming =
          opcode == spv::OpPhi ? lookUp(slotOf(Hidden::Incoming, instruction.result)) : nullptr)
    results = *incoming;
  else if (opcode == spv::OpLoad)
    results = load(instruction[0]);
  else if (opcode == spv::OpArrayLength)
    results = {arrayLength(instruction)};
  else if (opcode == spv::OpFunctionCall)
    results = raiseCall(instruction);
  else if (opcode == spv::OpExtInst)
    results = raiseExtended(instruction);
  else if (isAtomic(opcode))
    results = raiseAtomic(instruction);
  for (auto family :
       {&Raiser::raiseComposite, &Raiser::raiseImage, &Raiser::raiseCollective, &Raiser::raiseArithmetic})
    if (!results)
      results = (this->*family)(instruction);
  if (!results)
    throw Refusal(cat(instruction.name(), " cannot be imported: the kernel language has nothing like it"));
  for (size_t leaf = 0; instruction.result != 0 && leaf < results->size(); ++leaf)
    giveName((*results)[leaf], nameOf(instruction.result, leaf));
  if (instruction.result != 0)
    set(instruction.result, std::move(*results));
}

} // namespace texel::importer
