// GLSL ES 3.1. SPIRV-Cross writes it as for Vulkan, since that way it takes any offsets and keeps subgroups
// plain; what OpenGL lacks is taken out of the module first.
#include "compiler/emit/Writers.h"
#include "compiler/emit/cross/FlatSlots.h"
#include "compiler/emit/languages/Glsl.h"

#include <regex>

namespace texel {
namespace {

using namespace spv;

constexpr std::string_view kMoreWords =
    " padding[0-9]* CONSTANT_[0-9]* samplerExternalOES yuv yuvCscStandardEXT";

/// After the model, the function, and the two words of `main`.
constexpr ptrdiff_t kInterfaceAt = 4;

class EsslCompiler : public GlslCompiler {
public:
  explicit EsslCompiler(const Translation &module) : GlslCompiler(module) {
    options.es = true;
    options.version = 310;
  }

private:
  void emit_header() override {
    backend.support_precise_qualifier = true;
    GlslCompiler::emit_header();
  }

  /// It has no offsets, so words fill the gaps.
  void emit_struct_member(const Type &type, uint32_t member, uint32_t index, const std::string &qualifier,
                          uint32_t base) override {
    if (has_decoration(type.self, DecorationBlock)) {
      size_t end = index == 0 ? 0
                              : type_struct_member_offset(type, index - 1) +
                                    get_declared_struct_member_size(type, index - 1);
      uint32_t offset = type_struct_member_offset(type, index);
      uint32_t alignment = type_to_packed_alignment(get<Type>(member), {}, spirv_cross::BufferPackingStd140);
      while ((end + alignment - 1) / alignment * alignment < offset) {
        bool isVector = end % 16 == 0 && end + 16 <= offset;
        statement(isVector ? "uvec4" : "uint", " padding", end, ";");
        end += isVector ? 16 : 4;
      }
    }
    GlslCompiler::emit_struct_member(type, member, index, qualifier, base);
  }

  /// A 1D image is a 2D one here. SPIRV-Cross widens its coordinate, but not the gradients and the offset.
  std::string to_function_args(const TextureFunctionArguments &arguments, bool *forward) override {
    if (arguments.base.imgtype->image.dim != Dim1D)
      return GlslCompiler::to_function_args(arguments, forward);
    TextureFunctionArguments leading = arguments;
    leading.grad_x = leading.grad_y = leading.offset = 0;
    std::string text = GlslCompiler::to_function_args(leading, forward);
    // It also samples at the row's edge, where a linear filter takes half from the border.
    std::string coordinate = cat("(", to_expression(arguments.coord), ", 0.");
    if (size_t at = text.find(coordinate); at != std::string::npos)
      text[at + coordinate.size()] = '5';
    for (auto [type, value] : {std::pair("vec2", arguments.grad_x), std::pair("vec2", arguments.grad_y),
                               std::pair("ivec2", arguments.offset)})
      if (value != 0) {
        *forward = *forward && should_forward(value);
        text += cat(", ", type, "(", to_expression(value), ", 0)");
      }
    return text;
  }

