#include "compiler/core/support/Wire.h"
#include "compiler/driver/Compiler.h"

#include <gtest/gtest.h>

namespace texel {
namespace {

TEST(Wire, CarriesAProgram) {
  Program program;
  Kernel &kernel = program.kernels.emplace_back();
  kernel.shader.spirv = {1, 2, 3};
  kernel.listings[Language::Glsl] = {"void main() {}", {4}, ""};
  kernel.signature.arguments.emplace_back().range = {0.0, 8.0};
  kernel.instrumented = kernel.shader;
  program.host.ops.emplace_back().regions.emplace_back().yields = {7};

  auto copy = wire::decode<Program>(wire::encode(program));
  EXPECT_TRUE(copy.kernels == program.kernels);
  EXPECT_EQ(copy.host.ops.at(0).regions.at(0).yields, std::vector<Register>{7});
}

TEST(Wire, CarriesARequestAndVariants) {
  CompileRequest request;
  request.choices.modes["src"] = ImageMode::Read;
  request.target.capabilities = {Capability::Int8};
  auto copy = wire::decode<CompileRequest>(wire::encode(request));
  EXPECT_TRUE(copy.choices == request.choices && copy.target == request.target);

  Contents image = Image{Format::R8, ImageKind::Plain, {1}, 1, {std::byte{9}}};
  EXPECT_TRUE(wire::decode<Contents>(wire::encode(image)) == image);
}

TEST(Wire, RefusesAShortMessage) { EXPECT_THROW(wire::decode<uint64_t>("abc"), Error); }

} // namespace
} // namespace texel
