// Runs one variant's frames.
#pragma once

#include "app/model/variant/Variant.h"

namespace texel {

/// What a frame leaves on the device for the next: see `feedback`.
using FrameState = std::map<uint32_t, Resource>;

/// A compiled variant that follows the frames. It sets the fed parameters of `prepared`, and compiles again
/// if one of them is specialised.
class Player {
public:
  /// Compiles `request`, which `requestFor` made from `prepared`.
  Player(const Workbench &bench, Prepared &prepared, CompileRequest request);

  /// For the frame that ran last.
  const Program &program() const { return program_; }
  /// A failed assertion or a cut loop throws Error.
  RunResult run(uint32_t frame, const FrameState &state = {});

private:
  Workbench bench_;
  Prepared &prepared_;
  CompileRequest request_;
  Program program_;
};

/// Downloads the written arguments; the other entries are empty.
std::vector<Contents> outputsOf(const Signature &signature, const RunResult &result);

/// ` (frame 3)`, to end a message; nothing for frame 0.
std::string inFrame(uint32_t frame);

} // namespace texel
