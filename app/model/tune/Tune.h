// Finds the fastest choices for a kernel or a pipeline on one device.
#pragma once

#include "app/model/variant/Variant.h"

namespace texel {

struct TuneCandidate {
  /// The variant's own choices, with what the search set.
  Choices choices;
  /// `choices` as flags; empty if there are none.
  std::string flags;
  /// What the compiler made of them: `32x4, block 1x8, src=fetch dst=buffer`.
  std::string summary;
  /// The variant as it was given, where the cost model decides.
  bool isDefault = false;
  /// The build that all outputs are checked against: no coarsening, staging, gathers or hoisting.
  bool isPlain = false;
  /// Scaled by any change in the device's speed since it was taken; see Drift.h.
  Timing timing;
  /// Of each kernel, for the leading candidates of a finished search. Empty where the driver has none.
  std::vector<DriverStatistic> statistics;
  /// Why it is not in the ranking: its output differs, or it failed to run.
  std::string problem;
};

struct TuneReport {
  /// Fastest first. Each one's output is the same as the plain build's.
  std::vector<TuneCandidate> ranking;
  std::vector<TuneCandidate> rejected;
  /// Choices that the compiler refused, or that gave the code of another candidate.
  uint32_t skipped = 0;
  /// Whether the time ran out before the search had nothing more to try.
  bool outOfTime = false;
  double seconds = 0;
  /// The `cautionsOf` the variant as given.
  std::vector<Diagnostic> cautions;

  /// A finished search has at least one candidate.
  const TuneCandidate &winner() const { return ranking.front(); }
};

struct TuneOptions {
  /// The search starts nothing that it expects to end later than this.
  double seconds = 12;
  /// As `--tolerance`.
  std::optional<double> tolerance;
  /// Called on the searching thread with the share done, from 0 to 1, and the candidates so far.
  std::function<void(double done, const TuneReport &soFar)> progress;
  /// See RunOptions.
  std::map<uint32_t, Resource> resident;
  /// Candidates are checked on each of this many frames, and timed on the last.
  uint32_t frames = 1;
};

/// Searches the grouping of launches, modes, workgroups, blocks, staging, gathers, hoisting and constant
/// sizes; what the variant's choices fix stays fixed. Cancel it as Workbench says. Throws Error if the
/// variant itself does not compile or run. A Device with `allFeatures` is quickest.
TuneReport tune(const Workbench &bench, Prepared prepared, const TuneOptions &options = {});

} // namespace texel
