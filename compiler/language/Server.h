// `texel lsp`
#pragma once

namespace texel {

/// Serves the Language Server Protocol on standard input and output, and returns the exit status.
/// It forks, so call it before any thread is started.
int runLanguageServer();

} // namespace texel
