#include "app/cli/Command.h"
#include "app/lsp/Server.h"

namespace texel::cli {

Command lspCommand() {
  return {"lsp",
          "is a language server for editors",
          "Serves the Language Server Protocol on standard input and output: MLIR's language server with the "
          "texel dialect, and the diagnostics and notes of the lowering.",
          FileUse::None,
          {{"--stdio", "", "Accepted because some editors pass it; there is no other transport"}},
          {},
          [](const Invocation &) { return runLanguageServer(); }};
}

} // namespace texel::cli
