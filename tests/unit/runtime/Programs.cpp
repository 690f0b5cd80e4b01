#include "tests/unit/runtime/Programs.h"

#include "compiler/core/support/Embedded.h"

#include <cstring>
#include <numeric>

namespace texel::embedded {
EmbeddedFiles testShaders();
}

namespace texel::test {
namespace {

/// With the fields that all of them have.
Shader shaderOf(std::string_view name, Dim3 workgroup) {
  std::string_view code = findEmbedded(embedded::testShaders(), cat(name, ".comp.spv"))->contents;
  Shader shader{
      .spirv = std::vector<uint32_t>(code.size() / 4), .pushConstantBytes = 32, .workgroup = workgroup};
  std::memcpy(shader.spirv.data(), code.data(), code.size());
  for (uint32_t axis = 0; axis < 3; ++axis) {
    shader.fields.push_back({.source = FieldSource::Base, .index = axis, .offset = 4 * axis});
    shader.fields.push_back({.source = FieldSource::Grid, .index = axis, .offset = 16 + (4 * axis)});
  }
  return shader;
}

} // namespace

Array number(int64_t value, ElementType type) {
  Array array = zeroArray(type, {});
  setLaneBits(array, 0, fromNumber(type, static_cast<double>(value)));
  return array;
}

std::vector<uint32_t> counting(size_t count, uint32_t first) {
  std::vector<uint32_t> words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

Image countingImage(int64_t width, int64_t height, uint32_t first) {
  Image image = zeroImage(Format::R32ui, ImageKind::Plain, {height, width});
  std::memcpy(image.bytes.data(), counting(width * height, first).data(), image.bytes.size());
  return image;
}

std::vector<uint32_t> wordsOf(const Contents &contents) {
  const Bytes &bytes = std::visit([](const auto &held) -> const Bytes & { return held.bytes; }, contents);
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), words.size() * 4);
  return words;
}

Argument imageArgument(const std::string &name, bool written) {
  return {.name = name,
          .kind = ArgumentKind::Image,
          .element = kI32,
          .shape = {kDynamic, kDynamic},
          .read = !written,
          .written = written,
          .format = Format::R32ui};
}

Argument bufferArgument(const std::string &name, size_t rank) {
  return {.name = name,
          .kind = ArgumentKind::Buffer,
          .element = kI32,
          .shape = Shape(rank, kDynamic),
          .read = true,
          .written = true};
}

Argument parameter(const std::string &name, ElementType type) { return {.name = name, .element = type}; }

Kernel addToImage() {
  Kernel kernel{.signature = {.name = "add",
                              .arguments = {imageArgument("src", false), imageArgument("dst", true),
                                            parameter("amount")},
                              .grid = {1}},
                .shader = shaderOf("add_to_image", {8, 8, 1})};
  kernel.shader.bindings = {
      {.argument = 0, .kind = BindingKind::CombinedImageSampler, .read = true, .format = Format::R32ui},
      {.argument = 1, .kind = BindingKind::StorageImage, .written = true, .format = Format::R32ui}};
  kernel.shader.fields.push_back({.argument = 2, .offset = 12});
  return kernel;
}

Kernel addInPlace(const Argument &data) {
  Kernel kernel{.signature = {.name = "bump", .arguments = {data, parameter("amount")}, .grid = {0}},
                .shader = shaderOf("add_in_place", {1, 1, 1})};
  kernel.shader.bindings = {{.read = true, .written = true, .format = data.format},
                            {.role = BindingRole::SpilledFields, .kind = BindingKind::UniformBuffer}};
  kernel.shader.fields.push_back({.argument = 1, .spilled = true});
  kernel.shader.spilledBytes = 4;
  return kernel;
}

Kernel spin() {
  Kernel kernel{.signature = {.name = "spin",
                              .arguments = {bufferArgument("data", 1), parameter("turns")},
                              .grid = {0}},
                .shader = shaderOf("spin", {64, 1, 1})};
  kernel.shader.bindings = {{.written = true}, {.role = BindingRole::Report}, {.role = BindingRole::Probe}};
  kernel.shader.fields.push_back({.argument = 1, .offset = 12});
  kernel.shader.fields.push_back({.source = FieldSource::LoopBudget, .offset = 28});
  kernel.shader.sites = {{ReportKind::Print, {"spin", 5, 1}, "state %u", {kI32}},
                         {ReportKind::LoopBudget, {"spin", 9, 1}}};
  return kernel;
}

Kernel fetchInto(const Argument &src, Format boundAs) {
  bool multisampled = src.imageKind == ImageKind::Multisample;
  Kernel kernel{.signature = {.name = "fetch",
                              .arguments = {src, bufferArgument("data", src.shape.size())},
                              .grid = {1}},
                .shader = shaderOf(multisampled ? "fetch_sample" : "fetch_red", {1, 1, 1})};
  kernel.shader.bindings = {{.kind = BindingKind::CombinedImageSampler,
                             .read = true,
                             .format = boundAs,
                             .multisampled = multisampled},
                            {.argument = 1, .written = true}};
  return kernel;
}

Program programOf(const Kernel &kernel) {
  size_t count = kernel.signature.arguments.size();
  return {.signature = kernel.signature,
          .kernels = {kernel},
          .host = {.ops = {hostOp(HostOpcode::Launch, counting(count, 0))}},
          .registerCount = static_cast<uint32_t>(count)};
}

HostOp hostOp(HostOpcode opcode, std::vector<Register> operands, std::vector<Register> results,
              uint32_t index) {
  return {.opcode = opcode,
          .location = {"host", 7, 3},
          .type = kIndex,
          .index = index,
          .operands = std::move(operands),
          .results = std::move(results)};
}

HostOp constant(Register result, Array value) { return {.constant = std::move(value), .results = {result}}; }

const Device &device() {
  // Never destroyed: at exit the validation layers are gone before it would be.
  static const auto *opened = new Device({.allFeatures = true});
  return *opened;
}

} // namespace texel::test
