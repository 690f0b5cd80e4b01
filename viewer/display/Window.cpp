#include "viewer/display/Window.h"

#include "compiler/core/support/Diagnostic.h"
#include "compiler/core/support/Text.h"

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <memory>
#include <utility>
#include <xcb/xcb.h>

#define GLFW_INCLUDE_NONE
#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

namespace texel {
namespace {

constexpr PixelSize kSmallest = {800, 480};

std::string lastError() {
  const char *description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "unknown cause";
}

Window &windowOf(GLFWwindow *handle) { return *static_cast<Window *>(glfwGetWindowUserPointer(handle)); }

Modifiers modifiersOf(int bits) {
  return {(bits & GLFW_MOD_CONTROL) != 0, (bits & GLFW_MOD_SHIFT) != 0, (bits & GLFW_MOD_ALT) != 0};
}

Modifiers heldModifiers(GLFWwindow *handle) {
  auto held = [&](int left, int right) { return glfwGetKey(handle, left) + glfwGetKey(handle, right) != 0; };
  return {held(GLFW_KEY_LEFT_CONTROL, GLFW_KEY_RIGHT_CONTROL),
          held(GLFW_KEY_LEFT_SHIFT, GLFW_KEY_RIGHT_SHIFT), held(GLFW_KEY_LEFT_ALT, GLFW_KEY_RIGHT_ALT)};
}

/// GLFW names keys by their place on a US keyboard; shortcuts go by the letter on the key.
Key keyOf(int code, int scancode) {
  if (code == GLFW_KEY_KP_ENTER)
    return Key::Enter;
  const char *name = glfwGetKeyName(code, scancode);
  bool digit = code >= GLFW_KEY_0 && code <= GLFW_KEY_9;
  if (!digit && name != nullptr && name[0] > ' ' && name[1] == '\0')
    return static_cast<Key>(std::toupper(name[0]));
  return code > 0 && code <= GLFW_KEY_F12 ? static_cast<Key>(code) : Key::None;
}

/// Asks for a maximised window if it is to fill the screen.
PixelSize fitted(PixelSize size) {
  GLFWmonitor *monitor = glfwGetPrimaryMonitor();
  PixelSize screen = {1280, 720};
  if (monitor != nullptr)
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen.width, &screen.height);
  if (size.width <= 0 || size.height <= 0 || size.width >= screen.width) {
    glfwWindowHint(GLFW_MAXIMIZED, GLFW_TRUE);
    size = screen;
  }
  return {std::max(std::min(size.width, screen.width), kSmallest.width),
          std::max(std::min(size.height, screen.height), kSmallest.height)};
}

bool isWayland() {
  uint32_t count = 0;
  const char **names = glfwGetRequiredInstanceExtensions(&count);
  return std::any_of(names, names + count,
                     [](std::string_view name) { return name == "VK_KHR_wayland_surface"; });
}

} // namespace

Window::Window(PixelSize size) {
  if (glfwInit() == GLFW_FALSE)
    throw Error(cat("cannot open a window (", lastError(),
                    "); set DISPLAY to a running X server, or use 'texel run', which needs none"));
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "texel");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "texel");
  // GLFW_WAYLAND_APP_ID, by its number, since the library may be newer than its header.
  constexpr int kWaylandAppId = 0x00026001;
  int major = 0;
  int minor = 0;
  glfwGetVersion(&major, &minor, nullptr);
  if (std::pair(major, minor) >= std::pair(3, 4))
    glfwWindowHintString(kWaylandAppId, "texel");
  size = fitted(size);
  handle_ = glfwCreateWindow(size.width, size.height, "Texel", nullptr, nullptr);
  if (handle_ == nullptr) {
    std::string cause = lastError();
    glfwTerminate();
    throw Error(cat("cannot open a window (", cause, "); 'texel run' needs none"));
  }
  glfwSetWindowSizeLimits(handle_, kSmallest.width, kSmallest.height, GLFW_DONT_CARE, GLFW_DONT_CARE);
  for (int shape :
       {GLFW_ARROW_CURSOR, GLFW_IBEAM_CURSOR, GLFW_HAND_CURSOR, GLFW_HRESIZE_CURSOR, GLFW_VRESIZE_CURSOR})
    cursors_.push_back(glfwCreateStandardCursor(shape));
  listen();
  measureScale();
}

Window::~Window() { glfwTerminate(); }

