// `texel lsp`
#pragma once

namespace texel {

/// Serves the Language Server Protocol on standard input and output, and returns the exit status.
int runLanguageServer();

} // namespace texel
