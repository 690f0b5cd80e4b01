#include "viewer/image/Compare.h"

#include "compiler/core/pixels/Codec.h"
#include "viewer/image/TexelReader.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

constexpr double kFloatTolerance = 1e-5;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

enum class Match : uint8_t { Exact, Inexact, Different };

/// The format that both have, if it rounds more coarsely than a float.
const FormatInfo *sharedQuantisedFormat(const Contents &a, const Contents &b) {
  const auto *first = std::get_if<Image>(&a);
  const auto *second = std::get_if<Image>(&b);
  if (!first || !second || first->format != second->format)
    return nullptr;
  const FormatInfo &format = infoOf(infoOf(first->format).decoded);
  return format.isInteger() || format.bits[0] == 32 ? nullptr : &format;
}

/// Counts a format's values in order, from zero.
int64_t stepOf(const FormatInfo &format, uint32_t channel, double value) {
  int64_t step = encodeChannel(format, channel, std::abs(value));
  return value < 0 ? -step : step;
}

std::string mismatchOf(const Contents &a, const Contents &b) {
  if (shapeOf(a) != shapeOf(b))
    return cat("the shapes differ: ", join(shapeOf(a), "x"), " and ", join(shapeOf(b), "x"));
  const auto *first = std::get_if<Array>(&a);
  const auto *second = std::get_if<Array>(&b);
  if (first && second && first->element.lanes != second->element.lanes)
    return cat("the element types differ: ", toString(first->element), " and ", toString(second->element));
  return {};
}

/// Holds pairs of lanes to the rule, and sums up their errors.
class Judge {
public:
  Judge(const CompareOptions &options, const FormatInfo *quantised, bool integers)
      : options_(options), quantised_(quantised), integers_(integers) {}

  double squaredErrors = 0;
  double peak = 1;
  /// Of the lanes since it was last set to 0.
  double largestError = 0;

  Match judge(uint32_t channel, double a, double b) {
    if (std::isfinite(a))
      peak = std::max(peak, std::abs(a));
    if (a == b || (std::isnan(a) && std::isnan(b)))
      return a == 0 && std::signbit(a) != std::signbit(b) ? Match::Inexact : Match::Exact;
    if (!std::isfinite(a) || !std::isfinite(b)) {
      largestError = kInfinity;
      squaredErrors += peak * peak;
      return Match::Different;
    }
    double error = std::abs(a - b);
    largestError = std::max(largestError, error);
    squaredErrors += error * error;
    return isClose(channel, a, b, error) ? Match::Inexact : Match::Different;
  }

private:
  bool isClose(uint32_t channel, double a, double b, double error) const {
    if (integers_)
      return error <= options_.tolerance.value_or(0);
    double scale = std::max({1.0, std::abs(a), std::abs(b)});
    if (error <= options_.tolerance.value_or(kFloatTolerance + options_.slack) * scale)
      return true;
    if (options_.tolerance || !quantised_)
      return false;
    double nearer = a + std::copysign(options_.slack * scale, b - a);
    return std::abs(stepOf(*quantised_, channel, nearer) - stepOf(*quantised_, channel, b)) <= 1;
  }

  const CompareOptions &options_;
  const FormatInfo *quantised_;
  bool integers_;
};

/// Doubles cannot tell all 64-bit integers apart, so these are compared by their difference.
void takeWideDifferences(const Array &a, const Array &b, size_t first, std::span<Texel> left,
                         std::span<Texel> right) {
  size_t lane = first * a.element.lanes;
  for (size_t i = 0; i < left.size(); ++i)
    for (uint32_t c = 0; c < a.element.lanes; ++c, ++lane)
      if (uint64_t x = laneBits(a, lane), y = laneBits(b, lane); x != y && left[i][c] == right[i][c]) {
        left[i][c] = 0;
        right[i][c] = static_cast<double>(std::max(x, y) - std::min(x, y));
      }
}

} // namespace

Comparison compareContents(const Contents &a, const Contents &b, const CompareOptions &options,
                           uint32_t lanes) {
  Comparison result{.mismatch = mismatchOf(a, b)};
  if (!result.mismatch.empty())
    return result;
  result.psnr = kInfinity;
  if (options.covered.empty() && a == b) {
    result.compared = elementCount(shapeOf(a));
    return result;
  }
  TexelReader readerA(a);
  TexelReader readerB(b);
  uint32_t channels = std::min(lanes, std::max(readerA.channels(), readerB.channels()));
  Judge judge(options, sharedQuantisedFormat(a, b), readerA.isInteger() && readerB.isInteger());
  const auto *arrayA = std::get_if<Array>(&a);
  const auto *arrayB = std::get_if<Array>(&b);
  bool wide = arrayA && arrayB && arrayA->element == arrayB->element && readerA.isInteger() &&
              arrayA->element.bits > 53;

  for (size_t first = 0; first < readerA.size(); first += kTexelBatch) {
    std::span<Texel> left = readerA.read(first);
    std::span<Texel> right = readerB.read(first);
    if (wide)
      takeWideDifferences(*arrayA, *arrayB, first, left, right);
    for (size_t i = 0, index = first; i < left.size(); ++i, ++index) {
      if (!options.covered.empty() && (index >= options.covered.size() || options.covered[index] == 0))
        continue;
      Match match = Match::Exact;
      judge.largestError = 0;
      for (uint32_t c = 0; c < channels; ++c)
        match = std::max(match, judge.judge(c, left[i][c], right[i][c]));
      ++result.compared;
      result.inexact += match == Match::Inexact;
      if (match == Match::Different && result.differing++ == 0)
        result.first = index;
      if (judge.largestError > result.largestError) {
        result.largestError = judge.largestError;
        result.worst = index;
      }
    }
  }
  if (judge.squaredErrors > 0)
    result.psnr = (20 * std::log10(judge.peak)) -
                  (10 * std::log10(judge.squaredErrors / static_cast<double>(result.compared * channels)));
  return result;
}

} // namespace texel
