// What the user does to the window.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace texel {

/// GLFW's codes. A key that prints has the upper-case ASCII of what it prints in the user's layout.
// clang-format off
enum class Key : int16_t {
  None = 0, Space = 32,
  Escape = 256, Enter, Tab, Backspace, Insert, Delete, Right, Left, Down, Up, PageUp, PageDown, Home, End,
  F1 = 290, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
};
// clang-format on

struct Modifiers {
  bool control = false;
  bool shift = false;
  bool alt = false;
  bool operator==(const Modifiers &) const = default;
};

/// A key that was pressed or repeated, or else a typed character.
struct Keystroke {
  Key key = Key::None;
  Modifiers modifiers;
  uint32_t character = 0;
  bool operator==(const Keystroke &) const = default;
};

/// In the framebuffer's pixels.
struct PointerMove {
  float x = 0;
  float y = 0;
};

struct PointerButton {
  int button = 0;
  bool down = false;
  Modifiers modifiers;
};

struct Scroll {
  float x = 0;
  float y = 0;
  Modifiers modifiers;
};

struct FileDrop {
  std::vector<std::string> paths;
};

using InputEvent = std::variant<Keystroke, PointerMove, PointerButton, Scroll, FileDrop>;

/// What one frame of the interface acts on, besides what Dear ImGui holds.
struct FrameInput {
  std::vector<Keystroke> keystrokes;
  std::vector<std::string> droppedFiles;
};

} // namespace texel
