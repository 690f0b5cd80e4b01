// Each launch of the last run with its time, and the picture after it.
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawFrame(Ui &ui, const Filmstrip::Frame &frame, ImVec2 size) {
  Preview &preview = ui.work.preview;
  const std::string &name = frame.picture.name;
  bool selected = preview.selected == name;
  if (ImGui::InvisibleButton(name.c_str(), size)) {
    preview.selected = selected ? "" : name;
    preview.level = frame.level;
    ui.link(frame.launch.line, Pane::Reports);
  }
  mark(cat("thumbnail/", name));
  tooltip(cat(frame.picture.argument.name, " after ", frame.kernel, ", ", frame.picture.summary()));
  if (!ImGui::IsItemVisible())
    return;
  ImDrawList &list = *ImGui::GetWindowDrawList();
  Box room = lastItemBox();
  room.max.y -= ImGui::GetFontSize() + px(2);
  Dim3 extent = extentOf(frame.thumbnail.layout().shape);
  ImVec2 texels{static_cast<float>(extent[0]), static_cast<float>(extent[1])};
  ImVec2 half = texels * (std::min(room.size().x / texels.x, room.size().y / texels.y) / 2);
  half.y = std::max(half.y, px(6));
  list.AddRectFilled(room.min, room.max, color::kChrome);
  drawPicture(ui, {frame.thumbnail, frame.serial}, extent, {room.center() - half, room.center() + half},
              {list.GetClipRectMin(), list.GetClipRectMax()});
  if (selected || ImGui::IsItemHovered())
    list.AddRect(room.min, room.max, selected ? color::kAccent : color::kFaint);
  drawText({room.min.x, room.max.y + px(1)}, elided(name, size.x), selected ? color::kAccent : color::kDim);
}

void drawStrip(Ui &ui) {
  const Filmstrip &strip = ui.work.filmstrip;
  showErrors(strip.errors());
  ImVec2 size{px(76), px(58) + ImGui::GetFontSize()};
  ImGui::BeginChild("strip", {0, size.y + ImGui::GetStyle().ScrollbarSize + px(2)}, 0,
                    ImGuiWindowFlags_HorizontalScrollbar);
  for (const Filmstrip::Frame &frame : strip.frames()) {
    drawFrame(ui, frame, size);
    ImGui::SameLine();
  }
  if (strip.launchesLeftOut() != 0)
    text(cat("The last ", strip.launchesLeftOut(), " launches\nwould take too much memory."), color::kDim);
  ImGui::EndChild();
}

} // namespace

void drawLaunches(Ui &ui) {
  const std::shared_ptr<const Outcome> &outcome = ui.work.session.b().outcome;
  if (!outcome)
    return placeholder("The launches appear once the text has run.");
  const RunResult &result = outcome->result;
  if (outcome->build().signature().isPipeline)
    drawStrip(ui);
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
    text(cat(result.passes.size(), " launches in ", formatTime(result.milliseconds)), color::kDim);
}

} // namespace texel
