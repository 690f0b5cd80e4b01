#include "compiler/emit/cross/FlatSlots.h"

namespace texel {

FlatSlots::FlatSlots(const Shader &shader) {
  std::set<DescriptorSlot> slots;
  for (size_t i = 0; i < shader.bindings.size(); ++i)
    slots.insert(shader.slotOf(i));
  starts_[0] = 0;
  for (DescriptorSlot slot : slots) {
    starts_.try_emplace(slot.set, end_);
    end_ = numberOf(slot) + 1;
  }
}

std::string FlatSlots::comments() const {
  std::string lines;
  for (auto [set, start] : starts_)
    if (set != 0)
      lines += cat("// Binding n of set ", set, " is number ", start, " + n.\n");
  return lines;
}

} // namespace texel
