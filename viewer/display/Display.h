// Draws Dear ImGui's lists, and pictures that are on the device, to the window.
#pragma once

#include "viewer/display/Picture.h"
#include "viewer/display/Window.h"

#include <imgui.h>

namespace texel {

/// The pictures of one frame.
class Pictures {
public:
  /// Draws texels [firstTexel, lastTexel) over the pixels [min, max). `tint` dims it.
  void add(ImDrawList &list, const PictureDraw &picture, ImVec2 min, ImVec2 max, ImVec2 firstTexel,
           ImVec2 lastTexel, ImU32 tint = IM_COL32_WHITE);
  const std::vector<PictureDraw> &all() const { return draws_; }

private:
  std::vector<PictureDraw> draws_;
};

enum class DrawResult : uint8_t {
  Drawn,
  /// The window shows this already, or is minimised.
  Unchanged,
  /// The window is changing: build the frame again soon.
  Retry,
};

/// Failures throw Error; after DeviceLost, make a new one on a new Device.
class Display {
public:
  /// `device` must have been made with the window's extensions.
  Display(const Window &window, const Device &device);
  ~Display();

  const Device &device() const;
  void setAtlas(const Image &atlas);
  /// With `exposed`, it shows the frame even if that is unchanged.
  DrawResult draw(const ImDrawData &data, const Pictures &pictures, ImU32 background, bool exposed);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace texel
