// The desktop window. There is one at a time, and it belongs to the main thread.
#pragma once

#include "viewer/display/Input.h"

#include <deque>
#include <string_view>

struct GLFWwindow;
struct GLFWcursor;

namespace texel {

struct PixelSize {
  int width = 0;
  int height = 0;
  bool operator==(const PixelSize &) const = default;
};

enum class Pointer : uint8_t { Arrow, Text, Hand, ResizeX, ResizeY };

class Window {
public:
  /// An empty size fills the screen. Throws Error if there is no display.
  explicit Window(PixelSize size);
  ~Window();
  Window(const Window &) = delete;
  Window &operator=(const Window &) = delete;

  /// The Vulkan instance extensions that drawing to it needs. Throws Error if there is no driver.
  static std::vector<std::string> vulkanExtensions();
  /// False on an X server that cannot take pictures from a GPU, such as Xvfb. NVIDIA's driver claims to
  /// draw there, and crashes.
  static bool acceptsGpus();
  /// Ends `wait`, from any thread.
  static void wake();

  /// Collects events, first sleeping for up to `seconds` or until a new one comes.
  void wait(double seconds);
  std::deque<InputEvent> &events() { return events_; }
  /// Whether the user asked to close it since the last call.
  bool takeCloseRequest();
  /// Whether it was uncovered, resized or rescaled since the last call.
  bool takeExposure();

  /// Empty while minimised.
  PixelSize framebufferSize() const;
  PixelSize size() const;
  /// The desktop's scale for this monitor.
  float contentScale() const { return scale_; }
  void setTitle(const std::string &title);
  void setPointer(Pointer pointer);
  std::string clipboard() const;
  void setClipboard(const std::string &text);

  GLFWwindow *handle() const { return handle_; }

private:
  void listen();
  void measureScale();

  GLFWwindow *handle_ = nullptr;
  std::vector<GLFWcursor *> cursors_;
  std::deque<InputEvent> events_;
  std::string title_;
  Pointer pointer_ = Pointer::Arrow;
  float scale_ = 1;
  bool exposed_ = true;
};

} // namespace texel
