#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawRecentFiles(Ui &ui) {
  std::vector<std::string> files = ui.work.settings.recentFiles;
  bool open = ImGui::BeginMenu("Open recent", !files.empty());
  if (!open)
    return mark("menu/Open recent");
  for (size_t index = 0; index < files.size(); ++index) {
    ImGui::PushID(static_cast<int>(index));
    if (ImGui::MenuItem(fileNameOf(files[index]).c_str(), elided(folderOf(files[index]), px(320)).c_str()))
      ui.open(files[index]);
    mark(cat("recent/", fileNameOf(files[index])));
    ImGui::PopID();
  }
  ImGui::EndMenu();
}

void drawMenu(Ui &ui, const MenuEntries &menu) {
  for (const Action &action : menu.actions) {
    menuItem(ui, action);
    if (action.title == "Open…")
      drawRecentFiles(ui);
  }
}

void drawMenus(Ui &ui) {
  for (const MenuEntries &menu : menus()) {
    bool open = ImGui::IsPopupOpen(menu.title);
    bool another =
        std::ranges::any_of(menus(), [](const MenuEntries &each) { return ImGui::IsPopupOpen(each.title); });
    bool pressed = button(menu.title, open ? Emphasis::Normal : Emphasis::Quiet);
    bool reached = another && !open && ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenBlockedByPopup);
    if (pressed || reached || (!anyPopupOpen() && ui.take(static_cast<Key>(menu.title[0]), {.alt = true})))
      ImGui::OpenPopup(menu.title);
    ImVec2 corner{lastItemBox().min.x, lastItemBox().max.y + px(4)};
    ImGui::SameLine(0, 0);
    if (!ImGui::IsPopupOpen(menu.title))
      continue;
    ImGui::SetNextWindowPos(corner);
    ImGui::SetNextWindowSizeConstraints({0, 0}, ImGui::GetIO().DisplaySize - corner);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(10), px(7)));
    if (ImGui::BeginPopup(menu.title, ImGuiWindowFlags_NoMove)) {
      drawMenu(ui, menu);
      ImGui::EndPopup();
    }
    ImGui::PopStyleVar();
  }
}

} // namespace

void drawMenuBar(Ui &ui) {
  ImVec2 size = ImGui::GetWindowSize();
  ImGui::GetWindowDrawList()->AddRectFilled({0, size.y - px(1)}, size, color::kBorder);
  ImGui::SetCursorPosY(px(2));
  beginStrip(0);
  ImGui::Dummy({px(24), ImGui::GetFrameHeight()});
  drawIcon(Icon::Logo, lastItemBox().center(), 0);
  ImGui::SameLine();
  drawMenus(ui);

  bool pinned = ui.work.session.pinned.has_value();
  std::string_view pin = pinned ? "Unpin A" : "Pin as A";
  alignRight(buttonWidth("Examples") + buttonWidth(pin) + buttonWidth("Check") + buttonWidth("Tune") +
             (3 * px(4)));
  actionButton(ui, "Examples…", "Examples", Emphasis::Quiet);
  ImGui::SameLine();
  actionButton(ui, pinned ? "Unpin" : "Pin as variant A", pin, pinned ? Emphasis::On : Emphasis::Normal);
  ImGui::SameLine();
  actionButton(ui, "Check against the reference", "Check");
  ImGui::SameLine();
  actionButton(ui, "Tune for this device", "Tune");
  endStrip();
}

} // namespace texel
