// Follows the lines of a source through an edit.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace texel {

/// Where the lines of A's source are in B's. Lines count from 1, and 0 is none.
class SourceMap {
public:
  /// Of one text with itself.
  SourceMap() = default;
  SourceMap(std::string_view a, std::string_view b);

  uint32_t inB(uint32_t lineOfA) const;
  /// The lines of B that are new or edited, or that follow a deleted one.
  const std::vector<uint32_t> &edited() const { return edited_; }

private:
  std::vector<uint32_t> places_;
  std::vector<uint32_t> edited_;
};

} // namespace texel
