// The interpreter that defines the right answer. It runs in the calling process; bad input throws Error.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Report.h"

namespace texel {

enum class FindingKind : uint8_t {
  DivisionByZero,
  OversizedShift,
  UninitializedRead,
  DataRace,
  DivergentBarrier,
  /// Any other result that MLIR calls undefined or poison.
  Undefined,
  /// Defined, so only a note: an access out of range with no `edge`.
  OutOfRange,
};

/// One for each kind and place, with the first invocation that met it.
struct Finding {
  FindingKind kind = FindingKind::Undefined;
  SourceLocation location;
  Dim3 invocation = {0, 0, 0};
  uint64_t count = 0;
  std::string message;
};

struct ReferenceRequest {
  Source source;
  /// `kernel`, `formats`, `passes` and `relaxed` count.
  Choices choices;
  /// Gives the subgroup size.
  Target target;
  Inputs inputs;
  /// If not 0, a larger grid may be sampled by workgroup to about this many invocations.
  uint64_t maxInvocations = 0;
  /// 0 gives the ideal results. From 1 to kLeans, what Vulkan leaves to the device goes to the ends of its
  /// range.
  uint32_t lean = 0;
};
constexpr uint32_t kLeans = 4;
/// As a lean: the ideal results, but for sums whose order is free, which round in the source's order.
constexpr uint32_t kSourceOrder = kLeans + 1;

struct ReferenceResult {
  /// Every argument after the run.
  std::vector<Contents> arguments;
  std::vector<Finding> findings;
  KernelMessages messages;
  uint64_t workgroupsRun = 0;
  uint64_t workgroupsInAll = 0;
  /// Where it sampled: for each written argument, 1 for each element whose value is final.
  std::map<uint32_t, std::vector<uint8_t>> covered;
  /// Where Vulkan promises too little for the results to be portable.
  std::vector<Diagnostic> notes;
};

ReferenceResult runReference(const ReferenceRequest &request);

} // namespace texel
