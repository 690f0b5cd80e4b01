// Compares a variant's results with files that were saved earlier.
#pragma once

#include "app/model/compare/VariantDiff.h"

namespace texel {

struct Expectation {
  /// Empty for the only output.
  std::string output;
  /// A sequence has a file for each frame; any other is of the last.
  std::string file;
};

struct StoredComparison : OutputComparison {
  /// The first that differs, else the last.
  std::string file;
  uint32_t frame = 0;
};

struct StoredDiff {
  Signature signature;
  uint32_t frames = 1;
  std::vector<StoredComparison> outputs;
  std::vector<Diagnostic> notes;
  std::vector<Diagnostic> cautions;
};

/// A result counts as far as its file could hold it, so what `run --out` wrote is the same as the result.
/// Without `frames`, as many run as the sequences have. Throws Error.
StoredDiff diffStored(const Workbench &bench, const Variant &variant, const InputSpec &spec,
                      std::span<const Expectation> expectations, std::optional<double> tolerance,
                      std::optional<uint32_t> frames);

} // namespace texel
