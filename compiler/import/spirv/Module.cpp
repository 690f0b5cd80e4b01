#include "compiler/import/spirv/Module.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <cstring>

namespace texel::importer {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr spv_target_env kEnvironment = SPV_ENV_UNIVERSAL_1_6;

Refusal damaged(std::string_view cause) {
  return Refusal(
      cat("this SPIR-V is damaged, or newer than Texel knows: ", cause.substr(0, cause.find('\n'))));
}

/// Debug information changes nothing, and newer compilers name languages and use instructions for it that
/// SPIRV-Tools may not know.
void forgetNewDebugInfo(std::vector<uint32_t> &words) {
  constexpr uint32_t kExtInstWithForwardRefs = 4433;
  for (size_t at = kHeaderWords, count = 0; at + 2 < words.size(); at += count) {
    count = words[at] >> 16U;
    uint32_t opcode = words[at] & 0xFFFFU;
    if (count == 0 || count > words.size() - at)
      return;
    if (opcode == spv::OpSource && count > 1 && words[at + 1] > spv::SourceLanguageHLSL)
      words[at + 1] = spv::SourceLanguageUnknown;
    if (opcode == kExtInstWithForwardRefs)
      std::fill(words.begin() + at + std::min<size_t>(count, 5), words.begin() + at + count,
                count > 3 ? words[at + 3] : 0);
    if (opcode == kExtInstWithForwardRefs)
      words[at] = (count << 16U) | spv::OpExtInst;
  }
}

bool isTerminator(spv::Op opcode) {
  return (opcode >= spv::OpBranch && opcode <= spv::OpUnreachable) || opcode == spv::OpTerminateInvocation;
}

Instruction convert(const spv_parsed_instruction_t &parsed, size_t position) {
  size_t first = 1 + (parsed.type_id != 0 ? 1 : 0) + (parsed.result_id != 0 ? 1 : 0);
  Instruction instruction = {static_cast<spv::Op>(parsed.opcode), parsed.type_id, parsed.result_id};
  instruction.operands.assign(parsed.words + first, parsed.words + parsed.num_words);
  instruction.position = position + first;
  for (const spv_parsed_operand_t &operand : std::span(parsed.operands, parsed.num_operands))
    if (operand.type == SPV_OPERAND_TYPE_ID)
      instruction.uses.push_back(parsed.words[operand.offset]);
  return instruction;
}

std::deque<Instruction> parse(const std::vector<uint32_t> &words) {
  struct Progress {
    std::deque<Instruction> instructions;
    size_t position = kHeaderWords;
  } progress;
  auto append = [](void *data, const spv_parsed_instruction_t *parsed) {
    auto &state = *static_cast<Progress *>(data);
    state.instructions.push_back(convert(*parsed, state.position));
    state.position += parsed->num_words;
    return SPV_SUCCESS;
  };
  spvtools::Context context(kEnvironment);
  std::string cause;
  context.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                                 const char *message) { cause = message; });
  if (spvBinaryParse(context.CContext(), &progress, words.data(), words.size(), nullptr, append, nullptr) !=
      SPV_SUCCESS)
    throw damaged(cause);
  return std::move(progress.instructions);
}

} // namespace

std::vector<uint32_t> validWordsOf(std::string_view bytes) {
  if (bytes.size() % 4 != 0 || bytes.size() < 4 * kHeaderWords)
    throw damaged(cat("its ", bytes.size(), " bytes are no whole module"));
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] == __builtin_bswap32(spv::MagicNumber))
    for (uint32_t &word : words)
      word = __builtin_bswap32(word);
  forgetNewDebugInfo(words);

  spvtools::SpirvTools tools(kEnvironment);
  std::string cause;
  tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                               const char *message) { cause = message; });
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  options.SetSkipBlockLayout(true);
  options.SetBeforeHlslLegalization(true);
  if (!tools.Validate(words.data(), words.size(), options))
    throw damaged(cause);
  return words;
}

uint32_t Instruction::operator[](size_t operand) const {
  if (operand >= operands.size())
    throw damaged(name() + " lacks an operand");
  return operands[operand];
}

std::span<const uint32_t> Instruction::from(size_t operand) const {
  return std::span(operands).subspan(std::min(operand, operands.size()));
}

