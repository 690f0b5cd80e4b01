// The benchmark's results, as Markdown.
#pragma once

#include "tests/benchmarks/kernels/Case.h"

namespace texel::bench {

/// One kernel on one format. All four were timed together.
struct Row {
  std::string kernel;
  Format format = Format::Rgba8;
  Entry plain;
  Entry hand;
  Entry untuned;
  Entry tuned;
};

void printHeading();
void printRow(const Row &row);
/// The geometric means, the worst ratios, and the copy's share of the best bandwidth.
void printSummary(const std::vector<Row> &rows);

} // namespace texel::bench
