#include "app/studio/Actions.h"

namespace texel {
namespace {

Keystroke parseKey(std::string_view text) {
  if (text.size() == 1)
    return {.character = static_cast<uint32_t>(text[0])};
  Keystroke stroke;
  for (auto [prefix, held] : {std::pair<std::string_view, bool *>{"Ctrl+", &stroke.modifiers.control},
                              {"Alt+", &stroke.modifiers.alt},
                              {"Shift+", &stroke.modifiers.shift}}) {
    *held = text.starts_with(prefix);
    text.remove_prefix(*held ? prefix.size() : 0);
  }
  static const std::map<std::string_view, Key> kNamed = {
      {"Space", Key::Space}, {"Enter", Key::Enter},   {"Up", Key::Up},
      {"Down", Key::Down},   {"Insert", Key::Insert}, {"Delete", Key::Delete},
      {"Tab", Key::Tab},     {"PageUp", Key::PageUp}, {"PageDown", Key::PageDown}};
  if (auto named = kNamed.find(text); named != kNamed.end())
    stroke.key = named->second;
  else if (text.size() == 1)
    stroke.key = static_cast<Key>(text[0]);
  else
    stroke.key =
        static_cast<Key>(static_cast<int>(Key::F1) - 1 + parseNumber<int>(text.substr(1)).value_or(1));
  return stroke;
}

bool inScope(const Ui &ui, Scope scope) {
  switch (scope) {
  case Scope::Anywhere:
    return !anyPopupOpen();
  case Scope::AnyCode:
    return ui.hasKeyboard(Pane::Source) || ui.hasKeyboard(Pane::Spirv) || ui.hasKeyboard(Pane::Shader);
  case Scope::Source:
    return ui.hasKeyboard(Pane::Source);
  case Scope::Preview:
    break;
  }
  return ui.hasKeyboard(Pane::Preview);
}

const Action *actionFor(const Ui &ui, const Keystroke &stroke) {
  for (const MenuEntries &menu : menus())
    for (const Action &action : menu.actions)
      for (std::string_view key : split(action.keys, ' '))
        if (!key.empty() && parseKey(key) == stroke && inScope(ui, action.scope))
          return &action;
  return nullptr;
}

const Action &actionTitled(std::string_view title) {
  for (const MenuEntries &menu : menus())
    for (const Action &action : menu.actions)
      if (action.title == title)
        return action;
  throw std::logic_error(cat("no action is titled ", title));
}

std::string helpOf(const Action &action) { return cat(action.title, "   ", action.key()); }

} // namespace

void dispatchKeys(Ui &ui) {
  std::erase_if(ui.input.keystrokes, [&](const Keystroke &stroke) {
    const Action *action = actionFor(ui, stroke);
    if (action != nullptr && action->isEnabled(ui))
      action->run(ui);
    return action != nullptr;
  });
}

void menuItem(Ui &ui, const Action &action) {
  if (action.title.empty())
    return ImGui::Separator();
  if (ImGui::MenuItem(std::string(action.title).c_str(), cat("   ", action.key()).c_str(),
                      action.isOn != nullptr && action.isOn(ui), action.isEnabled(ui)))
    action.run(ui);
  mark(cat("menu/", action.title));
}

void contextMenu(Ui &ui, const char *name, bool opens, std::initializer_list<std::string_view> titles) {
  if (opens)
    ImGui::OpenPopup(name);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(10), px(7)));
  if (ImGui::BeginPopup(name, ImGuiWindowFlags_NoMove)) {
    for (std::string_view title : titles)
      menuItem(ui, actionTitled(title));
    ImGui::EndPopup();
  }
  ImGui::PopStyleVar();
}

void actionButton(Ui &ui, std::string_view title, std::string_view shown, Emphasis emphasis) {
  const Action &action = actionTitled(title);
  if (button(shown, emphasis, helpOf(action), action.isEnabled(ui)))
    action.run(ui);
}

void actionIcon(Ui &ui, std::string_view title, Icon icon, bool on) {
  const Action &action = actionTitled(title);
  if (iconButton(icon, title, helpOf(action), on, action.isEnabled(ui)))
    action.run(ui);
}

} // namespace texel
