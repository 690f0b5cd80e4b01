#include "compiler/driver/Direct.h"

#include "compiler/emit/Binary.h"
#include "compiler/emit/Emit.h"
#include "compiler/import/Import.h"

namespace texel {
namespace {

using spv::Op;

/// Leaves one entry point, called `main`, and of the debug information only names and the source's own lines.
Binary runnableModule(const ImportedShader &shader, bool isGlsl) {
  Binary binary = Binary::of(shader.spirv);
  uint32_t entry = 0;
  uint32_t ownFile = 0;
  std::erase_if(binary.instructions, [&](Instruction &instruction) {
    std::vector<uint32_t> &operands = instruction.operands;
    switch (instruction.opcode) {
    case Op::OpEntryPoint: {
      if (operands[0] != spv::ExecutionModelGLCompute || instruction.textAt(2) != shader.entryPoint)
        return true;
      entry = operands[1];
      Words interface(operands.begin() + 3 + static_cast<ptrdiff_t>(shader.entryPoint.size() / 4),
                      operands.end());
      operands.resize(2);
      instruction.addText("main");
      operands.insert(operands.end(), interface.begin(), interface.end());
      return false;
    }
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
      return operands[0] != entry;
    case Op::OpString:
      ownFile = isGlsl && instruction.textAt(1) == "0" ? operands[0] : ownFile;
      return false;
    case Op::OpLine:
      operands = {operands[0], operands[0] == ownFile ? operands[1] : 0, 0};
      return false;
    default:
      return instruction.opcode == Op::OpSource || instruction.opcode == Op::OpSourceContinued ||
             instruction.opcode == Op::OpModuleProcessed;
    }
  });
  return binary;
}

Requirements requirementsOf(const Binary &binary, const SourceLocation &location) {
  Requirements requirements = {.spirv = {1, (binary.header[1] >> 8U) & 255U}};
  for (const Instruction &instruction : binary.instructions)
    if (instruction.opcode == Op::OpCapability)
      requirements.capabilities.push_back({static_cast<Capability>(instruction.operands[0]), location});
    else if (instruction.opcode == Op::OpExtension)
      requirements.extensions.push_back(instruction.textAt(0));
  auto declares = [&](Capability capability) {
    return std::ranges::count(requirements.capabilities, capability, &CapabilityUse::capability) != 0;
  };
  using enum Capability;
  requirements.subgroupExtendedTypes =
      declares(GroupNonUniform) && std::ranges::any_of(std::array{Int8, Int16, Int64, Float16}, declares);
  return requirements;
}

Binding bindingFor(const ShaderDescriptor &descriptor, const Signature &signature) {
  Binding binding = {.name = descriptor.name,
                     .role = descriptor.argument                       ? BindingRole::Argument
                             : descriptor.kind == BindingKind::Sampler ? BindingRole::Sampler
                                                                       : BindingRole::Parameters,
                     .argument = descriptor.argument.value_or(0),
                     .kind = descriptor.kind,
                     .read = true,
                     .view = descriptor.view,
                     .multisampled = descriptor.multisampled,
                     .sampler = descriptor.sampler,
                     .slot = DescriptorSlot{descriptor.set, descriptor.binding},
                     .bytes = descriptor.bytes,
                     .element = descriptor.element};
  if (!descriptor.argument)
    return binding;
  const Argument &argument = signature.arguments[*descriptor.argument];
  if (descriptor.format && descriptor.format != argument.format)
    throw Error(argument.location, cat("the untouched shader takes '", argument.name, "' as ",
                                       *descriptor.format, "; drop --format, or change the shader"));
  binding.read = argument.read;
  binding.written = argument.written;
  binding.format = argument.format;
  return binding;
}

Field fieldFor(const ShaderParameter &parameter, const ImportedShader &shader, const Signature &signature) {
  const Argument &argument = signature.arguments[parameter.argument];
  uint32_t size = argument.element.bits == 1 ? 4 : argument.element.laneBytes();
  for (size_t dimension = 0; dimension < parameter.shape.size(); ++dimension)
    size += (parameter.shape[dimension] - 1) * parameter.strides[dimension];
  return {.name = argument.name,
          .argument = parameter.argument,
          .offset = parameter.offset,
          .size = size,
          .block = parameter.descriptor ? shader.descriptors[*parameter.descriptor].name : "",
          .constant = parameter.constantId,
          .shape = parameter.shape,
          .strides = parameter.strides};
}

/// The flags that only Texel's own lowering heeds.
std::vector<std::string> unheededFlags(const Choices &choices) {
  Choices heeded = {.kernel = choices.kernel,
                    .target = choices.target,
                    .lowering = choices.lowering,
                    .formats = choices.formats,
                    .fuse = choices.fuse,
                    .gpu = choices.gpu,
                    .layout = choices.layout,
                    .includeFolders = choices.includeFolders,
                    .defines = choices.defines,
                    .samplers = choices.samplers,
                    .encodings = choices.encodings};
  std::vector<std::string> flags = toFlags(choices);
  std::vector<std::string> known = toFlags(heeded);
  std::erase_if(flags, [&](const std::string &flag) {
    return !flag.starts_with("--") || std::ranges::count(known, flag) != 0;
  });
  return flags;
}

} // namespace

Kernel directKernel(const CompileRequest &request, const Signature &signature,
                    std::vector<Diagnostic> &warnings) {
  if (!isShader(request.source))
    throw Error(signature.location,
                "--lowering direct runs GLSL or SPIR-V untouched, and this is MLIR; drop the flag");
  if (request.instruments.probe)
    throw Error(signature.location, "an untouched shader has no probes; drop --lowering direct");
  for (const std::string &flag : unheededFlags(request.choices))
    warnings.push_back({Severity::Warning, signature.location,
                        flag + " is ignored: --lowering direct runs the shader untouched"});
  ImportedShader imported = importShader(request.source, request.choices);
  Binary binary = runnableModule(imported, languageOf(request.source) == SourceLanguage::Glsl);
  Words words = binary.words();
  if (std::string error = validationError(words, request.target.vulkan); !error.empty())
    throw Error(signature.location,
                cat("the target '", request.target.name, "' cannot take this shader untouched: ", error));

  Kernel kernel = {.signature = signature};
  kernel.workgroupFixed = kernel.coarsenIllegal = "the shader runs untouched";
  Shader &shader = kernel.shader = {.pushConstantBytes = imported.pushConstantBytes,
                                    .workgroup = imported.workgroup,
                                    .requirements = requirementsOf(binary, signature.location),
                                    .untouched = true,
                                    .measuresBuffers = true};
  shader.requirements.sharedBytes = std::min<uint64_t>(imported.sharedBytes, UINT32_MAX);
  for (const ShaderDescriptor &descriptor : imported.descriptors) {
    const Binding &binding = shader.bindings.emplace_back(bindingFor(descriptor, signature));
    if (descriptor.argument && signature.arguments[binding.argument].kind == ArgumentKind::Image)
      kernel.images.push_back({binding.argument,
                               binding.kind == BindingKind::StorageImage         ? ImageMode::Read
                               : binding.kind >= BindingKind::UniformTexelBuffer ? ImageMode::Buffer
                                                                                 : ImageMode::Fetch,
                               "the shader has it so"});
  }
  for (const ShaderParameter &parameter : imported.parameters)
    shader.fields.push_back(fieldFor(parameter, imported, signature));

  StrippedModule stripped = stripLines(words);
  Listing dialect = {.error = "an untouched shader never passes through MLIR"};
  ValueLabels labels = {.labels = {{}}};
  for (Language language : request.listings)
    kernel.listings[language] =
        writeListing({shader, words, stripped, dialect, labels, CodeLayout::Exact}, language);
  // Such instructions need the strings, which go with the lines.
  bool isAnnotated = std::ranges::any_of(binary.instructions, [](const Instruction &instruction) {
    return instruction.opcode == Op::OpExtInstImport && instruction.textAt(1) != "GLSL.std.450";
  });
  shader.spirv = isAnnotated ? words : stripped.words;
  return kernel;
}

} // namespace texel
