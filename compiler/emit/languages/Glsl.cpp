// GLSL 4.50 for Vulkan. What only SPIR-V has a name for goes through GL_EXT_spirv_intrinsics.
#include "compiler/emit/languages/Glsl.h"

#include "compiler/emit/Writers.h"

namespace texel {
namespace {

using namespace spv;

/// The image functions take a sample's number only as an `int`.
void castSamples(Editor &module) {
  module.forEach([&](Instruction &access) {
    std::optional<ImageOperands> operands = ImageOperands::of(access);
    if (!operands || !operands->has(ImageOperandsSampleShift))
      return;
    Id sample = operands->get(ImageOperandsSampleShift);
    operands->set(ImageOperandsSampleShift, module.emit(OpBitcast, module.wordType(true), {sample}));
    operands->writeTo(access);
  });
}

/// SPIRV-Cross would extend a sign by way of `int8_t` or `int16_t`, for which glslang asks more of a device
/// than to store them.
void extendSignsInWords(Editor &module) {
  auto declares = [&](spv::Capability capability) {
    return std::ranges::any_of(module.declarations(), [&](const Instruction &declared) {
      return declared.opcode == OpCapability && declared.operands[0] == capability;
    });
  };
  std::map<uint32_t, bool> onlyStored = {{8, !declares(CapabilityInt8)}, {16, !declares(CapabilityInt16)}};
  module.forEach([&](Instruction &extension) {
    if (extension.opcode != OpSConvert)
      return;
    Id type = extension.operands[0];
    Id narrow = extension.operands[2];
    uint32_t width = module.widthOf(module.typeOf(narrow));
    if (!onlyStored[width] || module.widthOf(type) != 32)
      return;
    Id word = module.wordType(true);
    Words field = {module.emit(OpUConvert, type, {narrow}), module.constant(word, 0),
                   module.constant(word, width)};
    replaceResult(extension, module.emit(OpBitFieldSExtract, type, field));
  });
}

/// The module's float controls. glslang keeps one width for each mode, which is 32 where NaNs are preserved
/// in several. Any other mode must hold for all of its widths or for none.
std::string floatControls(Editor &module) {
  static const std::map<uint32_t, spv::Capability> kModes = {
      {ExecutionModeSignedZeroInfNanPreserve, CapabilitySignedZeroInfNanPreserve},
      {ExecutionModeDenormPreserve, CapabilityDenormPreserve},
      {ExecutionModeRoundingModeRTE, CapabilityRoundingModeRTE}};
  std::map<uint32_t, std::set<uint32_t>> widths;
  for (const auto &[opcode, operands] : module.declarations())
    if (opcode == OpExecutionMode && kModes.contains(operands[1]))
      widths[operands[1]].insert(operands[2]);
  std::string lines;
  for (const auto &[mode, all] : widths)
    if (all.size() == 1 || mode == ExecutionModeSignedZeroInfNanPreserve)
      lines += cat("spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [",
                   static_cast<uint32_t>(kModes.at(mode)), "], ", mode, ", ",
                   all.contains(32) ? 32 : *all.begin(), ");\n");
  return lines.empty() ? ""
                       : cat("#ifdef GL_EXT_spirv_intrinsics // float controls\n",
                             "#extension GL_EXT_spirv_intrinsics : enable\n", lines, "#endif");
}

/// A NaN or an infinity is written as a cast of its bits, which glslang does not take for a constant.
std::string withVariableTables(std::string_view text) {
  constexpr std::string_view kConst = "const ";
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view &line : lines)
    if (line.starts_with(kConst) && line.find("BitsTo") != std::string_view::npos)
      line.remove_prefix(kConst.size());
  return join(lines, "\n");
}

} // namespace

const std::string_view kGlslWords =
    "active asm atomic_uint attribute bool break buffer case cast centroid class coherent common const "
    "continue "
    "default demote devicecoherent discard do double else enum extern external false filter fixed flat float "
    "for goto half highp if in inline inout input int interface invariant layout long lowp mediump namespace "
    "noinline nonprivate noperspective out output packed partition patch precise precision public "
    "queuefamilycoherent readonly resource restrict return sample sampler samplerShadow shadercallcoherent "
    "shared short sizeof smooth static struct subgroupcoherent subroutine superp switch template "
    "terminateInvocation terminateRayEXT this true typedef uint uniform union unsigned using varying void "
    "volatile while workgroupcoherent writeonly spirv_* "
    "vec[234] [biudhf]vec[234] [iuf][0-9]*vec[234] mat[234] [dhf]mat[234] f[0-9][0-9]mat[234] mat[234]x[234] "
    "[dhf]mat[234]x[234] f[0-9][0-9]mat[234]x[234] int[0-9]*_t uint[0-9]*_t float[0-9]*_t "
    "sampler[123BCE]* [iu]sampler[123BC]* f16sampler* image[123BC]* [iu]image[123BC]* [iuf][16][46]image* "
    "texture[123BC]* [iu]texture[123BC]* f16texture* subpassInput* [iu]subpassInput* f16subpassInput* "
    "[a-z]*[a-z]NV [a-z]*[a-z]EXT [a-z]*[a-z]AMD [a-z]*[a-z]KHR";

