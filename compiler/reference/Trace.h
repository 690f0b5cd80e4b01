// The debugger's view of one invocation, from the reference. It runs in the calling process; bad input
// throws Error.
#pragma once

#include "compiler/reference/Reference.h"

namespace texel {

struct TraceRequest {
  /// Its `maxInvocations` is ignored.
  ReferenceRequest run;
  /// An argument (its name or `argN`), or a pipeline's intermediate by the name of its `memref.alloc`.
  /// Empty for the first argument that is written, or with `launch` for the first memref that it writes.
  std::string memref;
  /// x, y and z of `extentOf` the memref's shape.
  Dim3 element = {0, 0, 0};
  /// Which pass of a pipeline, counting launches from 0; else the last that wrote the element.
  std::optional<uint32_t> launch;
  uint32_t maxSteps = 20000;
  /// The mip level that the element lies in.
  uint32_t level = 0;
};

/// One result of one executed operation, or a loop's counter or carried value as an iteration starts.
/// A store gives a step too, named `store`, with the value stored.
struct TraceStep {
  SourceLocation location;
  /// Without `%`.
  std::string name;
  /// As MLIR spells it.
  std::string type;
  /// `0.5`, or `[1, 0.25, 0, 1]`.
  std::string value;
  /// Whether a lane is NaN.
  bool isNan = false;
};

/// An element of an argument or an intermediate that the invocation read.
struct TraceRead {
  /// The name that the entry gives it.
  std::string memref;
  /// Its place in `Signature::arguments`; none for an intermediate.
  std::optional<uint32_t> argument;
  Dim3 element = {0, 0, 0};
  uint32_t level = 0;
  /// The step that the read gave.
  uint32_t step = 0;
};

struct Trace {
  /// The memref that was asked for.
  std::string memref;
  /// False if nothing wrote the element; the rest is then empty.
  bool written = false;
  std::string kernel;
  /// Counting a pipeline's launches from 0.
  uint32_t launch = 0;
  Dim3 invocation = {0, 0, 0};
  Dim3 workgroup = {0, 0, 0};
  std::vector<TraceStep> steps;
  /// How many more steps there were.
  uint64_t droppedSteps = 0;
  std::vector<TraceRead> reads;
  /// The first step whose value holds a NaN. Past the cap, that step is appended to `steps`.
  std::optional<uint32_t> firstNan;
  /// The element's value after the pass.
  std::string result;
  /// What the invocation itself met, asserted and printed.
  std::vector<Finding> findings;
  KernelMessages messages;
};

/// Finds the invocation that wrote the element last, and runs it with its whole workgroup.
Trace trace(const TraceRequest &request);

} // namespace texel
