#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

std::pair<std::string, ImU32> stateOf(const Ui &ui) {
  const Session &session = ui.work.session;
  if (!session.b().buildErrors.empty())
    return {"Does not compile", color::kError};
  if (ui.build() == nullptr)
    return {"Compiling…", color::kWarning};
  if (session.held)
    return {"Compiled, and not run", color::kWarning};
  if (session.running() && !session.playing)
    return {"Running…", color::kWarning};
  if (!session.b().runErrors.empty())
    return {"The run failed", color::kError};
  return {cat("Compiled in ", formatTime(ui.build()->milliseconds)), color::kGood};
}

} // namespace

void drawStatusBar(Ui &ui) {
  Box box = remainingBox();
  ImGui::GetWindowDrawList()->AddRectFilled(box.min, {box.max.x, box.min.y + px(1)}, color::kBorder);
  float y = box.center().y - (ImGui::GetFontSize() / 2) + 1;
  auto [state, tint] = stateOf(ui);
  drawIcon(Icon::Dot, {px(14), box.center().y + 1}, tint);
  drawText({px(26), y}, state, color::kDim);

  TextPosition cursor = ui.editor().cursor();
  std::string target =
      ui.build() != nullptr && !ui.work.session.choices.target.empty() ? ui.build()->target().name : "";
  float right = box.max.x - px(10);
  for (const std::string &item :
       {ui.work.device().name, target.empty() ? "" : cat("Target ", fileNameOf(target)),
        cat("Line ", cursor.line + 1, ", column ",
            columnOf(ui.editor().buffer().line(cursor.line), cursor.byte) + 1)}) {
    std::string shown = elided(item, box.size().x / 4);
    drawText({right - widthOf(shown), y}, shown, color::kDim);
    right -= shown.empty() ? 0 : widthOf(shown) + px(24);
  }
  if (std::vector<std::string> changes = resultChanges(ui.work.session.choices); !changes.empty())
    drawText({px(190), y}, elided(join(changes, " "), right - px(190)), color::kWarning);
}

void drawNotices(Ui &ui, ImVec2 bottomRight) {
  const std::vector<Notice> &notices = ui.work.notices.all();
  if (!anyPopupOpen() && ui.take(Key::Escape))
    ui.work.notices.clear();
  if (notices.empty())
    return;
  ImGui::SetNextWindowPos(bottomRight - ImVec2(px(12), px(12)), ImGuiCond_Always, {1, 1});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, color::kPopup);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(6));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  ImGui::Begin("notices", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoNav);
  float width = 0;
  for (const Notice &notice : notices)
    width = std::min(std::max(width, widthOf(notice.text) + px(36)), px(400));
  for (size_t index = 0; index < notices.size(); ++index) {
    ImGui::Dummy({px(12), ImGui::GetFrameHeight()});
    drawIcon(Icon::Dot, lastItemBox().center(), color::of(notices[index].severity));
    ImGui::SameLine();
    ImGui::PushTextWrapPos(width);
    label(notices[index].text, color::kText);
    ImGui::PopTextWrapPos();
    ImGui::SameLine(width);
    if (iconButton(Icon::Close, cat("dismiss/", index), "Dismiss   Esc"))
      ui.work.notices.dismiss(index);
  }
  ImGui::End();
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor();
}

} // namespace texel
