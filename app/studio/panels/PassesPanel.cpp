// Each launch of the last run with its time, and the intermediates.
#include "app/studio/panels/Panels.h"

namespace texel {

void drawPasses(Ui &ui) {
  const std::shared_ptr<const Outcome> &outcome = ui.work.session.b().outcome;
  if (!outcome)
    return placeholder("The passes appear once the text has run.");
  const RunResult &result = outcome->result;
  std::vector<Viewable> intermediates = viewablesOf(*outcome);
  std::erase_if(intermediates,
                [](const Viewable &viewable) { return viewable.role != MemrefRole::Intermediate; });
  for (const Viewable &made : intermediates) {
    if (&made != intermediates.data() &&
        lastItemBox().max.x + buttonWidth(made.name) + px(6) < remainingBox().max.x)
      ImGui::SameLine();
    if (button(made.name, ui.work.preview.selected == made.name ? Emphasis::On : Emphasis::Normal,
               cat("Show this intermediate, ", made.summary())))
      ui.work.preview.selected = made.name;
  }
  double slowest = 1e-9;
  for (const PassTime &pass : result.passes)
    slowest = std::max(slowest, pass.milliseconds);
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(result.passes.size()));
  while (clipper.Step())
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      const PassTime &pass = result.passes[index];
      Box room = remainingBox();
      float width = room.size().x;
      if (listRow(index, false))
        ui.goTo(pass.location);
      mark(cat("pass/", index));
      drawText(room.min, cat(index), color::kFaint);
      drawText(room.min + ImVec2(px(28), 0),
               elided(outcome->build().program.kernels[pass.kernel].signature.name, width * 0.34F - px(32)),
               color::kText);
      drawText(room.min + ImVec2(width * 0.34F, 0), toString(pass.grid), color::kDim);
      ImVec2 bar = room.min + ImVec2(std::floor(width * 0.54F), px(4));
      float length =
          std::max((width * 0.46F - px(70)) * static_cast<float>(pass.milliseconds / slowest), px(2));
      ImGui::GetWindowDrawList()->AddRectFilled(bar, bar + ImVec2(length, px(8)),
                                                color::faded(color::kAccent, 170), px(2));
      std::string time = formatTime(pass.milliseconds);
      drawText({room.max.x - widthOf(time), room.min.y}, time, color::kText);
    }
  if (result.passes.size() > 1)
    text(cat(result.passes.size(), " passes in ", formatTime(result.milliseconds)), color::kDim);
}

} // namespace texel
