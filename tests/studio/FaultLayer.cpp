// A Vulkan layer for tests. It answers one submit with VK_ERROR_DEVICE_LOST each time that a file appears in
// the working folder: `lose-window` for a frame of the window, and `lose-compute` for anything else.
// While a file `no-memory` is there, every allocation fails.
#include <cstring>
#include <unistd.h>
#include <vulkan/vk_layer.h>

namespace {

// Every instance and device of a test has the same chain below this layer.
PFN_vkGetInstanceProcAddr nextInstanceAddress = nullptr;
PFN_vkGetDeviceProcAddr nextDeviceAddress = nullptr;
PFN_vkCreateDevice nextCreateDevice = nullptr;
PFN_vkQueueSubmit nextSubmit = nullptr;
PFN_vkAllocateMemory nextAllocate = nullptr;

/// This layer's link of the loader's chain, which is then advanced.
template <class Info> auto *takeLink(const void *next, VkStructureType type) {
  const auto *info = static_cast<const Info *>(next);
  while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
    info = static_cast<const Info *>(info->pNext);
  auto *link = info->u.pLayerInfo;
  const_cast<Info *>(info)->u.pLayerInfo = link->pNext;
  return link;
}

VkResult createInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                        VkInstance *instance) {
  nextInstanceAddress =
      takeLink<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
          ->pfnNextGetInstanceProcAddr;
  VkResult result = reinterpret_cast<PFN_vkCreateInstance>(nextInstanceAddress(nullptr, "vkCreateInstance"))(
      info, allocator, instance);
  if (result == VK_SUCCESS)
    nextCreateDevice = reinterpret_cast<PFN_vkCreateDevice>(nextInstanceAddress(*instance, "vkCreateDevice"));
  return result;
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                      const VkAllocationCallbacks *allocator, VkDevice *device) {
  nextDeviceAddress =
      takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
          ->pfnNextGetDeviceProcAddr;
  VkResult result = nextCreateDevice(physical, info, allocator, device);
  if (result == VK_SUCCESS && nextSubmit == nullptr) {
    nextSubmit = reinterpret_cast<PFN_vkQueueSubmit>(nextDeviceAddress(*device, "vkQueueSubmit"));
    nextAllocate = reinterpret_cast<PFN_vkAllocateMemory>(nextDeviceAddress(*device, "vkAllocateMemory"));
  }
  return result;
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
  bool isFrame = count > 0 && submits->signalSemaphoreCount > 0;
  return unlink(isFrame ? "lose-window" : "lose-compute") == 0 ? VK_ERROR_DEVICE_LOST
                                                               : nextSubmit(queue, count, submits, fence);
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *allocator,
                  VkDeviceMemory *memory) {
  return access("no-memory", F_OK) == 0 ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                        : nextAllocate(device, info, allocator, memory);
}

PFN_vkVoidFunction deviceAddress(VkDevice device, const char *name) {
  if (std::strcmp(name, "vkAllocateMemory") == 0)
    return reinterpret_cast<PFN_vkVoidFunction>(allocate);
  return std::strcmp(name, "vkQueueSubmit") == 0 ? reinterpret_cast<PFN_vkVoidFunction>(submit)
                                                 : nextDeviceAddress(device, name);
}

PFN_vkVoidFunction instanceAddress(VkInstance instance, const char *name) {
  if (std::strcmp(name, "vkCreateInstance") == 0)
    return reinterpret_cast<PFN_vkVoidFunction>(createInstance);
  if (std::strcmp(name, "vkCreateDevice") == 0)
    return reinterpret_cast<PFN_vkVoidFunction>(createDevice);
  return nextInstanceAddress != nullptr ? nextInstanceAddress(instance, name) : nullptr;
}

} // namespace

extern "C" VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = instanceAddress;
  pVersionStruct->pfnGetDeviceProcAddr = deviceAddress;
  return VK_SUCCESS;
}
