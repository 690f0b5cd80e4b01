// HLSL, for the lowest shader model from 6.0 up that can say the kernel. SPIRV-Cross keeps its functions for
// HLSL private, so each that is overridden here is replaced whole.
#include "compiler/emit/Writers.h"
#include "compiler/emit/cross/Identifiers.h"
#include "compiler/emit/cross/SpirvCross.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv_cross/spirv_hlsl.hpp>

namespace texel {
namespace {

using namespace spv;

constexpr std::string_view kReserved =
    "asm_fragment cbuffer centroid column_major compile compile_fragment discard fxgroup globallycoherent "
    "groupshared in indices inout interface layout line lineadj linear matrix nointerpolation noperspective "
    "out "
    "packoffset pass payload pixelfragment point precise primitives row_major sample sampler sampler_state "
    "shared "
    "snorm stateblock stateblock_state string tbuffer technique technique1[01] texture triangle triangleadj "
    "uniform unorm vector vertexfragment vertices sampler[123C]* texture[123C]* "
    "bool[1-4]* int[1-9]* uint uint[1-9]* dword dword[1-4]* half half[1-4]* float[1-6]* double[1-4]* "
    "min1[026][fiu]* "
    "Buffer ByteAddressBuffer ConstantBuffer StructuredBuffer [AC][po]*StructuredBuffer TextureBuffer "
    "Texture[123C]* Texture RWBuffer RW*Buffer RWTexture* RasterizerOrdered* FeedbackTexture* Sampler "
    "SubpassInput* "
    "Sampler*State [BDR]*State [DR]*View [A-Z]*[a-z]Shader [IO]*putPatch [LPT]*Stream Ray[DQ]* Raytracing* "
    "RAY_* HIT_KIND_* vk comp_main stage_input";

/// HLSL numbers no waves. Each wave marks its first thread, and counts the marks; `size` threads make a
/// group.
std::string waveNumbering(uint32_t size) {
  return cat("static const uint spvMarkWords = ", (size + 31) / 32, R"(u;
groupshared uint spvWaveMarks[spvMarkWords];
static uint gl_SubgroupID;
static uint gl_NumSubgroups;

void spvNumberWaves(uint thread)
{
    if (thread < spvMarkWords)
        spvWaveMarks[thread] = 0u;
    GroupMemoryBarrierWithGroupSync();
    uint first = WaveActiveMin(thread);
    uint bit = 1u << (first % 32u);
    if (thread == first)
        InterlockedOr(spvWaveMarks[first / 32u], bit);
    GroupMemoryBarrierWithGroupSync();
    gl_SubgroupID = countbits(spvWaveMarks[first / 32u] & (bit - 1u));
    gl_NumSubgroups = 0u;
    for (uint word = 0u; word < spvMarkWords; word++)
    {
        uint count = countbits(spvWaveMarks[word]);
        gl_SubgroupID += word < first / 32u ? count : 0u;
        gl_NumSubgroups += count;
    }
})");
}

class HlslCompiler : public CrossCompiler<spirv_cross::CompilerHLSL> {
public:
  HlslCompiler(const Translation &module, bool has16Bits, bool storesOnlyWords)
      : CrossCompiler(module), model_(has16Bits || !storesOnlyWords ? 62 : 60),
        storesOnlyWords_(storesOnlyWords) {
    set_hlsl_options({.shader_model = 62});
  }

  /// Ten times the shader model that the text needs.
  uint32_t model() const { return model_; }

private:
  // The names are stand-ins.
  void replace_illegal_names() override {}

  void emit_header() override {
    // SPIRV-Cross has checked its model by now, and uses it only to pick templated loads, which fewer
    // compilers read.
    set_hlsl_options({.shader_model = storesOnlyWords_ ? 60U : 62U, .enable_16bit_types = true});
    backend.uint16_t_literal_suffix = "";
    backend.double_literal_suffix = true;
    backend.can_swizzle_scalar = false;
    if (active_input_builtins.get(BuiltInSubgroupId) || active_input_builtins.get(BuiltInNumSubgroups)) {
      numbersWaves_ = true;
      active_input_builtins.clear(BuiltInSubgroupId);
      active_input_builtins.clear(BuiltInNumSubgroups);
      active_input_builtins.set(BuiltInLocalInvocationIndex);
      const auto &group = get_entry_point().workgroup_size;
      header_lines.push_back(waveNumbering(group.x * group.y * group.z));
    }
    for (const std::string &helper : header_lines)
      statement(helper, "\n");
  }

