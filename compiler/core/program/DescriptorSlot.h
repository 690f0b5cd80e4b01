// Where a descriptor is bound.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace texel {

struct DescriptorSlot {
  uint32_t set = 0;
  uint32_t binding = 0;
  auto operator<=>(const DescriptorSlot &) const = default;
};

/// The highest set and binding that may be asked for. A driver's work grows with both.
constexpr DescriptorSlot kLastSlot = {31, 65535};

/// `1:4`, as `--binding` takes it.
inline std::string toString(DescriptorSlot slot) {
  return std::to_string(slot.set) + ":" + std::to_string(slot.binding);
}

} // namespace texel
