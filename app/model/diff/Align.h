// Pairs the items of two sequences, keeping their order.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace texel {

/// An item of each side, from 0; -1 where a side has none.
struct Pairing {
  int32_t a = -1;
  int32_t b = -1;
  bool both() const { return a >= 0 && b >= 0; }
};

/// How well two items suit each other; 0 if they must not be paired.
using Affinity = std::function<int(int32_t a, int32_t b)>;

/// The pairs of items whose key occurs once on each side, in A's order.
std::vector<Pairing> uniquePairs(std::span<const size_t> keysA, std::span<const size_t> keysB);

/// Every item once, paired for the greatest sum of affinities; runs of pairs and early pairs are preferred.
/// That takes quadratic time, so long sequences are first cut at their `uniquePairs`.
std::vector<Pairing> align(std::span<const size_t> keysA, std::span<const size_t> keysB,
                           const Affinity &affinity);

} // namespace texel
