// The Metal Shading Language, 2.3. A resource's slots are its number in FlatSlots, and the push constants
// take the buffer after the last.
#include "compiler/emit/Writers.h"
#include "compiler/emit/cross/FlatSlots.h"
#include "compiler/emit/cross/Identifiers.h"
#include "compiler/emit/cross/SpirvCross.h"

#include <spirv_cross/spirv_msl.hpp>

namespace texel {
namespace {

using namespace spv;

/// With the macros of Metal's headers, which are in capitals but for `assert`.
constexpr std::string_view kReserved =
    "kernel vertex fragment compute device constant thread threadgroup threadgroup_imageblock ray_data "
    "object_data metal simd main0 assert half uint uchar ushort ulong bfloat vec matrix array sampler access "
    "bool[2-4] char[2-4] uchar[2-4] short[2-4] ushort[2-4] int[1-9]* uint[1-9]* long[2-4] ulong[2-4] "
    "half[2-4]* float[2-4]* bfloat[2-4] double[2-4]* packed_*[2-4] texture[123]d* texturecube* depth2d* "
    "depthcube* atomic_bool atomic_int atomic_uint [A-Z]*_*[A-Z0-9] INFINITY NAN MAX[A-Z][A-Z]*";

class MslCompiler : public CrossCompiler<spirv_cross::CompilerMSL> {
public:
  MslCompiler(const Translation &module, const FlatSlots &flat) : CrossCompiler(module) {
    msl_options.set_msl_version(2, 3);
    msl_options.enable_decoration_binding = true;
    if (module.readable())
      add_header_line("#pragma STDC FP_CONTRACT OFF");
    spirv_cross::ShaderResources resources = get_shader_resources();
    uint32_t next = 0;
    auto place = [&](const auto &list, std::string_view kind, uint32_t slots) {
      for (const spirv_cross::Resource &resource : list) {
        uint32_t binding = get_decoration(resource.id, DecorationBinding);
        // A module that was lowered elsewhere comes with no list of bindings.
        if (flat.end() != 0)
          binding = flat.numberOf({get_decoration(resource.id, DecorationDescriptorSet), binding});
        set_decoration(resource.id, DecorationDescriptorSet, 0);
        set_decoration(resource.id, DecorationBinding, binding);
        checkSlot(binding, kind, slots);
        next = std::max(next, binding + 1);
      }
    };
    place(resources.storage_buffers, "buffer", kBufferSlots);
    place(resources.uniform_buffers, "buffer", kBufferSlots);
    place(resources.sampled_images, "sampler", 16);
    place(resources.separate_samplers, "sampler", 16);
    place(resources.separate_images, "texture", 128);
    place(resources.storage_images, "texture", 128);
    if (!resources.push_constant_buffers.empty())
      checkSlot(next, "buffer", kBufferSlots);
    add_msl_resource_binding({.stage = ExecutionModelGLCompute,
                              .desc_set = spirv_cross::kPushConstDescSet,
                              .binding = spirv_cross::kPushConstBinding,
                              .msl_buffer = next});
  }

  /// What the text cannot say, and its user must know.
  std::string advice() {
    const auto &group = get_entry_point().workgroup_size;
    return cat(
        "// Compile with -fno-fast-math. Threadgroups are ", group.x, " x ", group.y, " x ", group.z, ".\n",
        atomic_image_vars.empty() ? ""
                                  : "// A texture with atomics must be made from the buffer in its slot.\n",
        "\n");
  }

private:
  static constexpr uint32_t kBufferSlots = 31;

  static void checkSlot(uint32_t slot, std::string_view kind, uint32_t slots) {
    if (slot >= slots)
      throw Error(cat("it needs ", kind, " slot ", slot, ", and Metal has ", slots,
                      "; merge some arguments, or bind them lower"));
  }

