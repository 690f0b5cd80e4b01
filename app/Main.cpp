#include "app/cli/CommandLine.h"
#include "app/model/process/CompilerProcess.h"
#include "app/model/process/Protocol.h"
#include "app/server/Server.h"
#include "compiler/core/support/Temporaries.h"

#include <csignal>

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out while an error is printed.
int main(int argc, char **argv) {
  if (argc == 2 && argv[1] == texel::protocol::kChildFlag)
    texel::serveCompiler();
  texel::CompilerProcess::setProgram("/proc/self/exe");
  // A limit on file sizes then gives an error that can be reported, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  texel::temporaries::removeOnSignals();
  return texel::cli::runCommandLine({argv + 1, argv + argc});
}