  std::string layout_for_member(const Type & /*type*/, uint32_t /*index*/) override { return ""; }
};

void refuseImages(const Shader &shader) {
  for (const Binding &binding : shader.bindings) {
    auto refuse = [&](const std::string &cause) {
      throw Error(cat(cause, "; put '", binding.name, "' in a buffer, with --mode"));
    };
    if (binding.kind == BindingKind::StorageBuffer || binding.kind == BindingKind::UniformBuffer)
      continue;
    if (binding.view == ViewType::D1Array)
      refuse("it has no arrays of 1D images");
    if (binding.kind != BindingKind::StorageImage)
      continue;
    const FormatInfo &format = infoOf(binding.format);
    if (binding.multisampled)
      refuse("it has no multisampled storage images");
    if (format.extended)
      refuse(cat("it has no storage images of ", binding.format));
    if (binding.read && binding.written && format.channels != 1)
      refuse(cat("it cannot both read and write a storage image of ", binding.format));
  }
}

void refuseWidths(const Editor &module) {
  if (module.hasType(OpTypeFloat, 64))
    throw Error("it has no f64; use f32");
  for (uint32_t width : {8, 16, 64})
    if (module.hasType(OpTypeInt, width) || module.hasType(OpTypeFloat, width))
      throw Error(cat("it has no types of ", width, " bits; choose a target without them, such as vulkan1.0",
                      width == 16 ? ", or pass --cap=-Int16" : ""));
}

/// Numbers the bindings in one run, and gives the push constants, as a uniform block, the next number.
void bindWithoutSets(Editor &module, const FlatSlots &slots) {
  std::map<Id, uint32_t> sets;
  std::erase_if(module.declarations(), [&](const Instruction &declared) {
    const auto &[opcode, operands] = declared;
    return opcode == OpDecorate && operands[1] == DecorationDescriptorSet &&
           sets.emplace(operands[0], operands[2]).second;
  });
  Id pushed = 0;
  for (auto &[opcode, operands] : module.declarations()) {
    if (opcode == OpDecorate && operands[1] == DecorationBinding && slots.end() != 0)
      operands[2] = slots.numberOf({sets.at(operands[0]), operands[2]});
    if (opcode == OpTypePointer && operands[1] == StorageClassPushConstant)
      operands[1] = StorageClassUniform;
    if (opcode == OpVariable && operands[2] == StorageClassPushConstant) {
      operands[2] = StorageClassUniform;
      pushed = operands[1];
    }
  }
  if (pushed != 0)
    module.declarations().push_back({OpDecorate, {pushed, DecorationBinding, slots.end()}});
}

/// OpenGL binds a sampler to its texture's unit, so the shader sees the two as one.
Words withSamplersCombined(const Words &words, const Shader &shader) {
  if (std::ranges::count(shader.bindings, BindingKind::SampledImage, &Binding::kind) == 0)
    return words;
  Editor module(words);
  std::map<Id, Id> samplers;
  module.forEach([&](Instruction &use) {
    Words &operands = use.operands;
    if (use.opcode != OpSampledImage)
      return;
    Id sampler = module.variableOf(operands[3]);
    if (samplers.try_emplace(module.variableOf(operands[2]), sampler).first->second != sampler)
      throw Error(cat("it has one sampler for each texture, and '",
                      module.nameOf(module.variableOf(operands[2])),
                      "' needs several; do not bind its sampler apart"));
  });
  auto isTexture = [&](Id type) {
    const auto &[opcode, operands] = module.definitionOf(type);
    return opcode == OpTypeImage && operands[6] == 1;
  };
  auto isSampler = [&](Id type) { return module.definitionOf(type).opcode == OpTypeSampler; };
  std::map<Id, Id> combined;
  module.forEach([&](Instruction &use) {
    Words &operands = use.operands;
    if (use.opcode == OpSampledImage)
      return replaceResult(use, combined.at(operands[2]));
    if (use.opcode == OpLoad && isSampler(operands[0]))
      use = {OpNop};
    if (use.opcode != OpLoad || !isTexture(operands[0]))
      return;
    Id both = combined[operands[1]] =
        module.emit(OpLoad, module.type(OpTypeSampledImage, {operands[0]}), {operands[2]});
    use = {OpImage, {operands[0], operands[1], both}};
  });
  std::set<Id> dropped;
  for (const auto &[opcode, operands] : module.declarations())
    if (opcode == OpVariable && isSampler(module.definitionOf(operands[0]).operands[2]))
      dropped.insert(operands[1]);
  for (auto &[opcode, operands] : module.declarations()) {
    if (opcode == OpEntryPoint)
      operands.erase(std::remove_if(operands.begin() + kInterfaceAt, operands.end(),
                                    [&](Id id) { return dropped.contains(id); }),
                     operands.end());
    if ((opcode == OpName || opcode == OpDecorate) && dropped.contains(operands[0]))
      opcode = OpNop;
  }
  std::vector<Instruction> variables;
  std::erase_if(module.declarations(), [&](const Instruction &declared) {
    Id pointee = declared.opcode == OpVariable ? module.definitionOf(declared.operands[0]).operands[2] : 0;
    if (pointee != 0 && isTexture(pointee))
      variables.push_back(declared);
    return pointee != 0 && (isTexture(pointee) || isSampler(pointee));
  });
  for (Instruction &variable : variables) {
    Id both = module.type(OpTypeSampledImage, {module.definitionOf(variable.operands[0]).operands[2]});
    variable.operands[0] = module.type(OpTypePointer, {StorageClassUniformConstant, both});
    module.declarations().push_back(variable);
  }
  Binary whole = Binary::of(module.words());
  std::erase_if(whole.instructions,
                [](const Instruction &instruction) { return instruction.opcode == OpNop; });
  return whole.words();
}

/// A specialisation constant becomes a macro that may be defined first.
std::string withMacrosForConstants(const std::string &text) {
  if (text.find("constant_id") == std::string::npos)
    return text;
  static const std::regex kConstant(R"(layout\(constant_id = (\d+)\) (const \w+ \w+) = ([^;]*);)");
  return std::regex_replace(text, kConstant,
                            "#ifndef CONSTANT_$1\n#define CONSTANT_$1 $3\n#endif\n$2 = CONSTANT_$1;");
}

} // namespace

Listing writeEssl(const FinishedKernel &kernel) {
  Editor module(withSamplersCombined(kernel.words, kernel.shader));
  refuseWidths(module);
  refuseImages(kernel.shader);
  FlatSlots slots(kernel.shader);
  bindWithoutSets(module, slots);
  splitGatherOffsets(module);
  shiftFarGathers(module);
  prepareForGlsl(module);
  Translation translation(module, kernel, kGlslDialect);
  std::string text = withMacrosForConstants(EsslCompiler(translation).write());
  if (text.find("GL_EXT_scalar_block_layout") != std::string::npos)
    throw Error("its blocks of parameters are std140; give arrays strides of 16 bytes, with texel.strides");
  if (text.find("GL_EXT_spirv_intrinsics") != std::string::npos)
    throw Error(
        "it compares depths in arrays and cubes only at level 0; put the image in a buffer, with --mode");
  bool isExact = text.find("precise ") != std::string::npos || text.find("fma(") != std::string::npos;
  bool hasCubes = std::ranges::count(kernel.shader.bindings, ViewType::CubeArray, &Binding::view) != 0;
  text.insert(text.find('\n') + 1,
              cat(isExact ? "#extension GL_EXT_gpu_shader5 : require\n" : "",
                  hasCubes ? "#extension GL_EXT_texture_cube_map_array : require\n" : "", slots.comments()));
  return mapLines(translation.withNames(text, cat(kGlslWords, kMoreWords)));
}

} // namespace texel
