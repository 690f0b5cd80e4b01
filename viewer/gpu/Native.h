// The Vulkan objects behind a Device and its Resources, for drawing them.
#pragma once

#include "viewer/gpu/Runner.h"

#include <mutex>
#include <vulkan/vulkan_core.h>

namespace texel {

/// Valid, and owned by the Device, for as long as a copy of that lives.
struct NativeDevice {
  /// From the loader, which is opened at run time: nothing links to libvulkan.
  PFN_vkGetInstanceProcAddr getInstanceProcAddr = nullptr;
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physicalDevice = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;
  VkQueue queue = VK_NULL_HANDLE;
  /// Hold it to submit, to present, and to wait for the queue or the device to be idle.
  std::mutex *queueLock = nullptr;
};

/// For a Device made with `windowExtensions` or `allFeatures`.
NativeDevice nativeOf(const Device &device);

/// Valid for as long as the Resource lives, so keep that until the frames that draw it have ended.
/// Any stage of any later submission to the queue may read it, with no barrier.
struct NativeResource {
  /// An image, in VK_IMAGE_LAYOUT_GENERAL, that can be sampled and copied from. Null for a buffer, and
  /// for an image whose format or size the device cannot hold.
  VkImage image = VK_NULL_HANDLE;
  /// All levels and layers: 1D_ARRAY for 1D images and their arrays, 3D for plain images of rank 3,
  /// 2D (multisampled) for multisampled images, and 2D_ARRAY for all others.
  VkImageView view = VK_NULL_HANDLE;
  VkImageViewType viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
  /// The layout's format, or its decoded form.
  Format format = Format::Rgba32f;
  /// Where `image` is null: a storage buffer, and a source for copies, that holds the host's bytes.
  VkBuffer buffer = VK_NULL_HANDLE;
  /// Rounded up to 16.
  VkDeviceSize bufferBytes = 0;
};

/// Puts contents on the device, ready for `nativeOf`. Any thread may call it; it waits for the device.
Resource upload(const Device &device, const Contents &contents);

/// For a Resource from `upload`, or from a run with `forDisplay`. It does not wait for the device.
NativeResource nativeOf(const Resource &resource);

} // namespace texel
