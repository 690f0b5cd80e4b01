// The window's images. They keep their contents between frames, so that only what changed is drawn.
#pragma once

#include "viewer/display/Vulkan.h"
#include "viewer/display/Window.h"

namespace texel::display {

class Swapchain {
public:
  struct Slot {
    VkImage image = VK_NULL_HANDLE;
    Owned<VkImageView> view;
    Owned<VkFramebuffer> framebuffer;
    Owned<VkSemaphore> drawn;
    /// The hashes of the tiles that it shows; empty until it is first drawn.
    std::vector<uint64_t> tiles;
  };

  /// Throws Error if the device cannot draw to the window.
  Swapchain(const Vulkan &vulkan, const Window &window);

  VkRenderPass renderPass() const { return renderPass_; }
  /// Signalled when the acquired image is free.
  const Owned<VkSemaphore> &acquired() const { return acquired_; }

  /// Null if no image of this size is to be had just now.
  Slot *acquire(PixelSize size);
  /// Call it with the queue's lock held. False if the frame must be drawn again.
  bool present(const Slot &slot);

private:
  void rebuild(PixelSize size);

  const Vulkan &vk_;
  Owned<VkSurfaceKHR> surface_;
  VkSurfaceFormatKHR format_{};
  Owned<VkRenderPass> renderPass_;
  Owned<VkSemaphore> acquired_;
  Owned<VkSwapchainKHR> swapchain_;
  std::vector<Slot> slots_;
  PixelSize size_;
};

} // namespace texel::display
