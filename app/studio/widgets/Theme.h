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

constexpr ImU32 kPane = rgb(0x16181D);
constexpr ImU32 kChrome = rgb(0x1C1F26);
constexpr ImU32 kPopup = rgb(0x21252D);
constexpr ImU32 kBorder = rgb(0x2B303A);
constexpr ImU32 kField = rgb(0x272B35);
constexpr ImU32 kHover = rgb(0x333946);
constexpr ImU32 kSelected = rgb(0x2D4470);
constexpr ImU32 kText = rgb(0xDADEE7);
constexpr ImU32 kDim = rgb(0x939BAC);
constexpr ImU32 kFaint = rgb(0x5F6778);
constexpr ImU32 kAccent = rgb(0x74A7FF);
constexpr ImU32 kError = rgb(0xF47983);
constexpr ImU32 kWarning = rgb(0xE9BC6B);
constexpr ImU32 kGood = rgb(0x7FD19A);
constexpr ImU32 kChannels[] = {rgb(0xFF8585), rgb(0x8BE08F), rgb(0x86B4FF), rgb(0xC9CED8)};

ImU32 of(TokenKind kind);
ImU32 of(Severity severity);

} // namespace color

enum class Font : uint8_t { Text, Strong, Code };

/// Sets the style and loads the fonts, between frames.
void applyTheme(Gui &gui, float scale);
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
