// The benchmark's results, as Markdown.
#pragma once

#include "tests/benchmarks/kernels/Case.h"

namespace texel::bench {

/// One kernel on one format. All five were timed together.
struct Row {
  std::string kernel;
  Format format = Format::Rgba8;
  Entry plain;
  Entry hand;
  Entry untuned;
  Entry tuned;
  /// The plain GLSL, through Texel with no flags.
  Entry imported;
};

void printHeading();
void printRow(const Row &row);
/// The geometric means, the worst ratios, and the copy's share of the best bandwidth.
void printSummary(const std::vector<Row> &rows);

} // namespace texel::bench
