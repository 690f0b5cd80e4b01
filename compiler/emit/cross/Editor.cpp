#include "compiler/emit/cross/Editor.h"

#include <algorithm>
#include <utility>

namespace texel {

using namespace spv;

std::optional<ImageOperands> ImageOperands::of(const Instruction &instruction) {
  static const std::map<Op, size_t> kMaskPlaces = {{OpImageWrite, 3},
                                                   {OpImageRead, 4},
                                                   {OpImageFetch, 4},
                                                   {OpImageSampleExplicitLod, 4},
                                                   {OpImageGather, 5},
                                                   {OpImageDrefGather, 5},
                                                   {OpImageSampleDrefExplicitLod, 5}};
  auto place = kMaskPlaces.find(instruction.opcode);
  if (place == kMaskPlaces.end())
    return std::nullopt;
  ImageOperands parsed;
  parsed.maskAt_ = place->second;
  const Words &operands = instruction.operands;
  size_t next = parsed.maskAt_ + 1;
  for (uint32_t bit = 0; bit < 32 && parsed.maskAt_ < operands.size(); ++bit) {
    if ((operands[parsed.maskAt_] >> bit & 1U) == 0)
      continue;
    Words &ids = parsed.ids_[bit];
    bool isFlag = bit >= ImageOperandsNonPrivateTexelShift && bit != ImageOperandsOffsetsShift;
    for (size_t count = bit == ImageOperandsGradShift ? 2 : isFlag ? 0 : 1; count > 0; --count)
      ids.push_back(operands.at(next++));
  }
  return parsed;
}

Id ImageOperands::get(ImageOperandsShift operand, size_t which) const {
  return has(operand) ? ids_.at(operand).at(which) : 0;
}

Id ImageOperands::offset() const {
  return get(has(ImageOperandsOffsetShift) ? ImageOperandsOffsetShift : ImageOperandsConstOffsetShift);
}

void ImageOperands::writeTo(Instruction &instruction) const {
  Words &operands = instruction.operands;
  operands.resize(maskAt_);
  if (!ids_.empty())
    operands.push_back(0);
  for (const auto &[bit, ids] : ids_) {
    operands[maskAt_] |= 1U << bit;
    operands.insert(operands.end(), ids.begin(), ids.end());
  }
}

Editor::Editor(const Words &module) : module_(Binary::of(module)), originalIds_(module_.header[3]) {
  std::vector<Instruction> &all = module_.instructions;
  for (const Instruction &instruction : all)
    record(instruction);
  auto functions = std::ranges::find(all, OpFunction, &Instruction::opcode);
  // A function's line stands before it.
  while (functions != all.begin() && std::prev(functions)->opcode == OpLine)
    --functions;
  code_.assign(functions, all.end());
  all.erase(functions, all.end());
}

Words Editor::words() const {
  Binary whole = module_;
  whole.instructions.insert(whole.instructions.end(), helpers_.begin(), helpers_.end());
  whole.instructions.insert(whole.instructions.end(), code_.begin(), code_.end());
  return whole.words();
}

std::vector<const Instruction *> Editor::code() const {
  std::vector<const Instruction *> all;
  all.reserve(helpers_.size() + code_.size());
  for (const std::vector<Instruction> *part : {&helpers_, &code_})
    for (const Instruction &instruction : *part)
      all.push_back(&instruction);
  return all;
}

void Editor::replaceCode(std::vector<Instruction> code) {
  helpers_.clear();
  code_ = std::move(code);
}

void Editor::record(const Instruction &instruction) {
  if (instruction.opcode == OpName)
    names_[{instruction.operands[0], 0}] = instruction.textAt(1);
  else if (instruction.opcode == OpMemberName)
    names_[{instruction.operands[0], instruction.operands[1] + 1}] = instruction.textAt(2);
  bool hasResult = false;
  bool hasResultType = false;
  HasResultAndType(instruction.opcode, &hasResult, &hasResultType);
  if (hasResult)
    definitions_[instruction.operands[hasResultType ? 1 : 0]] = instruction;
}

void Editor::forEach(const std::function<void(Instruction &)> &visit) {
  for (Instruction &instruction : std::exchange(code_, {})) {
    visit(instruction);
    emit(std::move(instruction));
  }
}

std::string_view Editor::nameOf(Id id) const {
  auto found = names_.find({id, 0});
  return found == names_.end() ? std::string_view() : found->second;
}

std::string_view Editor::nameOfMember(Id type, uint32_t member) const {
  auto found = names_.find({type, member + 1});
  return found == names_.end() ? std::string_view() : found->second;
}

Id Editor::variableOf(Id value) const {
  constexpr Op kDerived[] = {OpLoad, OpImage, OpSampledImage, OpImageTexelPointer, OpAccessChain};
  const Instruction &definition = definitionOf(value);
  return std::ranges::count(kDerived, definition.opcode) != 0 ? variableOf(definition.operands[2]) : value;
}

const Instruction &Editor::imageTypeOf(Id value) const {
  const Instruction *type = &definitionOf(typeOf(value));
  while (type->opcode != OpTypeImage)
    type = &definitionOf(type->operands.back());
  return *type;
}

std::optional<std::vector<int32_t>> Editor::constantLanes(Id value) const {
  const auto &[opcode, operands] = definitionOf(value);
  if (opcode == OpConstantNull)
    return std::vector<int32_t>(lanesOf(operands[0]));
  if (opcode == OpConstant)
    return std::vector{static_cast<int32_t>(operands[2])};
  if (opcode != OpConstantComposite)
    return std::nullopt;
  std::vector<int32_t> lanes;
  for (Id lane : std::span(operands).subspan(2))
    lanes.push_back(constantLanes(lane).value().front());
  return lanes;
}

bool Editor::hasType(Op kind, uint32_t width) const {
  return std::ranges::any_of(module_.instructions, [&](const Instruction &instruction) {
    return instruction.opcode == kind && instruction.operands[1] == width;
  });
}

const Instruction &Editor::scalarOf(Id type) const {
  const Instruction &definition = definitionOf(type);
  return definition.opcode == OpTypeVector ? definitionOf(definition.operands[1]) : definition;
}

uint32_t Editor::lanesOf(Id type) const {
  return definitionOf(type).opcode == OpTypeVector ? definitionOf(type).operands[2] : 1;
}

uint32_t Editor::widthOf(Id type) const {
  const Instruction &scalar = scalarOf(type);
  return scalar.opcode == OpTypeInt || scalar.opcode == OpTypeFloat ? scalar.operands[1] : 0;
}

Id Editor::declare(Op opcode, Words operands) {
  auto resultPlace = [](Op kind) { return kind >= OpConstantTrue && kind <= OpConstantNull ? 1 : 0; };
  if (declared_.empty())
    for (auto [kind, words] : module_.instructions)
      if (kind == OpExtInstImport || (kind >= OpTypeVoid && kind <= OpConstantNull)) {
        Id result = words[resultPlace(kind)];
        words.erase(words.begin() + resultPlace(kind));
        declared_.try_emplace({kind, std::move(words)}, result);
      }
  Id &result = declared_[{opcode, operands}];
  if (result == 0) {
    result = newId();
    operands.insert(operands.begin() + resultPlace(opcode), result);
    record(module_.instructions.emplace_back(Instruction{opcode, std::move(operands)}));
  }
  return result;
}

Id Editor::retyped(Id constant, Id type) {
  auto [opcode, operands] = definitionOf(constant);
  operands.erase(operands.begin());
  operands[0] = type;
  if (opcode == OpConstantComposite)
    for (Id &lane : std::span(operands).subspan(1))
      lane = retyped(lane, scalarOf(type).operands[0]);
  return declare(opcode, std::move(operands));
}

Id Editor::type(Op kind, const Words &operands) { return declare(kind, operands); }

Id Editor::wordType(bool isSigned, uint32_t lanes) {
  Id word = type(OpTypeInt, {32, isSigned ? 1U : 0U});
  return lanes == 1 ? word : type(OpTypeVector, {word, lanes});
}

Id Editor::constant(Id type, uint32_t bits) {
  Id lane = declare(OpConstant, {scalarOf(type).operands[0], bits});
  Words operands = {type};
  operands.resize(1 + lanesOf(type), lane);
  return lanesOf(type) == 1 ? lane : declare(OpConstantComposite, operands);
}

void Editor::name(Id id, std::string_view text) {
  module_.instructions.push_back(Instruction{OpName, {id}}.addText(text));
}

void Editor::decorate(Id id, Decoration decoration) {
  module_.instructions.push_back({OpDecorate, {id, decoration}});
}

void Editor::emit(Instruction instruction) { record(output_->emplace_back(std::move(instruction))); }

Id Editor::emit(Op opcode, Id type, Words operands) {
  Id result = newId();
  operands.insert(operands.begin(), {type, result});
  emit({opcode, std::move(operands)});
  return result;
}

Id Editor::emitMaths(uint32_t number, Id type, Words operands) {
  Id set = declare(OpExtInstImport, Instruction().addText("GLSL.std.450").operands);
  operands.insert(operands.begin(), {set, number});
  return emit(OpExtInst, type, std::move(operands));
}

Id Editor::emitCall(const Helper &text, Id resultType, const Words &arguments,
                    const std::function<Id(Id, const Words &)> &body) {
  Words types = {resultType};
  for (Id argument : arguments)
    types.push_back(typeOf(argument));
  Id &helper = helperIds_[{text.name, types}];
  if (helper == 0) {
    std::vector<Instruction> function;
    std::vector<Instruction> *caller = std::exchange(output_, &function);
    helper = emit(OpFunction, resultType, {FunctionControlMaskNone, type(OpTypeFunction, types)});
    helperTexts_[helper] = text;
    Words parameters;
    for (Id argument : arguments)
      parameters.push_back(emit(OpFunctionParameter, typeOf(argument), {}));
    Id entry = newId();
    emit({OpLabel, {entry}});
    emit({OpReturnValue, {body(entry, parameters)}});
    emit({OpFunctionEnd, {}});
    output_ = caller;
    helpers_.insert(helpers_.end(), function.begin(), function.end());
  }
  Words operands = {helper};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return emit(OpFunctionCall, resultType, operands);
}

void replaceResult(Instruction &instruction, Id value) {
  instruction = {OpCopyObject, {instruction.operands[0], instruction.operands[1], value}};
}

} // namespace texel
