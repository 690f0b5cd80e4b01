// The Vulkan loader, an instance of it, and the validation layers.
#pragma once

#include "viewer/gpu/Device.h"
#include "viewer/gpu/Vulkan.h"

namespace texel::gpu {

struct FoundDevice {
  vk::raii::PhysicalDevice handle;
  DeviceInfo info;
  uint32_t queueFamily = 0;
  Driver driver;
};

class Instance {
public:
  explicit Instance(const std::vector<std::string> &extensions);

  /// As `listDevices` orders them.
  std::vector<FoundDevice> devices() const;
  FoundDevice select(std::string_view selector) const;
  /// The one that RADV makes under RADV_FORCE_FAMILY.
  FoundDevice nullDevice() const;

  VkInstance handle() const { return *instance_; }
  PFN_vkGetInstanceProcAddr entryPoint() const { return instance_.getDispatcher()->vkGetInstanceProcAddr; }

private:
  /// In the loader's order, with those that cannot run a kernel.
  std::vector<FoundDevice> allDevices() const;

  vk::raii::Context loader_;
  Version version_;
  vk::raii::Instance instance_ = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger_ = nullptr;
};

/// Throws Error if the validation layers have said anything.
void failOnValidationMessages();

/// The Error for a failed Vulkan call.
[[noreturn]] void throwAsError(const vk::SystemError &error);

} // namespace texel::gpu
