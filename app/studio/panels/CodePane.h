// What the panes of generated code have in common: their strip, the choice of a kernel, and the diff.
#pragma once

#include "app/studio/Ui.h"

namespace texel {

/// What a pane has to show. Either part may be null.
struct CodeContent {
  /// For its landmarks.
  const char *name = "";
  Syntax syntax = Syntax::Spirv;
  std::shared_ptr<const ProgramCode> code;
  std::shared_ptr<const CodeComparison> comparison;
  /// Whether the comparison is shown in place of the code.
  bool compares = false;
};

/// Turns to the kernel that the cursor has moved into, or to one that differs. Call it once a frame.
void followKernel(Ui &ui);

/// The tabs, the kernel picker, the counts, and the buttons that step through the changes.
void drawCodeStrip(Ui &ui, Pane pane, const CodeContent &content, DiffView &view);

/// The chosen kernel's diff. Fills the rest of the window.
void drawKernelDiff(Ui &ui, Pane pane, const CodeContent &content, DiffView &view, const DiffStyle &style);
/// The style of a diff of A against B.
DiffStyle variantStyle(const Ui &ui, Syntax syntax, uint32_t litLine);

/// The place of the chosen kernel among these; 0 if it is not among them.
template <class Kernels> size_t chosenKernel(const Ui &ui, const Kernels &kernels) {
  auto found =
      std::ranges::find_if(kernels, [&](const auto &kernel) { return kernel.name == ui.code.kernel; });
  return found != kernels.end() ? found - kernels.begin() : 0;
}

} // namespace texel
