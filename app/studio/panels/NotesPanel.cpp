// What the compiler decided, and why.
#include "app/studio/panels/Panels.h"

namespace texel {

void drawNotes(Ui &ui) {
  const ImU32 byTopic[] = {
      color::kAccent,  color::of(TokenKind::Keyword), color::of(TokenKind::Type), color::kFaint,
      color::kWarning, color::of(TokenKind::Number)};
  if (ui.build() == nullptr)
    return placeholder("The compiler's decisions appear once the text compiles.");
  const std::vector<Kernel> &kernels = ui.build()->program.kernels;
  size_t index = 0;
  for (const Kernel &kernel : kernels) {
    if (kernels.size() > 1)
      heading(kernel.signature.name);
    for (const Note &note : kernel.notes)
      locatedRow(ui, index++, byTopic[static_cast<size_t>(note.topic)], note.location, note.message);
  }
  if (index == 0)
    placeholder("The compiler had nothing to decide.");
}

} // namespace texel
