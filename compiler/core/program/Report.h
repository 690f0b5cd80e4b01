// What a running kernel tells the host: failed assertions, prints, and loops that were stopped.
#pragma once

#include "compiler/core/program/Kernel.h"

namespace texel {

/// The Report binding, in words. A record is its site's index, the invocation's x, y and z, and two
/// words (low, high) for each value: a float's bits, or an integer sign-extended to 64 bits (i1 is 0
/// or 1). A record that does not fit is counted and not written.
namespace report {
/// The count of records, written or not.
constexpr uint32_t kCount = 0;
/// One more than the index of a LoopBudget, LoopCut or Assert site that fired, so that a full
/// buffer hides no failure.
constexpr uint32_t kFailedSite = 1;
/// In a shader that pauses: one more than the site of a place where an invocation did, with kPausedInLoop if
/// any did so in a loop and not at a barrier. Between dispatches the host moves it to kWasPaused.
constexpr uint32_t kPaused = 2;
constexpr uint32_t kWasPaused = 3;
constexpr uint32_t kPausedInLoop = 1U << 31U;
constexpr uint32_t kFirstRecord = 4;
constexpr uint32_t kMaxValues = 14;
constexpr uint32_t kRecordWords = 4 + (2 * kMaxValues);
constexpr uint32_t kMaxRecords = 256;
constexpr uint32_t kWords = kFirstRecord + (kMaxRecords * kRecordWords);
} // namespace report

struct KernelMessage {
  ReportKind kind = ReportKind::Print;
  SourceLocation location;
  Dim3 invocation = {0, 0, 0};
  std::string text;
  bool operator==(const KernelMessage &) const = default;
};

struct KernelMessages {
  std::vector<KernelMessage> messages;
  /// How many more there were.
  uint64_t dropped = 0;
};

/// C's printf over lanes given as bits. A conversion that does not suit its value prints the value plainly.
std::string formatPrint(std::string_view format, std::span<const ElementType> types,
                        std::span<const uint64_t> values);

/// The records of a Report binding, ordered by invocation.
KernelMessages decodeReport(std::span<const uint32_t> words, std::span<const ReportSite> sites);

/// Whether the driver cut a loop short, which spoils all else that the kernel did and said.
bool wasCut(const KernelMessages &messages);

/// The first failed assertion or stopped loop, as an error at its line. With one, a run has no result.
std::optional<Diagnostic> failureOf(const KernelMessages &messages);

} // namespace texel
