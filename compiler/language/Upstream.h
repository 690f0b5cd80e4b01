// MLIR's own language server, asked one question about one document.
#pragma once

#include "compiler/core/support/Diagnostic.h"

namespace texel {

struct UpstreamRequest {
  /// Its name is the document's URI.
  Source source;
  std::string method;
  /// As JSON, with columns in bytes.
  std::string params;
};

/// The result as JSON. That server takes over standard input and output, and can start only once, so the
/// process must do nothing else. Throws Error.
std::string askUpstream(const UpstreamRequest &request);

} // namespace texel