  void emit_instruction(const spirv_cross::Instruction &instruction) override {
    if (instruction.op == OpImageRead) {
      // Without a fence, a thread need not see its own writes.
      const spirv_cross::SPIRVariable *image = maybe_get_backing_variable(stream(instruction)[2]);
      if (image != nullptr && !has_decoration(image->self, DecorationNonWritable))
        statement(to_expression(image->self), ".fence();");
    }
    CompilerMSL::emit_instruction(instruction);
  }
};

/// SPIRV-Cross converts every coordinate, even one that it has just made of that type.
void dropSecondConstructors(std::string &text) {
  for (std::string_view twice : {"uint2(uint2(", "uint3(uint3("})
    for (size_t at = text.find(twice); at != std::string::npos; at = text.find(twice, at + 1)) {
      size_t end = at + twice.size();
      for (int depth = 1; depth > 0; ++end)
        depth += text.at(end) == '(' ? 1 : text[end] == ')' ? -1 : 0;
      if (text[end] == ')')
        text.replace(at, end + 1 - at, text.substr(at + (twice.size() / 2), end - at - (twice.size() / 2)));
    }
}

void refuseImageUse(const Editor &module, const Instruction &use) {
  std::optional<ImageOperands> operands = ImageOperands::of(use);
  if (!operands && use.opcode != OpImageTexelPointer && use.opcode != OpImageQuerySizeLod)
    return;
  Id image = use.operands[use.opcode == OpImageWrite ? 0 : 2];
  const Words &type = module.imageTypeOf(image).operands;
  auto [dimensions, compares, arrayed, multisampled] = std::array{type[2], type[3], type[4], type[5]};
  if (use.opcode == OpImageTexelPointer && (dimensions != Dim2D || arrayed != 0 || multisampled != 0))
    refuseImage(module, image, "it has atomics only on plain 2D textures");
  if (use.opcode == OpImageWrite && multisampled != 0)
    refuseImage(module, image, "it cannot write a multisampled texture");
  if (dimensions != Dim1D)
    return;
  Id level = operands ? operands->get(ImageOperandsLodShift) : use.operands[3];
  bool hasLevels = (level != 0 && module.constantLanes(level) != std::vector{0}) ||
                   (operands && operands->has(ImageOperandsGradShift));
  if (hasLevels || compares == 1 || (use.opcode == OpImageSampleExplicitLod && operands->offset() != 0))
    refuseImage(module, image, "its 1D textures have no levels, comparisons or offsets");
}

void refuseWhatIsLacking(Editor &module) {
  if (module.hasType(OpTypeFloat, 64))
    throw Error("it has no f64; use f32");
  module.forEach([&](const Instruction &instruction) {
    refuseImageUse(module, instruction);
    if (instruction.opcode >= OpGroupNonUniformBroadcast && instruction.opcode <= OpGroupNonUniformQuadSwap &&
        module.widthOf(instruction.operands[0]) == 64)
      throw Error("its subgroups do not take 64-bit values; pass --cap=-Int64");
  });
}

} // namespace

Listing writeMsl(const FinishedKernel &kernel) {
  Editor module(kernel.words);
  refuseWhatIsLacking(module);
  refuseFarSamples(module);
  spellOutNanTests(module);
  moveAccessesToVariables(module);
  splitGatherOffsets(module);
  shiftFarGathers(module);
  nameWideProducts(module);
  Translation translation(module, kernel,
                          {.hasPrecise = false, .signedCoordinates = false, .selectLanes = "select"});
  FlatSlots slots(kernel.shader);
  MslCompiler compiler(translation, slots);
  std::string text = compiler.compile();
  // Adding +0 would turn a product of -0 into +0.
  replaceAll(text, "fma(l, r, T(0))", "fma(l, r, T(-0.0f))");
  // Metal has the macros.
  nameSpecialFloats(text, "as_type<float>");
  dropSecondConstructors(text);
  return mapLines(slots.comments() + compiler.advice() +
                  translation.withNames(text, cat(kCppWords, " ", kReserved)));
}

} // namespace texel
