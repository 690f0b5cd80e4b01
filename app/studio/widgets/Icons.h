// Small pictures made of lines, so that they are sharp at any scale.
#pragma once

#include <cstdint>
#include <imgui.h>

namespace texel {

// clang-format off
enum class Icon : uint8_t {
  Play, Pause, Step, Back, Rewind, Close, Up, Down, Right, Fit, Histogram, Plot, Table, Sliders, Save,
  Folder, File, Swap, Tick, Dot, Logo,
};
// clang-format on

/// It is about 14 pixels wide at a scale of 1.
void drawIcon(Icon icon, ImVec2 center, ImU32 tint);

} // namespace texel
