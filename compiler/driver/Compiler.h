// The compiler's public face. It runs in the calling process; bad input throws Error.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Facts.h"
#include "compiler/core/program/Program.h"

namespace texel {

/// A function beside a `gpu.module` that launches its kernel.
struct HostFunction {
  std::string name;
  bool hasArguments = false;
  /// Whether one launch is all that it does to memory.
  bool onlyLaunches = false;
  /// Whether running the kernel alone is the same in every way.
  bool isPlain = false;
};

/// What a file offers, found without lowering it.
struct Description {
  /// The kernel or pipeline that the choices select.
  Signature signature;
  /// Every name that `--kernel` could take.
  std::vector<std::string> entries;
  /// The file's own `spirv.target_env`, which is the target unless `--target` is given.
  std::optional<Target> target;
  /// Where the choices name no entry, and select the one kernel of a `gpu.module`: what launches it.
  std::vector<HostFunction> hosts;
  /// What the source says to no effect. A Program has these too.
  std::vector<Diagnostic> warnings;
  /// For a GLSL or SPIR-V source: the kernel file that it becomes, and the files that it includes.
  Listing imported;
  std::vector<std::string> includedFiles;
};

/// Of the choices, only those count that say how the source is read, such as `kernel` and `formats`.
Description describe(const Source &source, const Choices &choices);

struct CompileRequest {
  Source source;
  Choices choices;
  /// `choices.target` resolved, with `choices.capabilities` already applied.
  Target target;
  /// By the entry's argument; may be empty.
  std::vector<ArgumentFacts> facts;
  /// Whether the run passes `--grid`. If not, the code may rely on the kernel's GridRule.
  bool gridGiven = false;
  Instruments instruments;
  std::set<Language> listings;
  /// Whether to keep the IR after each pass.
  bool stages = false;
  /// The intermediates that will be looked at. Unless `--fuse` is off, others may be fused away or share
  /// memory.
  std::set<std::string> kept;
  /// The names in choices that this build is compared with, so that `--fuse auto` leaves their kernels alone.
  std::set<std::string> namedElsewhere;
};

/// Kernels that an earlier call in this process compiled alike are reused.
Program compile(const CompileRequest &request);

} // namespace texel
