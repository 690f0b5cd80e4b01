// The Vulkan functions that drawing uses, and owners for their objects.
#pragma once

#include "viewer/gpu/Native.h"

#include <utility>

namespace texel::display {

// clang-format off
#define TEXEL_DISPLAY_FUNCTIONS(X) \
  X(AcquireNextImageKHR) X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) \
  X(BeginCommandBuffer) X(BindBufferMemory) X(CmdBeginRenderPass) X(CmdBindDescriptorSets) \
  X(CmdBindIndexBuffer) X(CmdBindPipeline) X(CmdBindVertexBuffers) X(CmdClearAttachments) X(CmdDrawIndexed) \
  X(CmdEndRenderPass) X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdSetScissor) X(CmdSetViewport) \
  X(CreateBuffer) X(CreateCommandPool) X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreateFence) \
  X(CreateFramebuffer) X(CreateGraphicsPipelines) X(CreateImageView) X(CreatePipelineLayout) \
  X(CreateRenderPass) X(CreateSampler) X(CreateSemaphore) X(CreateShaderModule) X(CreateSwapchainKHR) \
  X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) \
  X(DestroyFence) X(DestroyFramebuffer) X(DestroyImageView) X(DestroyPipeline) X(DestroyPipelineLayout) \
  X(DestroyRenderPass) X(DestroySampler) X(DestroySemaphore) X(DestroyShaderModule) X(DestroySurfaceKHR) \
  X(DestroySwapchainKHR) X(EndCommandBuffer) X(FreeMemory) X(GetBufferMemoryRequirements) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceSurfaceCapabilitiesKHR) \
  X(GetPhysicalDeviceSurfaceFormatsKHR) X(GetPhysicalDeviceSurfacePresentModesKHR) \
  X(GetPhysicalDeviceSurfaceSupportKHR) X(GetSwapchainImagesKHR) X(MapMemory) X(QueuePresentKHR) \
  X(QueueSubmit) X(QueueWaitIdle) X(ResetCommandPool) X(ResetDescriptorPool) X(ResetFences) \
  X(UpdateDescriptorSets) X(WaitForFences)
// clang-format on

/// Throws DeviceLost or Error, saying what could not be done, unless `result` is a success.
void require(VkResult result, std::string_view action);

/// Destroys its object when it goes.
template <class Handle> class Owned {
public:
  Owned() = default;
  Owned(Handle handle, std::function<void(Handle)> destroy) : handle_(handle), destroy_(std::move(destroy)) {}
  Owned(Owned &&other) noexcept { *this = std::move(other); }
  Owned &operator=(Owned &&other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE)
      destroy_(handle_);
  }

  operator Handle() const { return handle_; }
  const Handle *address() const { return &handle_; }

private:
  Handle handle_ = VK_NULL_HANDLE;
  std::function<void(Handle)> destroy_;
};

struct Vulkan : NativeDevice {
  explicit Vulkan(const Device &owner);

  template <class Handle> using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks *);

  template <class Handle> Owned<Handle> own(Handle handle, Destroy<Handle> destroy) const {
    return {handle, [destroy, parent = device](Handle doomed) { destroy(parent, doomed, nullptr); }};
  }

  template <class Info, class Handle>
  Owned<Handle> make(VkResult (*create)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *),
                     Destroy<Handle> destroy, const std::type_identity_t<Info> &info) const {
    Handle handle = VK_NULL_HANDLE;
    require(create(device, &info, nullptr, &handle), "prepare to draw");
    return own(handle, destroy);
  }

  void waitUntilIdle() const;

#define TEXEL_DECLARE(name) PFN_vk##name vk##name = nullptr;
  TEXEL_DISPLAY_FUNCTIONS(TEXEL_DECLARE)
#undef TEXEL_DECLARE
};

/// All that one of Vulkan's count-then-fill functions lists.
template <class Item, class Function, class... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
  uint32_t count = 0;
  require(function(arguments..., &count, nullptr), "ask about the window");
  std::vector<Item> items(count);
  require(function(arguments..., &count, items.data()), "ask about the window");
  return items;
}

} // namespace texel::display
