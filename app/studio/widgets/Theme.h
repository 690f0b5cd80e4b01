// Colours, fonts and sizes.
#pragma once

#include "app/model/editor/Highlight.h"
#include "viewer/display/Gui.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace texel {

namespace color {

constexpr ImU32 rgb(uint32_t hex, uint32_t alpha = 255) {
  return IM_COL32(hex >> 16U, (hex >> 8U) & 255U, hex & 255U, alpha);
}
constexpr ImU32 faded(ImU32 color, uint32_t alpha) {
  return (color & ~IM_COL32_A_MASK) | (alpha << IM_COL32_A_SHIFT);
}

struct Palette {
  ImU32 pane = 0;
  ImU32 chrome = 0;
  ImU32 popup = 0;
  ImU32 border = 0;
  ImU32 field = 0;
  ImU32 hover = 0;
  ImU32 selected = 0;
  ImU32 selectedHover = 0;
  ImU32 text = 0;
  ImU32 dim = 0;
  ImU32 faint = 0;
  ImU32 accent = 0;
  ImU32 error = 0;
  ImU32 warning = 0;
  ImU32 good = 0;
  std::array<ImU32, 4> channels{};
  /// By TokenKind.
  std::array<ImU32, 11> tokens{};
};

/// The theme's, which `applyTheme` sets.
inline Palette current;
inline const ImU32 &kPane = current.pane;
inline const ImU32 &kChrome = current.chrome;
inline const ImU32 &kPopup = current.popup;
inline const ImU32 &kBorder = current.border;
inline const ImU32 &kField = current.field;
inline const ImU32 &kHover = current.hover;
inline const ImU32 &kSelected = current.selected;
inline const ImU32 &kSelectedHover = current.selectedHover;
inline const ImU32 &kText = current.text;
inline const ImU32 &kDim = current.dim;
inline const ImU32 &kFaint = current.faint;
inline const ImU32 &kAccent = current.accent;
inline const ImU32 &kError = current.error;
inline const ImU32 &kWarning = current.warning;
inline const ImU32 &kGood = current.good;
inline const std::array<ImU32, 4> &kChannels = current.channels;
/// For text on a dark shade over a picture, in either theme.
constexpr std::array<ImU32, 4> kBrightChannels = {rgb(0xFF8585), rgb(0x8BE08F), rgb(0x86B4FF), rgb(0xC9CED8)};

ImU32 of(TokenKind kind);
ImU32 of(Severity severity);

} // namespace color

enum class Font : uint8_t { Text, Strong, Code };

/// Sets the style and loads the fonts, between frames.
void applyTheme(Gui &gui, float scale, bool light);
/// Notes the characters of `text` that the current font lacks, to be taken from the system's fonts.
void requestGlyphs(std::string_view text);
/// Whether `applyTheme` has any of those to load.
bool lacksGlyphs();
/// Whole pixels for a length that is given at a scale of 1.
float px(float length);

/// Draws in a font while it lives.
class UseFont {
public:
  explicit UseFont(Font font);
  ~UseFont() { ImGui::PopFont(); }
  UseFont(const UseFont &) = delete;
  UseFont &operator=(const UseFont &) = delete;
};

} // namespace texel

inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(ImVec2 a, float factor) { return {a.x * factor, a.y * factor}; }
