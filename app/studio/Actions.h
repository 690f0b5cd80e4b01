// Every command, with its key. The menus, the palette and the buttons all draw on this one table.
#pragma once

#include "app/studio/Ui.h"

namespace texel {

/// Where the keyboard must be for a key to count.
enum class Scope : uint8_t { Anywhere, AnyCode, Source, Preview };

struct Action {
  std::string_view title;
  /// As it is shown: `Ctrl+Shift+S`, `F5`, or one typed character. Further keys follow after spaces.
  std::string_view keys;
  void (*run)(Ui &ui);
  Scope scope = Scope::Anywhere;
  /// Null for always.
  bool (*enabled)(const Ui &ui) = nullptr;
  /// For one that is a switch.
  bool (*isOn)(const Ui &ui) = nullptr;

  std::string_view key() const { return keys.substr(0, keys.find(' ')); }
  bool isEnabled(const Ui &ui) const { return enabled == nullptr || enabled(ui); }
};

struct MenuEntries {
  const char *title;
  /// One with no title is a separator.
  std::span<const Action> actions;
};

std::span<const MenuEntries> menus();

/// Runs the actions whose keys were pressed.
void dispatchKeys(Ui &ui);

/// A menu of the actions with these titles, at the pointer; an empty one is a separator. Call it in every
/// frame.
void contextMenu(Ui &ui, const char *name, bool opens, std::initializer_list<std::string_view> titles);
/// An entry of an open menu.
void menuItem(Ui &ui, const Action &action);

/// Controls for the action of this title, with its key in their tooltip.
void actionButton(Ui &ui, std::string_view title, std::string_view shown,
                  Emphasis emphasis = Emphasis::Normal);
void actionIcon(Ui &ui, std::string_view title, Icon icon, bool on = false);

} // namespace texel
