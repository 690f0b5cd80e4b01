#include "compiler/emit/Binary.h"
#include "compiler/emit/Emit.h"
#include "compiler/emit/MarkedCalls.h"

#include <algorithm>
#include <utility>

namespace texel {
namespace {

using spv::Op;

constexpr std::string_view kGlslSet = "GLSL.std.450";

class Finisher {
public:
  explicit Finisher(const Words &words) : binary_(Binary::of(words)) {}

  Words run(const Shader &shader, const ValueLabels &labels) {
    survey();
    addMissingLines(labels);
    std::vector<Instruction> names = finishStructs(shader);
    std::vector<Instruction> kept;
    bool inMarker = false;
    for (Instruction &instruction : binary_.instructions) {
      Op opcode = instruction.opcode;
      inMarker |= instruction.opcode == Op::OpFunction && markers_.contains(instruction.operands[1]);
      if (instruction.opcode == Op::OpFunctionCall && markers_.contains(instruction.operands[2]))
        kept.push_back(expand(instruction));
      else if (instruction.opcode == Op::OpString)
        // The file's name would land unquoted in `#line` directives; only the numbers matter.
        kept.push_back(Instruction{Op::OpString, {instruction.operands[0]}}.addText("kernel"));
      else if (!inMarker && !isScaffolding(instruction))
        kept.push_back(std::move(instruction));
      inMarker &= opcode != Op::OpFunctionEnd;
    }
    auto find = [&](auto test) { return std::ranges::find_if(kept, test, &Instruction::opcode); };
    // A marked decoration stands in the function, and belongs with the others.
    auto annotations = find([](Op op) { return op == Op::OpDecorate; });
    for (auto late = find([](Op op) { return op == Op::OpFunction; }); late != kept.end(); ++late)
      if (late->opcode == Op::OpDecorate && annotations < late)
        std::rotate(annotations, late, late + 1);
    if (importsGlsl_)
      kept.insert(find([](Op op) { return op == Op::OpMemoryModel; }),
                  Instruction{Op::OpExtInstImport, {glslSet_}}.addText(kGlslSet));
    kept.insert(find([](Op op) { return op == Op::OpName; }), names.begin(), names.end());
    binary_.instructions = std::move(kept);
    return binary_.words();
  }

private:
  void survey() {
    for (const Instruction &instruction : binary_.instructions) {
      const Words &operands = instruction.operands;
      if (instruction.opcode == Op::OpName)
        names_[operands[0]] = instruction.textAt(1);
      else if (instruction.opcode == Op::OpExtInstImport && instruction.textAt(1) == kGlslSet)
        glslSet_ = operands[0];
      else if (instruction.opcode == Op::OpTypeVoid)
        void_ = operands[0];
      else if (instruction.opcode == Op::OpTypePointer)
        pointees_[operands[0]] = operands[2];
      else if (instruction.opcode == Op::OpFunction) {
        const std::string &name = names_[operands[1]];
        if (name.starts_with(marked::kCore) || name.starts_with(marked::kGlsl))
          markers_.insert(operands[1]);
        else
          functionTypes_.insert(operands[3]);
      }
    }
  }

  void addMissingLines(const ValueLabels &labels) {
    std::vector<Instruction> &all = binary_.instructions;
    auto file = std::ranges::find(all, Op::OpString, &Instruction::opcode);
    if (file == all.end() ||
        std::ranges::count(all, Op::OpFunctionCall, &Instruction::opcode) != std::ssize(labels.calls) ||
        std::ranges::count(all, Op::OpPhi, &Instruction::opcode) != std::ssize(labels.phis))
      return;
    uint32_t fileId = file->operands[0];
    auto call = labels.calls.begin();
    auto phi = labels.phis.begin();
    for (Instruction &instruction : std::exchange(all, {})) {
      if (instruction.opcode == Op::OpFunctionCall || instruction.opcode == Op::OpPhi) {
        auto [number, column] = instruction.opcode == Op::OpPhi ? *phi++ : *call++;
        all.push_back({Op::OpLine, {fileId, number, column}});
      }
      all.push_back(std::move(instruction));
    }
  }

