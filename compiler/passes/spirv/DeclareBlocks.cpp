// The push constants, the blocks of parameters, and specialisation constants.
#include "compiler/emit/MarkedCalls.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/interface/Members.h"
#include "compiler/passes/interface/Passes.h"
#include "compiler/passes/spirv/Resources.h"

namespace texel {
namespace {

std::string asTypeName(std::string name) {
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return name;
}

Type structOf(const std::string &name, const std::vector<Member> &members, bool isBlock);

Type typeOf(const Member &member) {
  Type type = member.element ? member.element : structOf(member.name + "_item", member.members, false);
  for (ArrayLevel level : llvm::reverse(member.levels))
    type = spirv::ArrayType::get(type, level.count, level.stride);
  return type;
}

Type structOf(const std::string &name, const std::vector<Member> &members, bool isBlock) {
  SmallVector<Type> types = llvm::map_to_vector(members, typeOf);
  SmallVector<uint32_t> offsets =
      llvm::map_to_vector(members, [](const Member &member) { return member.offset; });
  std::string names = cat(marked::kNameSeparator, asTypeName(name));
  for (const Member &member : members)
    names += cat(marked::kNameSeparator, asTypeName(member.name));
  MLIRContext *context = types[0].getContext();
  SmallVector<spirv::StructType::StructDecorationInfo, 1> decorations;
  if (isBlock)
    decorations.emplace_back(spirv::Decoration::Block, UnitAttr::get(context));
  // An earlier kernel may have given the names another body.
  for (unsigned copy = 0;; ++copy)
    if (auto type = spirv::StructType::getIdentified(context, cat(marked::kStruct, copy, names));
        succeeded(type.trySetBody(types, offsets, {}, decorations)))
      return type;
}

Attribute constantOf(Type type, const std::optional<Array> &value) {
  APInt bits(type.getIntOrFloatBitWidth(), value ? laneBits(*value, 0) : 0);
  if (type.isInteger())
    return IntegerAttr::get(type, bits);
  return FloatAttr::get(type, APFloat(APFloat::IEEEsingle(), bits));
}

} // namespace

void Resources::addPaths(const std::vector<Member> &members, Memory outer) {
  outer.path.emplace_back();
  for (auto [position, member] : llvm::enumerate(members)) {
    Memory inner = outer;
    inner.path.back() = position;
    inner.path.append(member.levels.size(), std::nullopt);
    if (member.memref)
      memories_[member.memref] = inner;
    else
      addPaths(member.members, inner);
  }
}

void Resources::declareBlock(const std::string &name, std::vector<Member> members) {
  auto first = cast<BlockArgument>(members.front().memref);
  Space space = spaceOf(cast<MemRefType>(first.getType()));
  bool spilled = space == Space::Uniform && hasAttribute(first, attr::kField);
  members = *nestMembers(std::move(members));
  Type type = structOf(name + "_block", members, true);
  SpirvWriter::Variable variable;
  if (space == Space::PushConstant) {
    variable = writer_.declare(name, type, spirv::StorageClass::PushConstant);
  } else {
    Binding binding{.name = name,
                    .role = spilled ? BindingRole::SpilledFields : BindingRole::Parameters,
                    .kind =
                        space == Space::Uniform ? BindingKind::UniformBuffer : BindingKind::StorageBuffer};
    for (const Field &field : shader_.fields)
      if (field.block == name && !spilled)
        binding.bytes = std::max<uint32_t>(binding.bytes, llvm::alignTo(field.offset + field.size, 16));
    variable = bind(binding, type, spilled ? nullptr : first);
  }
  addPaths(members, {variable});
}

void Resources::declareConstant(BlockArgument memref, const Field &field) {
  const std::vector<Argument> &arguments = writer_.lowering().kernel.signature.arguments;
  Type type = cast<MemRefType>(memref.getType()).getElementType();
  memories_[memref].variable = writer_.declareConstant(
      field.name, *field.constant,
      constantOf(type,
                 field.argument < arguments.size() ? arguments[field.argument].defaultValue : std::nullopt));
  memories_[memref].isConstant = true;
}

void Resources::declareBlocks(func::FuncOp kernel) {
  std::vector<Member> pushed;
  std::vector<Member> spilled;
  llvm::MapVector<StringRef, std::vector<Member>> blocks;
  for (BlockArgument argument : kernel.getArguments()) {
    auto plain = kernel.getArgAttrOfType<FieldAttr>(argument.getArgNumber(), attr::kField);
    auto placed = kernel.getArgAttrOfType<FieldAttr>(argument.getArgNumber(), attr::kMember);
    if (!plain && !placed)
      continue;
    const Field &field = (plain ? plain : placed).getValue();
    auto type = cast<MemRefType>(argument.getType());
    writer_.setLoc(argument.getLoc());
    if (field.constant) {
      declareConstant(argument, field);
      continue;
    }
    requireStorage(type.getElementType(), spaceOf(type));
    std::vector<Member> &members = field.spilled         ? spilled
                                   : field.block.empty() ? pushed
                                                         : blocks[field.block];
    members.push_back(Member::of(field, type.getElementType(), argument));
    if (!plain)
      continue;
    shader_.fields.push_back(field);
    (field.spilled ? shader_.spilledBytes : shader_.pushConstantBytes) =
        llvm::alignTo(field.offset + field.size, 4);
  }
  writer_.setLoc(kernel.getLoc());
  if (!pushed.empty())
    declareBlock("push", std::move(pushed));
  if (!spilled.empty())
    declareBlock("spilled", std::move(spilled));
  for (auto &[name, members] : blocks)
    declareBlock(name.str(), std::move(members));
}

} // namespace texel