std::string Instruction::textAt(size_t operand) const {
  std::span<const uint32_t> words = from(operand);
  std::string_view bytes(reinterpret_cast<const char *>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

std::string Instruction::name() const { return cat("Op", spvOpcodeString(opcode)); }

Place placeOf(const Function &function) {
  Place head = function.head->place;
  return head.line != 0 ? head : function.blocks.at(function.firstBlock).end().place;
}

std::optional<uint64_t> bitsOf(const Instruction &constant) {
  switch (constant.opcode) {
  case spv::OpConstantTrue:
  case spv::OpSpecConstantTrue:
    return 1;
  case spv::OpConstantFalse:
  case spv::OpSpecConstantFalse:
  case spv::OpConstantNull:
    return 0;
  case spv::OpConstant:
  case spv::OpSpecConstant:
    return constant[0] | (constant.operands.size() > 1 ? uint64_t{constant[1]} << 32U : 0);
  default:
    return std::nullopt;
  }
}

Module::Module(std::vector<uint32_t> words) : words_(std::move(words)), instructions_(parse(words_)) {
  for (Instruction &instruction : instructions_)
    index(instruction);
  if (openFunction_)
    throw damaged("its last function has no end");
}

void Module::index(Instruction &instruction) {
  instruction.place = place_;
  if (instruction.result != 0)
    definitions_[instruction.result] = &instruction;
  switch (instruction.opcode) {
  case spv::OpLine:
    place_ = {instruction[0], instruction[1], instruction[2]};
    break;
  case spv::OpNoLine:
    break;
  case spv::OpName:
    names_[{instruction[0], kWhole}] = instruction.textAt(1);
    break;
  case spv::OpMemberName:
    names_[{instruction[0], instruction[1]}] = instruction.textAt(2);
    break;
  case spv::OpDecorate:
    decorations_[{instruction[0], kWhole, instruction[1]}] = &instruction;
    break;
  case spv::OpMemberDecorate:
    decorations_[{instruction[0], instruction[1], instruction[2]}] = &instruction;
    break;
  case spv::OpDecorationGroup:
    throw Refusal("decoration groups cannot be imported; spirv-opt --flatten-decorations removes them");
  case spv::OpFunction:
    openFunction_ = &(functions_[instruction.result] = {&instruction});
    break;
  default:
    if (openFunction_)
      addToFunction(instruction);
    else if (instruction.result != 0)
      globals_.push_back(&instruction);
  }
}

void Module::addToFunction(Instruction &instruction) {
  spv::Op opcode = instruction.opcode;
  bool standsBetweenBlocks =
      opcode == spv::OpFunctionEnd || opcode == spv::OpFunctionParameter || opcode == spv::OpLabel;
  if (standsBetweenBlocks == (openBlock_ != nullptr))
    throw damaged(instruction.name() + " is out of place");
  if (opcode == spv::OpFunctionEnd) {
    openFunction_ = nullptr;
    place_ = {};
  } else if (opcode == spv::OpFunctionParameter) {
    openFunction_->parameters.push_back(instruction.result);
  } else if (opcode == spv::OpLabel) {
    if (openFunction_->blocks.empty())
      openFunction_->firstBlock = instruction.result;
    openBlock_ = &(openFunction_->blocks[instruction.result] = {instruction.result});
  } else if (opcode == spv::OpSelectionMerge || opcode == spv::OpLoopMerge) {
    openBlock_->merge = &instruction;
  } else {
    openBlock_->code.push_back(&instruction);
    if (isTerminator(opcode))
      openBlock_ = nullptr;
    // Ray tracing and mesh shaders have terminators of their own.
    else if (opcode == spv::OpIgnoreIntersectionKHR || opcode == spv::OpTerminateRayKHR ||
             opcode == spv::OpEmitMeshTasksEXT)
      throw Refusal(instruction.name() + " belongs to another stage; only compute shaders can be imported",
                    instruction.place);
  }
}

const Instruction &Module::operator[](Id id) const {
  auto found = definitions_.find(id);
  if (found == definitions_.end())
    throw damaged(cat("nothing defines %", id));
  return *found->second;
}

const Function &Module::function(Id id) const {
  auto found = functions_.find(id);
  if (found == functions_.end() || found->second.blocks.empty())
    throw Refusal(cat("the function '", nameOf(id), "' has no body; link the module first"));
  return found->second;
}

Pointer Module::pointerOf(Id id) const {
  constexpr int kMaxChain = 256;
  std::vector<Id> indices;
  for (int link = 0; link < kMaxChain; ++link) {
    const Instruction &step = (*this)[id];
    if (step.opcode == spv::OpVariable || step.opcode == spv::OpFunctionParameter)
      return {id, std::move(indices)};
    if (step.opcode == spv::OpAccessChain || step.opcode == spv::OpInBoundsAccessChain)
      indices.insert(indices.begin(), step.from(1).begin(), step.from(1).end());
    else if (step.opcode != spv::OpCopyObject && step.opcode != spv::OpImageTexelPointer)
      break;
    id = step[0];
  }
  throw Refusal(cat("variable pointers cannot be imported, and ", (*this)[id].name(), " makes one"),
                (*this)[id].place);
}

std::string Module::nameOf(Id id, uint32_t member) const {
  auto found = names_.find({id, member});
  // glslang adds the parameters' types to a function's name.
  return found == names_.end() ? "" : identifierFrom(found->second.substr(0, found->second.find('(')));
}

std::optional<uint32_t> Module::decoration(Id id, spv::Decoration which, uint32_t member) const {
  auto found = decorations_.find({id, member, which});
  if (found == decorations_.end())
    return std::nullopt;
  std::span<const uint32_t> values = found->second->from(member == kWhole ? 2 : 3);
  return values.empty() ? 0 : values[0];
}

void Module::redecorate(Id id, spv::Decoration which, uint32_t value) {
  if (auto found = decorations_.find({id, kWhole, which}); found != decorations_.end())
    words_[found->second->position + 2] = found->second->operands.at(2) = value;
}

void Module::setDefault(Id specialisation, uint64_t bits) {
  Instruction &constant = *definitions_.at(specialisation);
  if (constant.opcode != spv::OpSpecConstant) {
    constant.opcode = bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
    words_[constant.position - 3] = (3U << 16U) | constant.opcode;
  }
  for (size_t i = 0; i < std::min<size_t>(constant.operands.size(), 2); ++i)
    words_[constant.position + i] = constant.operands[i] = static_cast<uint32_t>(bits >> (32 * i));
}

} // namespace texel::importer