void Window::listen() {
  glfwSetWindowUserPointer(handle_, this);
  glfwSetKeyCallback(handle_, [](GLFWwindow *handle, int code, int scancode, int action, int bits) {
    Keystroke stroke{keyOf(code, scancode), modifiersOf(bits)};
    bool prints = stroke.key != Key::Space && stroke.key < Key::Escape;
    bool chord = stroke.modifiers.control || stroke.modifiers.alt;
    if (action != GLFW_RELEASE && stroke.key != Key::None && (chord || !prints))
      windowOf(handle).events_.emplace_back(stroke);
  });
  glfwSetCharCallback(handle_, [](GLFWwindow *handle, unsigned character) {
    windowOf(handle).events_.emplace_back(Keystroke{.character = character});
  });
  glfwSetCursorPosCallback(handle_, [](GLFWwindow *handle, double x, double y) {
    Window &window = windowOf(handle);
    // On X11 the two sizes are always equal, and each question is a trip to the server.
    static const bool kScaled = isWayland();
    double scale = kScaled ? 1.0 * window.framebufferSize().width / std::max(window.size().width, 1) : 1;
    window.events_.emplace_back(PointerMove{static_cast<float>(x * scale), static_cast<float>(y * scale)});
  });
  glfwSetCursorEnterCallback(handle_, [](GLFWwindow *handle, int entered) {
    if (entered == GLFW_FALSE && glfwGetMouseButton(handle, GLFW_MOUSE_BUTTON_LEFT) == GLFW_RELEASE)
      windowOf(handle).events_.emplace_back(PointerMove{-FLT_MAX, -FLT_MAX});
  });
  glfwSetMouseButtonCallback(handle_, [](GLFWwindow *handle, int button, int action, int bits) {
    if (button <= GLFW_MOUSE_BUTTON_MIDDLE)
      windowOf(handle).events_.emplace_back(PointerButton{button, action == GLFW_PRESS, modifiersOf(bits)});
  });
  glfwSetScrollCallback(handle_, [](GLFWwindow *handle, double x, double y) {
    windowOf(handle).events_.emplace_back(
        Scroll{static_cast<float>(x), static_cast<float>(y), heldModifiers(handle)});
  });
  glfwSetDropCallback(handle_, [](GLFWwindow *handle, int count, const char **paths) {
    windowOf(handle).events_.emplace_back(FileDrop{{paths, paths + count}});
  });
  glfwSetWindowRefreshCallback(handle_, [](GLFWwindow *handle) { windowOf(handle).exposed_ = true; });
  glfwSetWindowIconifyCallback(handle_, [](GLFWwindow *handle, int) { windowOf(handle).exposed_ = true; });
  glfwSetFramebufferSizeCallback(handle_,
                                 [](GLFWwindow *handle, int, int) { windowOf(handle).exposed_ = true; });
  glfwSetWindowContentScaleCallback(handle_, [](GLFWwindow *handle, float, float) {
    windowOf(handle).measureScale();
    windowOf(handle).exposed_ = true;
  });
}

std::vector<std::string> Window::vulkanExtensions() {
  uint32_t count = 0;
  const char **names = glfwGetRequiredInstanceExtensions(&count);
  if (names == nullptr)
    throw Error("no Vulkan driver can draw to a window; install your GPU's driver, or mesa-vulkan-drivers");
  return {names, names + count};
}

bool Window::acceptsGpus() {
  if (isWayland())
    return true;
  std::unique_ptr<xcb_connection_t, decltype(&xcb_disconnect)> server(xcb_connect(nullptr, nullptr),
                                                                      xcb_disconnect);
  return std::ranges::any_of(std::array<std::string_view, 2>{"DRI3", "NV-GLX"}, [&](std::string_view name) {
    std::unique_ptr<xcb_query_extension_reply_t, decltype(&std::free)> reply(
        xcb_query_extension_reply(
            server.get(), xcb_query_extension(server.get(), name.size(), std::to_address(name.begin())),
            nullptr),
        std::free);
    return !reply || reply->present != 0;
  });
}

void Window::wake() { glfwPostEmptyEvent(); }

void Window::wait(double seconds) {
  if (seconds > 0 && !exposed_)
    glfwWaitEventsTimeout(seconds);
  else
    glfwPollEvents();
}

bool Window::takeCloseRequest() {
  bool requested = glfwWindowShouldClose(handle_) != 0;
  glfwSetWindowShouldClose(handle_, GLFW_FALSE);
  return requested;
}

bool Window::takeExposure() { return std::exchange(exposed_, false); }

PixelSize Window::framebufferSize() const {
  PixelSize size;
  if (glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) == GLFW_FALSE)
    glfwGetFramebufferSize(handle_, &size.width, &size.height);
  return size;
}

PixelSize Window::size() const {
  PixelSize size;
  glfwGetWindowSize(handle_, &size.width, &size.height);
  return size;
}

void Window::measureScale() {
  float scale = 1;
  glfwGetWindowContentScale(handle_, &scale, nullptr);
  // Many X11 desktops say 1 whatever the monitor, which leaves text tiny on a large one.
  GLFWmonitor *monitor = glfwGetPrimaryMonitor();
  const GLFWvidmode *mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  int rows = mode != nullptr ? std::min(mode->width, mode->height) : 0;
  scale_ = scale > 1 || isWayland() ? scale : rows >= 2000 ? 1.5F : rows >= 1400 ? 1.25F : 1;
}

void Window::setTitle(const std::string &title) {
  if (std::exchange(title_, title) != title)
    glfwSetWindowTitle(handle_, title.c_str());
}

void Window::setPointer(Pointer pointer) {
  if (std::exchange(pointer_, pointer) != pointer)
    glfwSetCursor(handle_, cursors_[static_cast<size_t>(pointer)]);
}

std::string Window::clipboard() const {
  const char *text = glfwGetClipboardString(handle_);
  return text != nullptr ? text : "";
}

void Window::setClipboard(const std::string &text) { glfwSetClipboardString(handle_, text.c_str()); }

} // namespace texel
