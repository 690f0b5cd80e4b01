#include "app/model/diff/SourceMap.h"

#include "app/model/diff/Align.h"
#include "app/model/diff/Scan.h"

namespace texel {
namespace {

std::vector<size_t> hashesOf(std::string_view text) {
  std::vector<size_t> hashes;
  for (std::string_view line : split(text, '\n'))
    hashes.push_back(hashOf(line));
  return hashes;
}

} // namespace

SourceMap::SourceMap(std::string_view a, std::string_view b) {
  if (a == b)
    return;
  std::vector<size_t> linesA = hashesOf(a);
  std::vector<size_t> linesB = hashesOf(b);
  places_.resize(linesA.size() + 1);
  uint32_t next = 1;
  // Lines that differ are paired too, where nothing better is: one is then an edit of the other.
  for (Pairing pair :
       align(linesA, linesB, [&](int32_t i, int32_t j) { return linesA[i] == linesB[j] ? 64 : 1; })) {
    if (pair.both())
      places_[pair.a + 1] = next;
    if ((!pair.both() || linesA[pair.a] != linesB[pair.b]) && (edited_.empty() || edited_.back() != next))
      edited_.push_back(next);
    next += pair.b >= 0 ? 1 : 0;
  }
}

uint32_t SourceMap::inB(uint32_t lineOfA) const {
  return places_.empty() ? lineOfA : lineOfA < places_.size() ? places_[lineOfA] : 0;
}

} // namespace texel
