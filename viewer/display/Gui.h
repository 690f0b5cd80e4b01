// Dear ImGui's context, fed from the window. Gui.cpp holds all that differs between its versions.
#pragma once

#include "compiler/core/pixels/Image.h"
#include "viewer/display/Window.h"

#include <chrono>
#include <imgui.h>
#include <map>
#include <set>

namespace texel {

struct FontRequest {
  /// A TrueType or OpenType file that outlives the Gui.
  std::string_view file;
  /// From the top of the tallest letter to the bottom of the deepest.
  float pixels = 16;
};

class Gui {
public:
  explicit Gui(Window &window);
  ~Gui();
  Gui(const Gui &) = delete;
  Gui &operator=(const Gui &) = delete;

  /// Replaces all fonts, between frames; the first is the default. Each also gets the `extra` characters,
  /// from the system's fonts where it lacks them.
  std::vector<ImFont *> setFonts(std::span<const FontRequest> requests, const std::set<uint32_t> &extra);
  /// The coverage of the fonts' glyphs, for `Display::setAtlas`.
  static Image atlas();

  /// Starts a frame with as many of the window's events as can share one, in order. With `navigate`,
  /// the arrow keys move between controls.
  FrameInput beginFrame(PixelSize size, bool navigate);
  const ImDrawData &endFrame();
  /// Whether input is waiting for another frame.
  bool hasInput() const { return !window_.events().empty() || pressed_ != Key::None; }

private:
  /// False if the frame can take no more.
  bool feed(const InputEvent &event, bool first, FrameInput &input);

  Window &window_;
  std::string clipboard_;
  /// What the atlas points to: the system's font files by their paths, and ranges of characters.
  std::map<std::string, std::string> fontFiles_;
  std::deque<std::vector<ImWchar>> ranges_;
  std::chrono::steady_clock::time_point lastFrame_ = std::chrono::steady_clock::now();
  Key pressed_ = Key::None;
  /// Frames with no input that must pass, so that a move of the focus lands before the next key.
  int quietFrames_ = 0;
};

/// Textures are numbered: 1 is the atlas.
constexpr size_t kAtlasTexture = 1;
ImTextureID textureNumbered(size_t number);
size_t textureOf(const ImDrawCmd &command);

/// Makes `font` current at the size that it was requested in, until ImGui::PopFont.
void pushFont(ImFont *font);
/// Whether the current font has the character.
bool hasGlyph(uint32_t character);
/// Draws the list's path as an open line.
void strokePath(ImDrawList &list, ImU32 color, float thickness);
/// A child window with the style's padding and no border, until ImGui::EndChild.
void beginPaddedChild(const char *name, ImVec2 size = {});

} // namespace texel
