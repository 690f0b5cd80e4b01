// An image or a buffer on the device, and how to show it.
#pragma once

#include "viewer/gpu/Runner.h"

namespace texel {

enum class Channels : uint8_t { Rgba, Rgb, Red, Green, Blue, Alpha };

struct PictureLook {
  /// Rgba lies over a checkerboard; one channel is grey.
  Channels channels = Channels::Rgba;
  uint32_t level = 0;
  /// The layer, face, slice or sample.
  uint32_t slice = 0;
  /// A value v is shown as (v - low) × gain.
  float low = 0;
  float gain = 1;
  /// Whether the values are linear light, which the sRGB curve encodes.
  bool srgbCurve = false;
  /// Whether red holds errors, shown as heat; 1 / gain is the hottest.
  bool errors = false;
};

struct PictureDraw {
  /// On the display's device, and ready for `nativeOf`.
  Resource resource;
  /// Differs whenever the resource does.
  uint64_t serial = 0;
  PictureLook look;
  float texelsPerPixel = 1;
  float checkerPixels = 8;
};

} // namespace texel