  void emit_entry_point_declarations() override {
    if (numbersWaves_)
      statement("spvNumberWaves(gl_LocalInvocationIndex);");
  }

  std::string constant_expression_vector(const spirv_cross::SPIRConstant &constant,
                                         uint32_t column) override {
    std::string text = CrossCompiler::constant_expression_vector(constant, column);
    if (get<Type>(constant.constant_type).basetype == Type::Double)
      replaceAll(text, "lf", "L");
    return withDoublesFromWords(text, "asdouble(0x$2u, 0x$1u)");
  }

  /// A cast that is no intrinsic. `body` is for the least of each type that hold the same bits.
  std::string castByHelper(const Type &to, const Type &from, const std::string &name, std::string_view body) {
    auto define = [&](const Type &result, const Type &operand, std::string_view code) {
      prepend(cat(type_to_glsl_constructor(result), " ", name, "(", type_to_glsl_constructor(operand),
                  " x)\n{\n    ", code, "\n}"));
    };
    uint32_t lanes = std::min(to.vecsize, from.vecsize);
    Type toLane = to;
    Type fromLane = from;
    toLane.vecsize /= lanes;
    fromLane.vecsize /= lanes;
    define(toLane, fromLane, body);
    std::vector<std::string> parts(lanes);
    for (uint32_t lane = 0; lane < lanes; ++lane)
      parts[lane] = cat(name, "(x[", lane, "])");
    if (lanes > 1)
      define(to, from, cat("return ", type_to_glsl_constructor(to), "(", join(parts, ", "), ");"));
    return name;
  }

  std::string bitcast_glsl_op(const Type &to, const Type &from) override {
    static const std::map<Type::BaseType, std::string> kIntrinsics = {
        {Type::Float, "asfloat"},  {Type::Int, "asint"},     {Type::UInt, "asuint"},
        {Type::Half, "asfloat16"}, {Type::Short, "asint16"}, {Type::UShort, "asuint16"}};
    auto is = [&](Type::BaseType result, Type::BaseType operand) {
      return to.basetype == result && from.basetype == operand;
    };
    if (to.basetype == from.basetype)
      return "";
    if (is(Type::Half, Type::UInt))
      return castByHelper(to, from, "spvHalves", "return asfloat16(uint16_t2(x, x >> 16));");
    if (is(Type::UInt, Type::Half))
      return castByHelper(to, from, "spvWord", "return uint(asuint16(x.x)) | (uint(asuint16(x.y)) << 16);");
    if (is(Type::Double, Type::UInt))
      return castByHelper(to, from, "spvDoubleOfWords", "return asdouble(x.x, x.y);");
    if (is(Type::UInt, Type::Double))
      return castByHelper(to, from, "spvWords",
                          "uint low, high;\n    asuint(x, low, high);\n    return uint2(low, high);");
    if (is(Type::Double, Type::UInt64))
      return castByHelper(to, from, "spvDouble", "return asdouble(uint(x), uint(x >> 32));");
    if (is(Type::UInt64, Type::Double))
      return castByHelper(
          to, from, "spvBits",
          "uint low, high;\n    asuint(x, low, high);\n    return (uint64_t(high) << 32) | uint64_t(low);");
    // SPIRV-Cross does not always state a type's lanes or width.
    auto isOfWidth = [](const Type &type, uint32_t width) {
      return type.basetype == spirv_cross::to_signed_basetype(width) ||
             type.basetype == spirv_cross::to_unsigned_basetype(width);
    };
    for (uint32_t width : {16, 32, 64})
      if (isOfWidth(to, width) && isOfWidth(from, width))
        return type_to_glsl_constructor(to);
    if (to.vecsize != from.vecsize || !kIntrinsics.contains(to.basetype))
      throw Error(cat("it has no bit cast from ", type_to_glsl_constructor(from), " to ",
                      type_to_glsl_constructor(to)));
    return kIntrinsics.at(to.basetype);
  }

  /// A value as a signed integer, or a vector of them.
  std::string asSigned(Id value) {
    uint32_t lanes = expression_type(value).vecsize;
    return expression_type(value).basetype == Type::Int
               ? to_expression(value)
               : cat("int", lanes > 1 ? cat(lanes) : "", "(", to_expression(value), ")");
  }

