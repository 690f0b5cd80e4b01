#include "compiler/import/spirv/Survey.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace texel::importer {
namespace {

constexpr unsigned kMaxCallDepth = 64;
constexpr unsigned kMaxChain = 256;

/// Of a pointer, or of an image that was loaded through one.
Id variableBehind(const Module &module, Id value) {
  for (unsigned link = 0;
       link < kMaxChain && (module[value].opcode == spv::OpLoad || module[value].opcode == spv::OpCopyObject);
       ++link)
    value = module[value][0];
  return module.pointerOf(value).variable;
}

} // namespace

bool isAtomic(spv::Op opcode) {
  return (opcode >= spv::OpAtomicLoad && opcode <= spv::OpAtomicXor) || opcode == spv::OpAtomicFAddEXT ||
         opcode == spv::OpAtomicFMinEXT || opcode == spv::OpAtomicFMaxEXT;
}

bool coversResources(const Module &module, const Instruction &barrier) {
  constexpr uint64_t kResources =
      uint64_t{spv::MemorySemanticsUniformMemoryMask} | spv::MemorySemanticsImageMemoryMask;
  return (bitsOf(module[barrier.operands.back()]).value_or(kResources) & kResources) != 0;
}

bool isHandleType(const Module &module, Id type) {
  for (unsigned depth = 0; depth < kMaxChain; ++depth) {
    const Instruction &whole = module[type];
    if (whole.opcode != spv::OpTypePointer && whole.opcode != spv::OpTypeArray &&
        whole.opcode != spv::OpTypeRuntimeArray)
      return whole.opcode >= spv::OpTypeImage && whole.opcode <= spv::OpTypeSampledImage;
    type = whole[whole.opcode == spv::OpTypePointer ? 1 : 0];
  }
  return false;
}

Survey::Survey(const Module &module, const Types &types, Id entry) : module_(module), types_(types) {
  for (const Instruction *global : module.globals())
    if (global->opcode == spv::OpVariable && global->operands.size() > 1)
      constants_[global->result] = (*global)[1];
  visit(entry, 0);
}

std::vector<Id> Survey::writtenBy(const Instruction &instruction) const {
  spv::Op opcode = instruction.opcode;
  if (opcode == spv::OpImageWrite)
    return {variableBehind(module_, instruction[0])};
  if (opcode == spv::OpStore || opcode == spv::OpCopyMemory || isAtomic(opcode))
    return {module_.pointerOf(instruction[0]).variable};
  if (opcode == spv::OpExtInst && (instruction[1] == GLSLstd450Modf || instruction[1] == GLSLstd450Frexp) &&
      module_[instruction[0]].textAt(0) == "GLSL.std.450")
    return {module_.pointerOf(instruction[3]).variable};
  if (opcode != spv::OpFunctionCall)
    return {};
  std::vector<Id> variables;
  const std::vector<Id> &parameters = module_.function(instruction[0]).parameters;
  for (size_t i = 0; i < parameters.size(); ++i)
    if (writes(instruction[0], parameters[i]))
      variables.push_back(variableBehind(module_, instruction[i + 1]));
  for (Id variable : written_.at(instruction[0]))
    if (module_[variable].opcode == spv::OpVariable &&
        module_.storageOf(variable) != spv::StorageClassFunction)
      variables.push_back(variable);
  return variables;
}

Id Survey::constantIn(Id variable) const {
  auto found = constants_.find(variable);
  spv::StorageClass storage = module_.storageOf(variable);
  if (found == constants_.end() || found->second == 0 || module_[variable].opcode != spv::OpVariable ||
      (storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate))
    return 0;
  return module_[found->second].opcode == spv::OpConstantComposite ? found->second : 0;
}

void Survey::visit(const Instruction &instruction, std::set<Id> &written) {
  spv::Op opcode = instruction.opcode;
  if (instruction.type != 0 && opcode != spv::OpVariable)
    if (std::string reason = outOfScope(module_, instruction.type); !reason.empty())
      throw Refusal(reason);
  for (Id use : instruction.uses)
    if (module_[use].opcode == spv::OpVariable && used_.insert(use).second)
      if (std::string reason = outOfScope(module_, module_[use].type); !reason.empty())
        throw Refusal(reason);
  if (opcode == spv::OpVariable && instruction.operands.size() > 1)
    constants_[instruction.result] = instruction[1];
  if (opcode == spv::OpControlBarrier || opcode == spv::OpMemoryBarrier)
    ordersResources_ |= coversResources(module_, instruction);
  hasAtomics_ |= isAtomic(opcode);

  for (Id variable : writtenBy(instruction)) {
    written.insert(variable);
    Id whole = opcode == spv::OpStore && instruction[0] == variable ? instruction[1] : 0;
    if (auto [known, isNew] = constants_.try_emplace(variable, whole); known->second != whole)
      known->second = 0;
  }
  if ((opcode == spv::OpStore || isAtomic(opcode)) &&
      module_[instruction[0]].opcode != spv::OpImageTexelPointer)
    if (Pointer pointer = module_.pointerOf(instruction[0]); types_.partAt(pointer).isLane)
      laneWrites_.insert(pointer.variable);
}

void Survey::visit(Id function, unsigned depth) {
  if (open_.contains(function) || depth > kMaxCallDepth)
    throw Refusal("this call is recursive, or nested too deeply; write it as a loop");
  if (written_.contains(function))
    return;
  open_.insert(function);
  std::set<Id> written;
  // In the order of the text, so that a refusal names the first use.
  std::map<size_t, const BasicBlock *> blocks;
  for (const auto &[label, block] : module_.function(function).blocks)
    blocks[block.end().position] = &block;
  for (const auto &[position, block] : blocks)
    for (const Instruction *instruction : block->code) {
      try {
        if (instruction->opcode == spv::OpFunctionCall)
          visit((*instruction)[0], depth + 1);
        visit(*instruction, written);
      } catch (Refusal &refusal) {
        refusal.place = refusal.place.line != 0 ? refusal.place : instruction->place;
        throw;
      }
    }
  written_[function] = std::move(written);
  open_.erase(function);
  findEscapes(module_.function(function));
}

/// A pointer or a handle is looked up where it is used, and so are its indices.
void Survey::escape(Id value, unsigned depth) {
  const Instruction &definition = module_[value];
  if (!escaping_.insert(value).second || definition.type == 0 || depth > kMaxChain)
    return;
  if (module_.typeOf(value).opcode == spv::OpTypePointer || isHandleType(module_, definition.type))
    for (Id use : definition.uses)
      escape(use, depth + 1);
}

void Survey::findEscapes(const Function &function) {
  for (const auto &[label, block] : function.blocks) {
    std::set<Id> own;
    for (const Instruction *instruction : block.code) {
      for (Id use : instruction->uses)
        if (!own.contains(use) || instruction->opcode == spv::OpPhi)
          escape(use);
      own.insert(instruction->result);
    }
  }
}

} // namespace texel::importer
