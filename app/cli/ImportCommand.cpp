#include "app/cli/Destinations.h"
#include "app/cli/Session.h"
#include "compiler/core/program/SourceLanguage.h"
#include "compiler/core/support/Files.h"

namespace texel::cli {
namespace {

constexpr Option kOutput = {"-o", "FILE", "The kernel file to write (default: standard output)"};

int run(const Invocation &invocation) {
  if (!isShader(invocation.source()))
    throw Error(SourceLocation{invocation.source().name},
                "this is a kernel file already; `texel import` takes .comp, .glsl and .spv");
  CompilerProcess compiler;
  Variant variant = {invocation.source(), invocation.choices()};
  Description description = describeFixed(compiler, variant, invocation.inputs());
  say(description.warnings, invocation);
  for (const auto &[name, value] : invocation.inputs().values)
    if (!description.signature.arguments[argumentNamed(description.signature, name, "--set")].fixed)
      sayOne({Severity::Warning,
              {},
              cat("--set ", name, " is not written into the file; pass it when the kernel runs")});
  std::string output = invocation.value(kOutput).value_or("-");
  if (output == "-") {
    print(description.imported.text);
    return kSuccess;
  }
  Destinations(invocation).claim("-o", output);
  writeFile(output, description.imported.text);
  return kSuccess;
}

} // namespace

Command importCommand() {
  return {
      "import",
      "writes a GLSL or SPIR-V shader as a kernel file",
      "Writes the kernel that every other command makes of a shader. It takes the same inputs, and gives the "
      "same values. What -D, -I and --sampler say is built in, and so is --set for a constant that sizes an "
      "array or the workgroup.",
      FileUse::Required,
      {kOutput},
      {"texel import blur.comp -o blur.mlir", "texel import bloom.glsl -I include -D RADIUS=4"},
      run};
}

} // namespace texel::cli