  std::string fetchCall(const Instruction &fetch, const ImageOperands &operands) {
    Id point = fetch.operands[3];
    uint32_t lanes = expression_type(point).vecsize;
    std::string at = asSigned(point);
    // Added here, an offset has no limit. It does not move the layer.
    if (Id offset = operands.offset())
      at += expression_type(offset).vecsize == lanes ? cat(" + ", asSigned(offset))
                                                     : cat(" + int", lanes, "(", asSigned(offset), ", 0)");
    if (Id sample = operands.get(ImageOperandsSampleShift))
      return cat("Load(", at, ", ", asSigned(sample), ")");
    Id level = operands.get(ImageOperandsLodShift);
    return cat("Load(int", lanes + 1, "(", at, ", ", level != 0 ? asSigned(level) : "0", "))");
  }

  /// The method that samples, whose arguments for the level of detail go in `arguments`.
  std::string_view sampleMethod(const Instruction &sample, const ImageOperands &operands,
                                std::vector<std::string> &arguments) {
    bool compares = sample.opcode == OpImageSampleDrefExplicitLod;
    if (get<Type>(sample.operands[0]).basetype != Type::Float)
      model_ = std::max(model_, 67U);
    Id level = operands.get(ImageOperandsLodShift);
    if (compares && level != 0 && expression_is_constant_null(level))
      return "SampleCmpLevelZero";
    if (compares)
      model_ = std::max(model_, level != 0 ? 67U : 68U);
    if (level != 0) {
      arguments.push_back(to_expression(level));
      return compares ? "SampleCmpLevel" : "SampleLevel";
    }
    for (size_t axis : {0, 1})
      arguments.push_back(to_expression(operands.get(ImageOperandsGradShift, axis)));
    return compares ? "SampleCmpGrad" : "SampleGrad";
  }

  void emit_texture_op(const spirv_cross::Instruction &encoded, bool /*sparse*/) override {
    Instruction lookup = decode(encoded);
    std::optional<ImageOperands> operands = ImageOperands::of(lookup);
    if (!operands)
      throw Error("it has no projective, sparse or implicit sampling in a kernel");
    Id source = lookup.operands[2];
    const auto *pair = maybe_get<spirv_cross::SPIRCombinedImageSampler>(source);
    std::string image = to_expression(pair != nullptr ? Id{pair->image} : source);
    if (lookup.opcode == OpImageFetch)
      return emitValue(lookup, cat(image, ".", fetchCall(lookup, *operands)));

    std::vector<std::string> arguments = {pair != nullptr ? to_expression(pair->sampler)
                                                          : cat("_", image, "_sampler"),
                                          to_expression(lookup.operands[3])};
    if (lookup.opcode == OpImageDrefGather || lookup.opcode == OpImageSampleDrefExplicitLod)
      arguments.push_back(to_expression(lookup.operands[4]));
    constexpr std::string_view kGathers[] = {"GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha"};
    std::string_view method = lookup.opcode == OpImageDrefGather ? "GatherCmp"
                              : lookup.opcode == OpImageGather
                                  ? kGathers[evaluate_constant_u32(lookup.operands[4]) % 4]
                                  : sampleMethod(lookup, *operands, arguments);
    Id leastLevel = operands->get(ImageOperandsMinLodShift);
    // The offset comes before the least level, and glslang misreads a comparing gather without one.
    bool needsOffset = leastLevel != 0 || lookup.opcode == OpImageDrefGather;
    if (operands->offset() != 0 || (needsOffset && expression_type(source).image.dim != DimCube))
      arguments.push_back(operands->offset() != 0 ? asSigned(operands->offset())
                          : leastLevel != 0       ? "0"
                                                  : "int2(0, 0)");
    if (leastLevel != 0)
      arguments.push_back(to_expression(leastLevel));
    emitValue(lookup, cat(image, ".", method, "(", join(arguments, ", "), ")"));
  }

