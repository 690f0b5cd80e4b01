#include "tests/benchmarks/kernels/Table.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace texel::bench {
namespace {

double speedUp(const Row &row, Entry Row::*texel, Entry Row::*glsl) {
  return (row.*glsl).timing.median / (row.*texel).timing.median;
}

void printRatios(const std::vector<Row> &rows, const char *title, Entry Row::*texel, Entry Row::*glsl) {
  double logs = 0;
  for (const Row &row : rows)
    logs += std::log(speedUp(row, texel, glsl));
  const Row &worst =
      *std::ranges::min_element(rows, {}, [&](const Row &row) { return speedUp(row, texel, glsl); });
  std::printf("- %s: %.3f in the geometric mean; at worst %.3f (%s)\n", title,
              std::exp(logs / static_cast<double>(rows.size())), speedUp(worst, texel, glsl),
              cat(worst.kernel, ", ", worst.format).c_str());
}

} // namespace

void printHeading() {
  std::puts("| kernel | format | plain GLSL | hand-tuned GLSL | Texel | Texel tuned | imported | plain / "
            "Texel | hand / tuned | plain / imported "
            "| spread | hand-tuned as | Texel as | tuned as | imported as "
            "|\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|---|---|---|");
}

void printRow(const Row &row) {
  double spread = 0;
  for (const Entry *entry : {&row.plain, &row.hand, &row.untuned, &row.tuned})
    spread = std::max(spread, entry->timing.spread() / entry->timing.median);
  std::printf("| %-9s | %-7s | %7.3f | %7.3f | %7.3f | %7.3f | %7.3f | %5.2f | %5.2f | %5.2f | %4.1f%% | %s "
              "| %s | %s | %s |\n",
              row.kernel.c_str(), cat(row.format).c_str(), row.plain.timing.median, row.hand.timing.median,
              row.untuned.timing.median, row.tuned.timing.median, row.imported.timing.median,
              speedUp(row, &Row::untuned, &Row::plain), speedUp(row, &Row::tuned, &Row::hand),
              speedUp(row, &Row::imported, &Row::plain), 100 * spread, row.hand.name.c_str(),
              row.untuned.name.c_str(), row.tuned.name.c_str(), row.imported.name.c_str());
  std::fflush(stdout);
}

void printSummary(const std::vector<Row> &rows) {
  if (rows.empty())
    return;
  std::puts("\nSpeed of Texel, as a multiple of GLSL's:");
  printRatios(rows, "with no flags, against plain", &Row::untuned, &Row::plain);
  printRatios(rows, "with no flags, against hand-tuned", &Row::untuned, &Row::hand);
  printRatios(rows, "tuned, against hand-tuned", &Row::tuned, &Row::hand);
  printRatios(rows, "the plain GLSL imported, against itself", &Row::imported, &Row::plain);
  double best = 0;
  for (const Row &row : rows)
    for (const Entry *entry : {&row.plain, &row.hand, &row.untuned, &row.tuned})
      best = std::max(best, entry->timing.gigabytesPerSecond());
  std::printf("\nThe best bandwidth of the run is %.0f GB/s.\n", best);
  for (const Row &row : rows)
    if (double reached = row.tuned.timing.gigabytesPerSecond(); row.kernel == "copy")
      std::printf("- The tuned copy of %s moves %.0f GB/s: %.1f%% of that.\n", cat(row.format).c_str(),
                  reached, 100 * reached / best);
}

} // namespace texel::bench
