// One numbering of all descriptors, for the languages that have no sets.
#pragma once

#include "compiler/core/program/Kernel.h"

namespace texel {

/// Set 0 keeps its numbers, and each later set starts after the last binding of those before it.
class FlatSlots {
public:
  explicit FlatSlots(const Shader &shader);

  uint32_t numberOf(DescriptorSlot slot) const { return starts_.at(slot.set) + slot.binding; }
  /// The first number after all.
  uint32_t end() const { return end_; }
  /// A line of comment for each set that starts past 0.
  std::string comments() const;

private:
  std::map<uint32_t, uint32_t> starts_;
  uint32_t end_ = 0;
};

} // namespace texel
