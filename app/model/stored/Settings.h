// What the studio remembers from one start to the next.
#pragma once

#include "compiler/core/program/Kernel.h"

namespace texel {

struct OpenTab {
  /// A project: the user's own, or else one that the studio keeps for the tab.
  std::string project;
  bool isUsers = false;
  bool active = false;
  /// The cursor's line and byte, and the first line in view; all from 0.
  uint32_t line = 0;
  uint32_t byte = 0;
  uint32_t top = 0;
  bool operator==(const OpenTab &) const = default;
};

struct Settings {
  static constexpr double kMinZoom = 0.6;
  static constexpr double kMaxZoom = 3;

  /// For each splitter that was moved, the share of its first side.
  std::map<std::string, double> splits;
  /// Newest first.
  std::vector<std::string> recentFiles;
  /// On top of the desktop's scale.
  double zoom = 1;
  /// 0 until it is known.
  int windowWidth = 0;
  int windowHeight = 0;
  /// The language beside the SPIR-V.
  Language language = Language::Glsl;
  bool foldBoilerplate = true;
  bool wrapLines = false;
  bool lightTheme = false;
  /// In the order of their tabs, when the studio last closed.
  std::vector<OpenTab> tabs;

  void addRecent(const std::string &path);
  bool operator==(const Settings &) const = default;
};

/// `texel` in the folder that an XDG variable names, else in `fallback` below the home folder.
std::string userFolder(const char *variable, std::string_view fallback);
std::string settingsPath();

/// What is missing, damaged or of another version gives the defaults.
Settings loadSettings(const std::string &path);
/// Throws Error.
void saveSettings(const Settings &settings, const std::string &path);

} // namespace texel
