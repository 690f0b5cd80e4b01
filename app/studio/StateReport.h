// What the window shows, as JSON, for scripts that drive it (see TEXEL_STUDIO_STATE in docs/studio.md).
#pragma once

#include "app/studio/Ui.h"

namespace texel {

/// What the main loop has done so far.
struct LoopCounters {
  uint64_t framesDrawn = 0;
  uint64_t keystrokes = 0;
  /// Of the last frame: the time to lay it out, and to draw and present it.
  double layoutMilliseconds = 0;
  double drawMilliseconds = 0;
  /// From the last keystroke until the frame after it had been presented.
  double keystrokeShownMilliseconds = 0;
  /// From the last edit's keystroke until its code was ready, until a frame with that code had been
  /// presented, and until a frame with its pixels had; 0 until then.
  double codeMilliseconds = 0;
  double codeShownMilliseconds = 0;
  double pixelsShownMilliseconds = 0;
};

/// Replaces the file in one step.
void writeStateReport(const std::string &path, Ui &ui, const LoopCounters &counters);

} // namespace texel
