#include "tests/benchmarks/kernels/Case.h"

#include "compiler/core/support/Embedded.h"
#include "viewer/gpu/Native.h"

#include <bit>
#include <cstring>

namespace texel::embedded {
EmbeddedFiles benchFiles();
}

namespace texel::bench {

const std::vector<BenchKernel> &benchKernels() {
  static const std::vector<BenchKernel> kernels = {{"copy", 0, 2},
                                                   {"grade", 0, 10, {1.1F, 0.02F, 1.2F, 0.9F}},
                                                   {"sobel", 1, 16},
                                                   {"filter5", 2, 25},
                                                   {"filter9", 4, 81},
                                                   {"median", 1, 24},
                                                   {"bilateral", 2, 80, {4.0F}},
                                                   {"transpose", 0, 2}};
  return kernels;
}

Resource randomImage(const Device &device, Format format, uint32_t size) {
  Contents contents = zeroImage(format, ImageKind::Plain, {size, size});
  Bytes &bytes = std::get<Image>(contents).bytes;
  bool floats = infoOf(format).numeric == Numeric::Float;
  uint64_t state = 1;
  for (size_t at = 0; at < bytes.size(); at += 4) {
    // Knuth's 64-bit linear congruential generator; its upper half is the random part.
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    auto word = static_cast<uint32_t>(state >> 32U);
    if (floats)
      word = std::bit_cast<uint32_t>(static_cast<float>(word >> 8U) * 0x1p-24F);
    std::memcpy(&bytes[at], &word, 4);
  }
  return upload(device, contents);
}

std::string_view benchFile(std::string_view name) {
  const EmbeddedFile *file = findEmbedded(embedded::benchFiles(), name);
  return file ? file->contents : std::string_view();
}

Case::Case(const BenchKernel &kernel, const Resource &input)
    : kernel_(kernel), format_(input.layout().format), size_(static_cast<uint32_t>(input.layout().shape[0])),
      resident_{{0, input}} {
  inputs_.arguments.assign(2, Image{format_, ImageKind::Plain, input.layout().shape});
  for (float parameter : kernel.parameters) {
    Array value = zeroArray({}, {});
    setLaneBits(value, 0, std::bit_cast<uint32_t>(parameter));
    inputs_.arguments.emplace_back(value);
  }
}

Source Case::mlir() const {
  std::string name = cat(kernel_.name, ".mlir");
  return {name, cat(benchFile(infoOf(format_).channels == 1 ? "scalar.prelude.mlir" : "color.prelude.mlir"),
                    benchFile(name))};
}

Source Case::plainGlsl() const {
  constexpr std::string_view kInclude = "#include \"maths.glsl\"";
  std::string text(benchFile("plain.comp"));
  return {"plain.comp", text.replace(text.find(kInclude), kInclude.size(),
                                     cat("#define KERNEL_", kernel_.name, "\n#define FORMAT ", format_,
                                         "\n#define FORMAT_", format_, "\n", benchFile("maths.glsl")))};
}

std::optional<Program> Case::glsl(std::string_view name) const {
  std::string_view code = benchFile(cat(kernel_.name, ".", format_, ".", name, ".spv"));
  if (code.empty())
    return std::nullopt;
  Shader shader{.spirv = std::vector<uint32_t>(code.size() / 4), .workgroup = {16, 16, 1}};
  std::memcpy(shader.spirv.data(), code.data(), code.size());
  using enum BindingKind;
  BindingKind input = name.starts_with("buffer") ? StorageBuffer
                      : name.starts_with("read") ? StorageImage
                                                 : CombinedImageSampler;
  BindingKind output = name.ends_with("buffer") ? StorageBuffer : StorageImage;
  shader.bindings = {{.argument = 0, .kind = input, .read = true, .format = format_},
                     {.argument = 1, .kind = output, .written = true, .format = format_}};

  Argument image{.kind = ArgumentKind::Image, .shape = {size_, size_}, .format = format_};
  Signature signature{.name = std::string(kernel_.name), .arguments = {image, image}, .grid = {1}};
  signature.arguments[0].read = signature.arguments[1].written = true;
  HostOp launch{.opcode = HostOpcode::Launch, .operands = {0, 1}};
  for (uint32_t argument = 2; argument < inputs_.arguments.size(); ++argument) {
    signature.arguments.emplace_back();
    shader.fields.push_back({.argument = argument, .offset = shader.pushConstantBytes});
    shader.pushConstantBytes += 4;
    launch.operands.push_back(argument);
  }
  return Program{signature, {{signature, shader}}, {.ops = {launch}}};
}

Resource Case::output(Runner &runner, const Program &program) const {
  return runner.run(program, inputs_, {.resident = resident_}).arguments[1];
}

std::vector<Timing> Case::time(Runner &runner, const std::vector<const Program *> &programs,
                               const TimingOptions &options) const {
  std::vector<TimedRun> runs;
  runs.reserve(programs.size());
  for (const Program *program : programs)
    runs.push_back({program, &inputs_, resident_});
  return runner.time(runs, options);
}

} // namespace texel::bench
