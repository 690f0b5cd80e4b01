// The child's side of CompilerProcess: the only part of the app that calls into MLIR.
#pragma once

namespace texel {

/// Answers calls on `protocol::kChildSocket`, and ends the process when the parent goes.
[[noreturn]] void serveCompiler();

} // namespace texel
