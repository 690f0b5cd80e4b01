#include "app/cli/CommandLine.h"
#include "app/model/process/CompilerProcess.h"
#include "app/model/process/Protocol.h"
#include "app/server/Server.h"

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out while an error is printed.
int main(int argc, char **argv) {
  if (argc == 2 && argv[1] == texel::protocol::kChildFlag)
    texel::serveCompiler();
  texel::CompilerProcess::setProgram("/proc/self/exe");
  return texel::cli::runCommandLine({argv + 1, argv + argc});
}
