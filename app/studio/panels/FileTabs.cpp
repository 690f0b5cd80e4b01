// The open files, above the source.
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {

void drawFileTabs(Ui &ui, float room) {
  StudioModel &work = ui.work;
  std::vector<Option> files;
  float needed = 0;
  for (size_t index = 0; index < work.tabCount(); ++index) {
    files.push_back({work.documentOf(index).title(), work.documentOf(index).path()});
    needed += widthOf(files.back().title) + px(work.modified(index) ? 30 : 18);
  }
  room -= ImGui::GetFrameHeight() + px(4);
  std::optional<size_t> chosen;
  bool closes = false;
  if (needed > room) {
    for (size_t index = 0; index < files.size(); ++index)
      files[index].title += work.modified(index) ? "  •" : "";
    ImGui::SetNextItemWidth(std::min(room, px(260)));
    chosen = picker("files", files[work.activeTab()].title, [&] { return files; });
    ImGui::SameLine();
  }
  for (size_t index = 0; index < files.size() && needed <= room; ++index) {
    ImGui::PushID(static_cast<int>(index));
    bool pressed = tab(files[index].title, index == work.activeTab(), ui.focus == Pane::Source,
                       work.modified(index) ? "•" : "", color::kWarning);
    tooltip(files[index].help);
    closes = closes || ImGui::IsItemClicked(ImGuiMouseButton_Middle);
    chosen = pressed || ImGui::IsItemClicked(ImGuiMouseButton_Middle) ? index : chosen;
    ImGui::PopID();
  }
  actionIcon(ui, "Close the tab", Icon::Close);
  if (!chosen)
    return;
  work.switchTo(*chosen);
  ui.focusOn(Pane::Source);
  if (closes)
    ui.afterSaving([&work] { work.closeTab(); });
}

} // namespace texel