  uint32_t model_;
  bool storesOnlyWords_;
  bool numbersWaves_ = false;
};

/// Whether HLSL would do this on f64 by way of f32.
bool narrowsDoubles(const Editor &module, const Instruction &instruction) {
  constexpr uint32_t kExact[] = {GLSLstd450FAbs, GLSLstd450FMin,   GLSLstd450FMax,   GLSLstd450NMin,
                                 GLSLstd450NMax, GLSLstd450FClamp, GLSLstd450NClamp, GLSLstd450Fma};
  const auto &[opcode, operands] = instruction;
  if (opcode != OpIsInf && opcode != OpDot &&
      (opcode != OpExtInst || std::ranges::count(kExact, operands[3]) != 0))
    return false;
  Id type = module.typeOf(operands.back());
  return module.scalarOf(type).opcode == OpTypeFloat && module.widthOf(type) == 64;
}

void refuseWhatIsLacking(Editor &module) {
  if (module.hasType(OpTypeInt, 8))
    throw Error("it has no 8-bit integers; choose a target without them, such as desktop");
  module.forEach([&](const Instruction &instruction) {
    const auto &[opcode, operands] = instruction;
    if (narrowsDoubles(module, instruction))
      throw Error("it has no roots, rounding or other functions of f64; use f32");
    if (opcode >= OpAtomicExchange && opcode <= OpAtomicXor && module.widthOf(operands[0]) == 64)
      throw Error("SPIRV-Cross writes only its 32-bit atomics; use i32");
    Id image = opcode == OpImageWrite                                   ? operands[0]
               : opcode == OpImageRead || opcode == OpImageTexelPointer ? operands[2]
                                                                        : 0;
    if (image != 0 && module.imageTypeOf(image).operands[5] != 0)
      refuseImage(module, image, "SPIRV-Cross writes none of its multisampled storage images");
  });
}

/// SPIRV-Cross declares the result of an atomic or a count where it stands, and so hides the variable that it
/// declared further out for a use after a loop. A copy of the result does not have that fault.
void copyOutParameters(Editor &module) {
  module.forEach([&](Instruction &instruction) {
    Op opcode = instruction.opcode;
    if ((opcode < OpAtomicExchange || opcode > OpAtomicXor) && opcode != OpImageQueryLevels &&
        opcode != OpImageQuerySamples)
      return;
    const Words &operands = instruction.operands;
    replaceResult(instruction, module.emit(opcode, operands[0], {operands.begin() + 2, operands.end()}));
  });
}

/// A query gives two answers, and SPIRV-Cross numbers the variable for the one that is not wanted.
void nameUnusedAnswers(std::string &text, Translation &translation) {
  constexpr std::string_view kEnding = "_dummy_parameter";
  for (size_t at = text.find(kEnding); at != std::string::npos; at = text.find(kEnding)) {
    size_t start = text.rfind(' ', at) + 1;
    replaceAll(text, text.substr(start, at + kEnding.size() - start), translation.standInFor("unused"));
  }
}

/// Two variables may not share a register. A raw buffer has no type, so the second can be the first.
std::string withAliasesAsMacros(std::string_view text) {
  constexpr std::string_view kRegister = " : register(";
  std::map<std::string_view, std::string_view> owners;
  std::vector<std::string> lines;
  for (std::string_view line : split(text, '\n')) {
    lines.emplace_back(line);
    size_t end = line.find(kRegister);
    if (end == std::string_view::npos || !line.ends_with(';'))
      continue;
    std::string_view name = line.substr(0, end).substr(line.rfind(' ', end - 1) + 1);
    if (auto [owner, isNew] = owners.try_emplace(line.substr(end), name); !isNew)
      lines.back() = cat("#define ", name, " ", owner->second);
  }
  return join(lines, "\n");
}

bool storesOnlyWords(Editor &module) {
  return std::ranges::none_of(module.declarations(), [&](const Instruction &type) {
    return type.opcode == OpTypeRuntimeArray && module.widthOf(type.operands[1]) != 32;
  });
}

} // namespace

Listing writeHlsl(const FinishedKernel &kernel) {
  Editor module(kernel.words);
  refuseWhatIsLacking(module);
  refuseFarSamples(module);
  spellOutNanTests(module);
  moveAccessesToVariables(module);
  loopOnAtomicsOfOtherSign(module);
  splitGatherOffsets(module);
  expandWideProducts(module);
  expandInverseHyperbolics(module);
  castSignedFields(module);
  copyOutParameters(module);
  spellOutNumberExtrema(module, true);
  selectByLanes(module);
  Translation translation(module, kernel, {.splatsByConstructor = false});
  bool has16Bits = module.hasType(OpTypeInt, 16) || module.hasType(OpTypeFloat, 16);
  HlslCompiler compiler(translation, has16Bits, storesOnlyWords(module));
  std::string text = withAliasesAsMacros(compiler.compile());
  replaceAll(text, "i64vec", "int64_t");
  replaceAll(text, "u64vec", "uint64_t");
  nameUnusedAnswers(text, translation);
  // The offset of a buffer's only member.
  replaceAll(text, " + 0)", ")");
  replaceAll(text, " + 0, ", ", ");
  std::string macros = nameSpecialFloats(text, "asfloat");
  return mapLines(cat("// dxc -T cs_", compiler.model() / 10, "_", compiler.model() % 10, " -Gis",
                      has16Bits ? " -enable-16bit-types" : "", "\n\n",
                      translation.withNames(macros + text, cat(kCppWords, " ", kReserved))));
}

} // namespace texel
