// Push constants, uniform blocks and specialisation constants.
#include "compiler/import/raise/Resources.h"

#include <algorithm>

namespace texel::importer {
namespace {

constexpr int64_t kMaxParameterLanes = 4096;

/// The specialisation constants with each id; a named one comes first.
std::map<uint32_t, std::vector<Id>> specialisationsOf(const Module &module) {
  std::map<uint32_t, std::vector<Id>> groups;
  for (const Instruction *global : module.globals()) {
    std::optional<uint32_t> id = module.decoration(global->result, spv::DecorationSpecId);
    if (!id || global->opcode < spv::OpSpecConstantTrue || global->opcode > spv::OpSpecConstant)
      continue;
    std::vector<Id> &group = groups[*id];
    group.insert(group.empty() || !module.nameOf(group[0]).empty() ? group.end() : group.begin(),
                 global->result);
  }
  return groups;
}

std::string specialisationName(const Module &module, Id constant, uint32_t id) {
  if (std::string name = module.nameOf(constant); !name.empty())
    return name;
  for (const Instruction &sizes : module.instructions()) {
    bool isSize = sizes.opcode == spv::OpExecutionModeId ||
                  (sizes.opcode == spv::OpSpecConstantComposite &&
                   module.decoration(sizes.result, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize);
    for (size_t axis = 0; isSize && axis < 3 && sizes.operands.size() >= 3; ++axis)
      if (Id size = sizes[sizes.operands.size() - 3 + axis];
          module.decoration(size, spv::DecorationSpecId) == id)
        return cat("local_size_", "xyz"[axis]);
  }
  return cat("constant", id);
}

uint64_t parseConstant(const Instruction &type, const std::string &name, const std::string &text) {
  std::optional<double> number = text == "true" ? 1 : text == "false" ? 0 : parseNumber<double>(text);
  std::optional<int64_t> whole = text == "true" || text == "false" ? *number : parseNumber<int64_t>(text);
  if (type.opcode == spv::OpTypeFloat && number)
    return fromNumber({ScalarKind::Float, static_cast<uint8_t>(type[0])}, *number);
  if (!whole)
    throw Refusal(cat("--set ", name, "=", text, ": this specialisation constant takes one whole number"));
  return *whole;
}

} // namespace

void settleSpecialisations(Module &module, const std::map<std::string, std::string> &given) {
  for (const auto &[id, group] : specialisationsOf(module)) {
    std::string name = specialisationName(module, group[0], id);
    auto value = given.find(name);
    uint64_t bits = value == given.end() ? *bitsOf(module[group[0]])
                                         : parseConstant(module.typeOf(group[0]), name, value->second);
    for (Id constant : group)
      module.setDefault(constant, bits);
  }
}

bool Resources::fitsParameters(Id type) const {
  return types_.hasLeaves(type) && std::ranges::all_of(types_.leavesOf(type), [](const Leaf &leaf) {
           return std::ranges::count(leaf.type.shape, kDynamic) == 0 &&
                  leaf.type.lanes() <= kMaxParameterLanes;
         });
}

void Resources::declareParameters(Id variable, const Resource *block) {
  Id type = module_.pointee(variable);
  const std::vector<Leaf> &leaves = types_.leavesOf(type);
  if (module_[type].opcode != spv::OpTypeStruct || !fitsParameters(type))
    throw Refusal("these push constants are too large");
  std::string name = module_.nameOf(variable).empty() ? module_.nameOf(type) : module_.nameOf(variable);
  while (name.empty() || std::ranges::count(blocks_, name, &ParameterBlock::name) != 0)
    name = cat(name.empty() ? "block" : name, blocks_.size());
  blocks_.push_back({variable, name, {}, draft_.arguments.size()});
  if (block)
    blocks_.back().slot = {block->set, block->binding};
  Values values;
  for (const Leaf &leaf : leaves) {
    KernelArgument &argument = addArgument(leaf.type, leaf.path.substr(1), name);
    values.push_back(argument.value);
    if (block)
      argument.attributes = {cat("texel.block = ", quoted(name)),
                             cat("texel.binding = [", block->set, ", ", block->binding, "]")};
    argument.attributes.push_back(cat("texel.offset = ", leaf.offset));
    if (leaf.strides.size() > 1 || leaf.arrayRank != 0)
      argument.attributes.push_back(cat("texel.strides = [", join(leaf.strides, ", "), "]"));
  }
  for (Id alias : block ? block->aliases : std::vector{variable})
    values_[alias] = values;
}

void Resources::declareSpecialisations() {
  for (const auto &[id, group] : specialisationsOf(module_)) {
    if (!types_.hasLeaves(module_[group[0]].type))
      continue;
    Type type = types_[module_[group[0]].type];
    std::string number =
        laneText(type, signExtend(static_cast<int64_t>(*bitsOf(module_[group[0]])), type.bits));
    specialisations_.push_back({static_cast<uint32_t>(draft_.arguments.size()), id});
    KernelArgument &argument = addArgument(type, specialisationName(module_, group[0], id));
    bool isFixed = types_.isFixed(id) || (type.bits != 32 && !type.isBoolean());
    argument.attributes = {isFixed ? "texel.fixed" : cat("texel.constant_id = ", id),
                           cat("texel.default = ", number, type.isBoolean() ? "" : " : " + type.text())};
    for (Id constant : group)
      if (!isFixed && types_[module_[constant].type] == type)
        values_[constant] = {argument.value};
  }
}

void Resources::finishBlock(const ParameterBlock &block, ImportedShader &shader) const {
  Id type = module_.pointee(block.variable);
  auto bytes = static_cast<uint32_t>((types_.bytesOf(type) + 3) / 4 * 4);
  std::optional<uint32_t> descriptor;
  if (block.slot) {
    descriptor = shader.descriptors.size();
    shader.descriptors.push_back(
        {block.name, BindingKind::UniformBuffer, (*block.slot)[0], (*block.slot)[1]});
    shader.descriptors.back().bytes = bytes;
  } else {
    shader.pushConstantBytes = bytes;
  }
  auto argument = static_cast<uint32_t>(block.firstArgument);
  for (const Leaf &leaf : types_.leavesOf(type))
    shader.parameters.push_back(
        {argument++, std::nullopt, descriptor, leaf.offset, leaf.type.shape, leaf.strides});
}

} // namespace texel::importer
