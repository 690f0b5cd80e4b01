// What the compiler is told of the coming run.
#pragma once

#include "compiler/core/pixels/Element.h"

#include <optional>

namespace texel {

/// What is known of one argument of the coming run.
struct ArgumentFacts {
  /// A memref's shape. It keeps modes within the target's limits, and feeds `--specialize`.
  std::optional<Shape> shape;
  /// A parameter's value; only `--specialize` reads it.
  std::optional<Array> value;
  /// In a pipeline: whether every kernel that uses this image would take it as a buffer, so that none has to
  /// copy it.
  bool suitsBuffer = false;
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
  /// How many storage buffers the device can bind. Large tables and allocations move to one that is spare.
  uint32_t storageBuffers = 0;
  /// Whether the device is a CPU, whose driver is slow to compile even small arrays.
  bool cpu = false;
  /// With `cutLoops`: have loops pause before they are cut, and go on in the next dispatch.
  bool pauseLoops = false;
  /// With `cutLoops`: also compile `Kernel::pausing`, for a run whose loops are cut.
  bool mayPause = true;
  bool operator==(const Instruments &) const = default;
};

struct RunFacts {
  /// By argument; may be shorter than the list of arguments.
  std::vector<ArgumentFacts> arguments;
  /// Whether launches give the grid. If not, the code may rely on the kernel's GridRule.
  bool gridGiven = false;
  /// Whether host code launches the kernel.
  bool inPipeline = false;
  Instruments instruments;
  /// Of a program: see CompileRequest.
  std::set<std::string> kept;
  std::set<std::string> namedElsewhere;
  /// Of a kernel: the block that the pass which made it counted on.
  std::optional<Dim3> block;
  bool operator==(const RunFacts &) const = default;
};

} // namespace texel
