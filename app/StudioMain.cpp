// texel-studio, to which `texel` hands its command line when that asks for the window.
#include "app/cli/CommandLine.h"
#include "app/model/process/CompilerProcess.h"
#include "app/model/process/Programs.h"
#include "app/studio/Studio.h"

namespace texel {
namespace {

int openStudio(const cli::Invocation &invocation) {
  CompilerProcess::setProgram(pinProgram(programBeside("texel")));
  const OpenedFile &file = invocation.file;
  return runStudio(file.project.kernel.empty() ? std::nullopt : std::optional(file), file.project,
                   invocation.value(cli::kDeviceOption).value_or(""));
}

} // namespace
} // namespace texel

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out while an error is printed.
int main(int argc, char **argv) {
  return texel::cli::runCommandLine({argv + 1, argv + argc}, texel::openStudio);
}
