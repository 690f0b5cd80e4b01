// GLFW, loaded when the first window opens, so that the command line needs neither it nor X11.
#pragma once

#include <vulkan/vulkan_core.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace texel {

// clang-format off
#define TEXEL_GLFW_FUNCTIONS(X) \
  X(CreateStandardCursor) X(CreateWindow) X(CreateWindowSurface) X(GetClipboardString) X(GetError) \
  X(GetFramebufferSize) X(GetKey) X(GetKeyName) X(GetMonitorWorkarea) X(GetMouseButton) \
  X(GetPrimaryMonitor) X(GetRequiredInstanceExtensions) X(GetVideoMode) X(GetWindowAttrib) \
  X(GetWindowContentScale) X(GetWindowSize) X(GetWindowUserPointer) X(Init) X(PollEvents) \
  X(PostEmptyEvent) X(SetCharCallback) X(SetClipboardString) X(SetCursor) X(SetCursorEnterCallback) \
  X(SetCursorPosCallback) X(SetDropCallback) X(SetFramebufferSizeCallback) X(SetKeyCallback) \
  X(SetMouseButtonCallback) X(SetScrollCallback) X(SetWindowContentScaleCallback) \
  X(SetWindowIconifyCallback) X(SetWindowRefreshCallback) X(SetWindowShouldClose) X(SetWindowSizeLimits) \
  X(SetWindowTitle) X(SetWindowUserPointer) X(Terminate) X(WaitEventsTimeout) X(WindowHint) \
  X(WindowHintString) X(WindowShouldClose)
// clang-format on

/// Each function under its name without `glfw`.
struct GlfwFunctions {
#define TEXEL_DECLARE(name) decltype(&glfw##name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
  TEXEL_GLFW_FUNCTIONS(TEXEL_DECLARE)
#undef TEXEL_DECLARE
};

/// Throws Error if the library is not installed.
const GlfwFunctions &glfw();

} // namespace texel