  /// What is there only for the markers' sake, or for the serialiser's.
  bool isScaffolding(const Instruction &instruction) const {
    if (instruction.opcode == Op::OpName && blocks_.contains(instruction.operands[0]))
      return true;
    if (instruction.opcode == Op::OpName || instruction.opcode == Op::OpDecorate)
      return markers_.contains(instruction.operands[0]);
    if (instruction.opcode == Op::OpTypeFunction)
      return !functionTypes_.contains(instruction.operands[0]);
    if (instruction.opcode == Op::OpCapability)
      return instruction.operands[0] == spv::CapabilityLinkage;
    return instruction.opcode == Op::OpExtension && instruction.textAt(0) == "SPV_KHR_non_semantic_info";
  }

  Instruction expand(const Instruction &call) {
    std::string_view name = names_[call.operands[2]];
    std::string_view spelling = name.substr(0, name.find(marked::kOverload));
    std::span<const uint32_t> arguments = std::span(call.operands).subspan(3);
    auto malformed = [&] { return Error(cat("the marked call '", name, "' does not spell an instruction")); };
    auto number = [&](std::string_view text) {
      return parseNumber<uint32_t>(text) ? *parseNumber<uint32_t>(text) : throw malformed();
    };

    Instruction result;
    if (call.operands[0] != void_)
      result.operands = {call.operands[0], call.operands[1]};
    if (spelling.starts_with(marked::kGlsl)) {
      if (glslSet_ == 0) {
        glslSet_ = binary_.newId();
        importsGlsl_ = true;
      }
      result.opcode = Op::OpExtInst;
      result.operands.insert(result.operands.end(),
                             {glslSet_, number(spelling.substr(marked::kGlsl.size()))});
      result.operands.insert(result.operands.end(), arguments.begin(), arguments.end());
      return result;
    }
    std::vector<std::string_view> parts = split(spelling.substr(marked::kCore.size()), '.');
    result.opcode = static_cast<Op>(number(parts[0]));
    for (std::string_view part : std::span(parts).subspan(1)) {
      if (part == marked::kId && arguments.empty())
        throw malformed();
      result.operands.push_back(part == marked::kId ? arguments.front() : number(part));
      arguments = arguments.subspan(part == marked::kId ? 1 : 0);
    }
    return result;
  }

  /// Gives the names of structs and their members, and makes samplers of their stand-ins.
  std::vector<Instruction> finishStructs(const Shader &shader) {
    std::vector<Instruction> names;
    for (Instruction &instruction : binary_.instructions) {
      const Words &operands = instruction.operands;
      if (instruction.opcode == Op::OpTypeStruct && names_[operands[0]] == marked::kSampler) {
        blocks_.insert(operands[0]);
        instruction = {Op::OpTypeSampler, {operands[0]}};
      } else if (instruction.opcode == Op::OpTypeStruct && names_[operands[0]].starts_with(marked::kStruct)) {
        blocks_.insert(operands[0]);
        std::vector<std::string_view> parts = split(names_[operands[0]], marked::kNameSeparator);
        for (uint32_t i = 1; i < parts.size(); ++i)
          names.push_back((i == 1 ? Instruction{Op::OpName, {operands[0]}}
                                  : Instruction{Op::OpMemberName, {operands[0], i - 2}})
                              .addText(parts[i]));
      }
      if (instruction.opcode != Op::OpVariable || shader.bindings.empty())
        continue;
      auto storage = static_cast<spv::StorageClass>(operands[2]);
      uint32_t block = pointees_[operands[0]];
      if ((storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform) &&
          blocks_.insert(block).second) {
        names.push_back(Instruction{Op::OpName, {block}}.addText(names_[operands[1]] + "_block"));
        names.push_back(Instruction{Op::OpMemberName, {block, 0}}.addText("data"));
      }
    }
    return names;
  }

  Binary binary_;
  std::map<uint32_t, std::string> names_;
  std::map<uint32_t, uint32_t> pointees_;
  std::set<uint32_t> markers_;
  std::set<uint32_t> blocks_;
  std::set<uint32_t> functionTypes_;
  uint32_t void_ = 0;
  uint32_t glslSet_ = 0;
  bool importsGlsl_ = false;
};

} // namespace

Words finishModule(const Words &serialized, const Shader &shader, const ValueLabels &labels) {
  return Finisher(serialized).run(shader, labels);
}

} // namespace texel
