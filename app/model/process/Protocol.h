// What CompilerProcess and its child say to each other over a socket.
#pragma once

#include "compiler/core/support/Diagnostic.h"

namespace texel::protocol {

/// The program's only argument when it is the child.
constexpr std::string_view kChildFlag = "--compiler-child";
/// The child's end of the socket.
constexpr int kChildSocket = 3;

/// A message is its Header and then `size` bytes of Wire.h. A request holds the call's arguments.
enum class Tag : uint64_t {
  Describe,
  Compile,
  Reference,
  Trace,
  Hover,
  Complete,
  Expand,
  Mentions,
  Rename,
  Format,
  Review,
  Upstream,
  DeviceTarget,
  Executables,
  /// Replies: the call's result, or the diagnostics of its Error.
  Result,
  Failure,
};

struct Header {
  Tag tag = Tag::Result;
  uint64_t size = 0;
};

} // namespace texel::protocol
