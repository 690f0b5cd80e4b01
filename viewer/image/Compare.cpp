#include "viewer/image/Compare.h"

#include "compiler/core/pixels/Codec.h"
#include "viewer/image/TexelReader.h"

#include <algorithm>
#include <cmath>
#include <list>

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

bool isCovered(const CompareOptions &options, size_t index) {
  return options.covered.empty() || (index < options.covered.size() && options.covered[index] != 0);
}

uint32_t levelsOf(const Contents &contents) {
  const auto *image = std::get_if<Image>(&contents);
  return image ? image->levels : 1;
}

/// For each channel, the size under which errors count as absolute: that of its greatest value, up to 1.
/// `before` counts the elements of earlier levels.
Texel floorsOf(TexelReader &a, TexelReader &b, uint32_t channels, const CompareOptions &options,
               size_t before) {
  Texel floors{};
  auto settled = [&] {
    return std::all_of(floors.begin(), floors.begin() + channels, [](double size) { return size == 1; });
  };
  for (size_t first = 0; first < a.size() && !settled(); first += kTexelBatch)
    for (std::span<Texel> texels : {a.read(first), b.read(first)})
      for (size_t i = 0; i < texels.size(); ++i)
        for (uint32_t c = 0; c < channels && isCovered(options, before + first + i); ++c)
          if (std::isfinite(texels[i][c]))
            floors[c] = std::clamp(std::abs(texels[i][c]), floors[c], 1.0);
  return floors;
}

/// Holds pairs of lanes to the rule, and sums up their errors.
class Judge {
public:
  Judge(const CompareOptions &options, const FormatInfo *quantised, bool integers, const Texel &floors)
      : options_(options), quantised_(quantised), integers_(integers), floors_(floors) {}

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

  /// Whether `b` is no further from `a` than `other` is, and so as right.
  bool isWithin(uint32_t channel, double a, double b, double other) const {
    if (!std::isfinite(a) || !std::isfinite(b) || !std::isfinite(other))
      return b == other || (std::isnan(b) && std::isnan(other));
    double reach = std::abs(other - a);
    double nearest = std::clamp(b, a - reach, a + reach);
    return reach > 0 && isClose(channel, nearest, b, std::abs(nearest - b));
  }

private:
  bool isClose(uint32_t channel, double a, double b, double error) const {
    if (integers_)
      return error <= options_.tolerance.value_or(0);
    double size = std::max(std::abs(a), std::abs(b));
    if (options_.tolerance)
      return error <= *options_.tolerance * std::max(size, 1.0);
    double scale = std::max(size, floors_[channel]);
    double slack = (options_.slack.scaled * scale) + (options_.slack.fixed * std::max(size, 1.0));
    // A device may flush denormals.
    if (error <= (kFloatTolerance * scale) + slack ||
        (error == size && size < std::numeric_limits<float>::min()))
      return true;
    if (!quantised_)
      return false;
    double nearer = a + std::copysign(slack, b - a);
    return std::abs(stepOf(*quantised_, channel, nearer) - stepOf(*quantised_, channel, b)) <= 1;
  }

  const CompareOptions &options_;
  const FormatInfo *quantised_;
  bool integers_;
  Texel floors_;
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

/// A comparison so far, over the levels before the next.
struct Progress {
  Comparison result;
  size_t elements = 0;
  uint64_t lanes = 0;
  double squaredErrors = 0;
  double peak = 1;
};

void compareLevel(const Contents &a, const Contents &b, uint32_t level, const CompareOptions &options,
                  uint32_t lanes, Progress &progress) {
  Comparison &result = progress.result;
  TexelReader readerA(a, level);
  TexelReader readerB(b, level);
  uint32_t channels = std::min(lanes, std::max(readerA.channels(), readerB.channels()));
  Judge judge(options, sharedQuantisedFormat(a, b), readerA.isInteger() && readerB.isInteger(),
              floorsOf(readerA, readerB, channels, options, progress.elements));
  std::list<TexelReader> otherReaders;
  for (const Contents *alternative : options.alternatives)
    otherReaders.emplace_back(*alternative, level);
  const auto *arrayA = std::get_if<Array>(&a);
  const auto *arrayB = std::get_if<Array>(&b);
  bool wide = arrayA && arrayB && arrayA->element == arrayB->element && readerA.isInteger() &&
              arrayA->element.bits > 53;

  for (size_t first = 0; first < readerA.size(); first += kTexelBatch) {
    std::span<Texel> left = readerA.read(first);
    std::span<Texel> right = readerB.read(first);
    std::vector<std::span<Texel>> others;
    for (TexelReader &reader : otherReaders)
      others.push_back(reader.read(first));
    if (wide)
      takeWideDifferences(*arrayA, *arrayB, first, left, right);
    for (size_t i = 0, index = progress.elements + first; i < left.size(); ++i, ++index) {
      if (!isCovered(options, index))
        continue;
      Match match = Match::Exact;
      judge.largestError = 0;
      for (uint32_t c = 0; c < channels; ++c) {
        Match lane = judge.judge(c, left[i][c], right[i][c]);
        auto excuses = [&](std::span<Texel> other) {
          return judge.isWithin(c, left[i][c], right[i][c], other[i][c]);
        };
        bool excused = lane == Match::Different && !wide && std::ranges::any_of(others, excuses);
        match = std::max(match, excused ? Match::Inexact : lane);
      }
      ++result.compared;
      result.inexact += match == Match::Inexact;
      if (match == Match::Different && result.differing++ == 0) {
        result.first = index;
        result.firstLevel = level;
      }
      if (judge.largestError > result.largestError) {
        result.largestError = judge.largestError;
        result.worst = index;
      }
    }
  }
  progress.elements += readerA.size();
  progress.lanes = result.compared * channels;
  progress.squaredErrors += judge.squaredErrors;
  progress.peak = std::max(progress.peak, judge.peak);
}

} // namespace

Comparison compareContents(const Contents &a, const Contents &b, const CompareOptions &options,
                           uint32_t lanes) {
  if (std::string mismatch = mismatchOf(a, b); !mismatch.empty())
    return {.mismatch = mismatch};
  Progress progress{{.psnr = kInfinity}};
  bool equal = options.covered.empty() && a == b;
  const auto *image = std::get_if<Image>(&a);
  for (uint32_t level = 0; level < std::min(levelsOf(a), levelsOf(b)); ++level)
    if (equal)
      progress.result.compared +=
          elementCount(image ? levelShape(image->shape, image->kind, level) : shapeOf(a));
    else
      compareLevel(a, b, level, options, lanes, progress);
  if (progress.squaredErrors > 0)
    progress.result.psnr = (20 * std::log10(progress.peak)) -
                           (10 * std::log10(progress.squaredErrors / static_cast<double>(progress.lanes)));
  return progress.result;
}

} // namespace texel