GlslCompiler::GlslCompiler(const Translation &module) : CrossCompiler(module) {
  options.vulkan_semantics = true;
  if (std::ranges::count(get_declared_capabilities(), CapabilityInt64Atomics) != 0)
    require_extension("GL_EXT_shader_atomic_int64");
}

std::string GlslCompiler::constant_expression_vector(const spirv_cross::SPIRConstant &constant,
                                                     uint32_t column) {
  std::string text = CrossCompiler::constant_expression_vector(constant, column);
  // glslang does not take that call for a constant, as a table's initialiser must be.
  return current_function ? withDoublesFromWords(text, "packDouble2x32(uvec2(0x$2u, 0x$1u))") : text;
}

std::string GlslCompiler::bitcast_glsl_op(const Type &to, const Type &from) {
  if (to.basetype == Type::Double && from.basetype == Type::UInt)
    return "packDouble2x32";
  if (to.basetype == Type::UInt && from.basetype == Type::Double)
    return "unpackDouble2x32";
  std::string name = CompilerGLSL::bitcast_glsl_op(to, from);
  if (name.empty() && to.basetype != from.basetype)
    throw Error(cat("it has no bit cast from ", type_to_glsl(from), " to ", type_to_glsl(to)));
  return name;
}

/// GLSL's own functions compare in arrays and cubes only at level 0, and in arrays of cubes at no level.
bool GlslCompiler::lacksFunction(const Instruction &sample) {
  const Type::ImageType &image = expression_type(sample.operands[2]).image;
  Id level = ImageOperands::of(sample)->get(ImageOperandsLodShift);
  if (image.dim == DimCube && image.arrayed)
    return true;
  return level != 0 && !expression_is_constant_null(level) &&
         (image.dim == DimCube || (image.dim == Dim2D && image.arrayed));
}

void GlslCompiler::emit_instruction(const spirv_cross::Instruction &encoded) {
  if (encoded.op == OpImageSampleDrefExplicitLod && lacksFunction(decode(encoded)))
    return emitIntrinsic(decode(encoded));
  CompilerGLSL::emit_instruction(encoded);
  // SPIRV-Cross leaves out an atomic's sample.
  const uint32_t *operands = stream(encoded);
  if (encoded.op == OpImageTexelPointer && expression_type(operands[2]).image.ms)
    get<spirv_cross::SPIRExpression>(operands[1]).expression +=
        cat(", int(", to_expression(operands[4]), ")");
}

void GlslCompiler::emitIntrinsic(const Instruction &sample) {
  constexpr size_t kMaskAt = 5;
  std::vector<std::string> types;
  std::vector<std::string> arguments;
  for (size_t i = 2; i < sample.operands.size(); ++i) {
    uint32_t operand = sample.operands[i];
    types.push_back(i == kMaskAt ? "spirv_literal int" : type_to_glsl(expression_type(operand)));
    arguments.push_back(i == kMaskAt ? cat(operand) : to_expression(operand));
  }
  require_extension_internal("GL_EXT_spirv_intrinsics");
  prepend(cat("spirv_instruction(id = ", uint32_t{sample.opcode}, ") float spvSampleCompare(",
              join(types, ", "), ");"));
  emitValue(sample, cat("spvSampleCompare(", join(arguments, ", "), ")"));
}

std::string GlslCompiler::write() {
  std::string text = withVariableTables(compile());
  std::string macros = nameSpecialFloats(text, "uintBitsToFloat");
  return text.insert(text.find("\n\n") + 2, macros);
}

void prepareForGlsl(Editor &module) {
  spellOutNanTests(module);
  moveAccessesToVariables(module);
  loopOnAtomicsOfOtherSign(module);
  castSamples(module);
  nameWideProducts(module);
  extendSignsInWords(module);
  spellOutNumberExtrema(module, false);
}

Listing writeGlsl(const FinishedKernel &kernel) {
  Editor module(kernel.words);
  prepareForGlsl(module);
  Translation translation(module, kernel, kGlslDialect);
  GlslCompiler compiler(translation);
  if (std::string controls = floatControls(module); !controls.empty())
    compiler.add_header_line(controls);
  return mapLines(translation.withNames(compiler.write(), kGlslWords));
}

} // namespace texel
