#include "app/model/diff/Align.h"

#include <algorithm>
#include <unordered_map>

namespace texel {
namespace {

/// How many pairs of items are weighed at once without looking for a cut, and at most.
constexpr size_t kFewCells = size_t{1} << 18U;
constexpr size_t kMaxCells = size_t{1} << 22U;
/// For a pair that is followed by another.
constexpr int kRunBonus = 2;

struct Range {
  int32_t first = 0;
  int32_t end = 0;
  size_t size() const { return end - first; }
  int32_t middle() const { return first + ((end - first) / 2); }
};

/// The longest subsequence that rises in B too.
std::vector<Pairing> longestRising(const std::vector<Pairing> &pairs) {
  std::vector<int32_t> tails;
  std::vector<int32_t> before(pairs.size());
  for (int32_t i = 0; i < std::ssize(pairs); ++i) {
    auto place = std::ranges::lower_bound(tails, pairs[i].b, {}, [&](int32_t tail) { return pairs[tail].b; });
    before[i] = place == tails.begin() ? -1 : *(place - 1);
    if (place == tails.end())
      tails.push_back(i);
    else
      *place = i;
  }
  std::vector<Pairing> rising;
  for (int32_t i = tails.empty() ? -1 : tails.back(); i >= 0; i = before[i])
    rising.push_back(pairs[i]);
  std::ranges::reverse(rising);
  return rising;
}

class Aligner {
public:
  Aligner(std::span<const size_t> keysA, std::span<const size_t> keysB, const Affinity &affinity)
      : keysA_(keysA), keysB_(keysB), affinity_(affinity) {}

  std::vector<Pairing> run() && {
    divide({0, static_cast<int32_t>(keysA_.size())}, {0, static_cast<int32_t>(keysB_.size())});
    return std::move(result_);
  }

private:
  enum class Step : uint8_t { Pair, SkipA, SkipB };

  void divide(Range a, Range b) {
    if (a.size() * b.size() <= kFewCells)
      return weigh(a, b);
    std::vector<Pairing> anchors =
        longestRising(uniquePairs(keysA_.subspan(a.first, a.size()), keysB_.subspan(b.first, b.size())));
    if (anchors.empty() && a.size() * b.size() <= kMaxCells)
      return weigh(a, b);
    if (anchors.empty()) {
      divide({a.first, a.middle()}, {b.first, b.middle()});
      return divide({a.middle(), a.end}, {b.middle(), b.end});
    }
    Pairing origin{a.first, b.first};
    for (Pairing anchor : anchors) {
      divide({a.first, origin.a + anchor.a}, {b.first, origin.b + anchor.b});
      a.first = origin.a + anchor.a + 1;
      b.first = origin.b + anchor.b + 1;
      weigh({a.first - 1, a.first}, {b.first - 1, b.first});
    }
    divide(a, b);
  }

  /// Fills the table from the ends, so that following it from the start takes the earliest of equal pairs.
  void weigh(Range a, Range b) {
    size_t width = b.size() + 1;
    std::vector<Step> steps((a.size() + 1) * width, Step::SkipB);
    std::vector<int> below(width);
    std::vector<int> row(width);
    for (size_t i = a.size(); i-- > 0; std::swap(row, below)) {
      steps[(i * width) + b.size()] = Step::SkipA;
      for (size_t j = b.size(); j-- > 0;) {
        Step step = below[j] >= row[j + 1] ? Step::SkipA : Step::SkipB;
        row[j] = std::max(below[j], row[j + 1]);
        if (int gain = affinity_(a.first + static_cast<int32_t>(i), b.first + static_cast<int32_t>(j));
            gain > 0) {
          gain += below[j + 1] + (steps[((i + 1) * width) + j + 1] == Step::Pair ? kRunBonus : 0);
          step = gain >= row[j] ? Step::Pair : step;
          row[j] = std::max(row[j], gain);
        }
        steps[(i * width) + j] = step;
      }
    }
    for (int32_t i = a.first, j = b.first; i < a.end || j < b.end;) {
      Step step = steps[((i - a.first) * width) + (j - b.first)];
      result_.push_back({step == Step::SkipB ? -1 : i++, step == Step::SkipA ? -1 : j++});
    }
  }

  std::span<const size_t> keysA_;
  std::span<const size_t> keysB_;
  const Affinity &affinity_;
  std::vector<Pairing> result_;
};

} // namespace

std::vector<Pairing> uniquePairs(std::span<const size_t> keysA, std::span<const size_t> keysB) {
  // A repeated key has the place -1.
  auto placesOf = [](std::span<const size_t> keys) {
    std::unordered_map<size_t, int32_t> places;
    for (int32_t i = 0; i < std::ssize(keys); ++i)
      if (auto [place, fresh] = places.emplace(keys[i], i); !fresh)
        place->second = -1;
    return places;
  };
  std::unordered_map<size_t, int32_t> inA = placesOf(keysA);
  std::unordered_map<size_t, int32_t> inB = placesOf(keysB);
  std::vector<Pairing> pairs;
  for (size_t key : keysA)
    if (auto other = inB.find(key); other != inB.end() && other->second >= 0 && inA[key] >= 0)
      pairs.push_back({inA[key], other->second});
  return pairs;
}

std::vector<Pairing> align(std::span<const size_t> keysA, std::span<const size_t> keysB,
                           const Affinity &affinity) {
  return Aligner(keysA, keysB, affinity).run();
}

} // namespace texel
