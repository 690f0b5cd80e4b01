#include "viewer/display/Vulkan.h"

namespace texel::display {

void require(VkResult result, std::string_view action) {
  if (result == VK_ERROR_DEVICE_LOST || result == VK_ERROR_SURFACE_LOST_KHR)
    throw DeviceLost(cat("cannot ", action, ": the device was lost"));
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    throw Error(cat("cannot ", action, ": out of memory; close other programs or use smaller pictures"));
  if (result < 0)
    throw Error(cat("cannot ", action, ": Vulkan error ", static_cast<int>(result)));
}

Vulkan::Vulkan(const Device &owner) : NativeDevice(nativeOf(owner)) {
#define TEXEL_LOAD(name) vk##name = reinterpret_cast<PFN_vk##name>(getInstanceProcAddr(instance, "vk" #name));
  TEXEL_DISPLAY_FUNCTIONS(TEXEL_LOAD)
#undef TEXEL_LOAD
}

void Vulkan::waitUntilIdle() const {
  std::lock_guard lock(*queueLock);
  // A lost device counts as idle.
  vkQueueWaitIdle(queue);
}

} // namespace texel::display
