// Finds a command by a few of its letters, goes to a line, or takes a new name.
#include "app/studio/Actions.h"
#include "app/studio/dialogs/Dialogs.h"

#include <strings.h>

namespace texel {
namespace {

constexpr size_t kVisibleCommands = 12;

bool holdsWords(const std::string &title, std::string_view typed) {
  return std::ranges::all_of(split(typed, ' '), [&](std::string_view word) {
    return strcasestr(title.c_str(), std::string(word).c_str()) != nullptr;
  });
}

} // namespace

void drawPalette(Ui &ui) {
  if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown())
    ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  constexpr std::string_view kHints[] = {"Type a command", "Go to line", "The new name"};
  textBox("palette", ui.paletteText, kHints[static_cast<size_t>(ui.paletteUse)],
          ImGuiInputTextFlags_AutoSelectAll);
  bool entered = ui.take(Key::Enter);
  if (entered && ui.paletteUse == PaletteUse::Line)
    ui.goTo({"", parseNumber<uint32_t>(ui.paletteText).value_or(0)});
  if (entered && ui.paletteUse == PaletteUse::Rename)
    ui.work.rewriter.rename(ui.paletteText);
  if (ui.paletteUse != PaletteUse::Command) {
    ui.dialog = entered ? Dialog::None : ui.dialog;
    return;
  }
  if (ImGui::IsItemEdited())
    ui.highlighted = 0;
  std::vector<const Action *> found;
  for (const MenuEntries &menu : menus())
    for (const Action &action : menu.actions)
      if (!action.title.empty() && action.isEnabled(ui) &&
          holdsWords(cat(menu.title, ' ', action.title), ui.paletteText))
        found.push_back(&action);
  if (found.empty())
    return text("No such command", color::kDim);
  ui.highlighted =
      (ui.highlighted + (ui.take(Key::Down) ? 1 : 0) + (ui.take(Key::Up) ? found.size() - 1 : 0)) %
      found.size();
  size_t first = ui.highlighted < kVisibleCommands ? 0 : ui.highlighted + 1 - kVisibleCommands;
  const Action *chosen = entered ? found[ui.highlighted] : nullptr;
  for (size_t index = first; index < std::min(first + kVisibleCommands, found.size()); ++index) {
    Box room = remainingBox();
    if (listRow(index, index == ui.highlighted))
      chosen = found[index];
    drawText(room.min + ImVec2(px(4), 0), found[index]->title, color::kText);
    drawText({room.max.x - widthOf(found[index]->key()) - px(4), room.min.y}, found[index]->key(),
             color::kDim);
  }
  if (chosen != nullptr) {
    ui.dialog = Dialog::None;
    chosen->run(ui);
  }
}

} // namespace texel
