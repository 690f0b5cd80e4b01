// What the compiler decided, and why.
#include "app/studio/panels/Panels.h"

namespace texel {

void drawNotes(Ui &ui) {
  constexpr ImU32 kByTopic[] = {color::kAccent, color::rgb(0xC99CF2), color::rgb(0x62CFC5),
                                color::kFaint,  color::kWarning,      color::rgb(0xE8A87C)};
  if (ui.build() == nullptr)
    return placeholder("The compiler's decisions appear once the text compiles.");
  const std::vector<Kernel> &kernels = ui.build()->program.kernels;
  size_t index = 0;
  for (const Kernel &kernel : kernels) {
    if (kernels.size() > 1)
      heading(kernel.signature.name);
    for (const Note &note : kernel.notes)
      locatedRow(ui, index++, kByTopic[static_cast<size_t>(note.topic)], note.location, note.message);
  }
  if (index == 0)
    placeholder("The compiler had nothing to decide.");
}

} // namespace texel
