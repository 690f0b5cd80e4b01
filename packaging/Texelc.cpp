// The small compiler that texel_add_kernel runs. It needs no Vulkan, no window and no picture library.
#include "compiler/core/support/Files.h"
#include "compiler/core/support/Flags.h"
#include "compiler/core/support/Temporaries.h"
#include "compiler/driver/Compiler.h"
#include "compiler/header/Header.h"
#include "compiler/target/Targets.h"

#include <cstdio>

using namespace texel;

namespace {

constexpr size_t kMaxSourceBytes = size_t{16} << 20U;

void applyFlags(std::span<const std::string> words, Choices &choices, std::optional<Dim3> &grid) {
  std::vector<FlagSyntax> known = syntaxOf(choiceFlags());
  known.push_back({"--grid", "XxY[xZ]"});
  for (const GivenFlag &flag : onlyFlags(words, known, "choice"))
    if (!applyFlag(choiceFlags(), flag, choices))
      grid = parseDim3(flag.value, flag.name);
  if (!choices.specialize.empty())
    throw Error("--specialize needs inputs; use `texel export --header-only`");
}

void compileToFiles(std::span<const std::string> words, Source &source) {
  if (words.size() < 3)
    throw Error("usage: texelc FILE FOLDER NAME [choices], which writes FOLDER/NAME.hpp");
  source = {words[0], readFile(words[0], kMaxSourceBytes)};
  CompileRequest request{source};
  HeaderOptions options{words[2]};
  applyFlags(words.subspan(3), request.choices, options.grid);
  const Choices &choices = request.choices;
  if (choices.target == "device")
    throw Error("a build has no device; name another target, or the file that `vulkaninfo --json` writes");
  Target target = !choices.target.empty() ? targetNamed(choices.target)
                                          : describe(source, choices).target.value_or(targetNamed("desktop"));
  request.target = options.target = withCapabilities(target, choices.capabilities);
  request.gridGiven = options.grid.has_value();

  Program program = compile(request);
  if (!program.kernels.empty() && program.host.ops.empty())
    throw Error(SourceLocation{source.name},
                "this file is already lowered, and has no interface; give the kernel's source");
  for (const Diagnostic &warning : program.warnings)
    std::fputs(render(warning, &source).c_str(), stderr);
  for (const std::string &change : resultChanges(choices))
    std::fputs(render({Severity::Note, {source.name}, change}).c_str(), stderr);
  makeFolders(words[1]);
  std::string stem = cat(words[1], "/", words[2]);
  if (program.kernels.size() == 1)
    writeFile(stem + ".spv", asText(program.kernels.front().shader.spirv));
  writeFile(stem + ".hpp", cppHeader(program, options));
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out.
int main(int argc, char **argv) {
  temporaries::removeOnSignals();
  Source source;
  try {
    compileToFiles(std::vector<std::string>(argv + 1, argv + argc), source);
    return 0;
  } catch (const Error &error) {
    for (const Diagnostic &diagnostic : error.diagnostics())
      std::fputs(render(diagnostic, &source).c_str(), stderr);
    return 2;
  }
}
