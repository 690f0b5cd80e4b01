// The compiler's public face. It runs in the calling process; bad input throws Error.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Program.h"

namespace texel {

/// What a file offers, found without lowering it.
struct Description {
  /// The kernel or pipeline that the choices select.
  Signature signature;
  /// Every name that `--kernel` could take.
  std::vector<std::string> entries;
  /// The file's own `spirv.target_env`, which is the target unless `--target` is given.
  std::optional<Target> target;
};

/// Of the choices, `kernel`, `formats` and `passes` count.
Description describe(const Source &source, const Choices &choices);

/// What is known of one argument of the coming run.
struct ArgumentFacts {
  /// A memref's shape. It keeps modes within the target's limits, and feeds `--specialize`.
  std::optional<Shape> shape;
  /// A parameter's value; only `--specialize` reads it.
  std::optional<Array> value;
  bool operator==(const ArgumentFacts &) const = default;
};

/// An SSA value to record for every invocation.
struct Probe {
  /// Without `%`; `sum#1` is a second result.
  std::string value;
  /// A line where it is defined or used, to tell values of one name apart; 0 takes the first.
  uint32_t line = 0;
  bool operator==(const Probe &) const = default;
};

/// What goes into `Kernel::instrumented`.
struct Instruments {
  /// Stop loops at the LoopBudget field.
  bool loopBudget = false;
  /// Report loops that lavapipe ends early.
  bool cutLoops = false;
  std::optional<Probe> probe;
  bool operator==(const Instruments &) const = default;
};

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
};

/// Kernels that an earlier call in this process compiled alike are reused.
Program compile(const CompileRequest &request);

} // namespace texel
