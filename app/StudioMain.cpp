// texel-studio, to which `texel` hands its command line when that asks for the window.
#include "app/cli/CommandLine.h"
#include "app/model/process/CompilerProcess.h"
#include "app/model/process/Programs.h"
#include "app/studio/Studio.h"

namespace texel {
namespace {

int openStudio(const cli::Invocation &invocation) {
  CompilerProcess::setProgram(pinProgram(programBeside("texel")));
  return runStudio(invocation.file, {invocation.value(cli::kDeviceOption).value_or(""),
                                     invocation.value(cli::kDisplayDeviceOption).value_or("")});
}

} // namespace
} // namespace texel

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out while an error is printed.
int main(int argc, char **argv) {
  return texel::cli::runCommandLine({argv + 1, argv + argc}, texel::openStudio);
}
