// Holds every legal mode and target to the reference.
#pragma once

#include "app/model/compare/VariantDiff.h"

namespace texel {

enum class Verdict : uint8_t {
  Same,
  Differs,
  /// The mode or the target cannot take this kernel, or the device cannot run it.
  Skipped,
  /// It compiled, and the run failed.
  Failed,
};
Spellings spellings(Verdict);

struct CheckRow {
  std::string target;
  ImageMode mode = ImageMode::Auto;
  /// What repeats this row.
  Choices choices;
  Verdict verdict = Verdict::Same;
  /// Why it was skipped, or failed.
  std::string reason;
  std::vector<OutputComparison> outputs;
  /// The frame that the verdict is of: the first that is not the same, else the last.
  uint32_t frame = 0;
};

struct CheckReport {
  Signature signature;
  std::vector<Finding> findings;
  /// The reference's assertions and prints.
  KernelMessages messages;
  /// The reference sampled the grid if these differ.
  uint64_t workgroupsRun = 0;
  uint64_t workgroupsInAll = 0;
  std::vector<CheckRow> rows;
  /// From loading the inputs, and from the reference.
  std::vector<Diagnostic> notes;
  /// The `cautionsOf` the user's own choices.
  std::vector<Diagnostic> cautions;
  /// Fewer than were asked for, if one left no result.
  uint32_t framesRun = 0;

  /// No undefined behaviour, no failed assertion, and no row that differs or failed.
  bool passed() const;
};

struct CheckOptions {
  std::optional<double> tolerance;
  /// A larger grid is sampled by workgroup; 0 runs it all.
  uint64_t maxInvocations = 65536;
  /// Called before each step, with the steps done and the steps in all.
  std::function<void(size_t, size_t)> progress;
  uint32_t frames = 1;
};

/// Every frame starts from what the reference left in the one before, so allowed errors do not add up.
CheckReport check(const Workbench &bench, const Variant &variant, const InputSpec &spec,
                  const CheckOptions &options = {});

/// A finding as an error, or as a note if it is defined behaviour, with its invocation and its count.
Diagnostic toDiagnostic(const Finding &finding);
/// One sentence on how much of the grid the reference ran; empty if it ran all.
std::string samplingNote(const CheckReport &report);

} // namespace texel
