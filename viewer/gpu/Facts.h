// A live device's features, properties and formats, by their names.
#pragma once

#include "compiler/core/capabilities/Features.h"
#include "viewer/gpu/Instance.h"

namespace texel::gpu {

/// The feature structures that a device knows, linked for a query or for creating a device.
class FeatureChain {
public:
  /// Of those outside the core of `vulkan`, only the ones that `extensions` bring. All start false.
  FeatureChain(Version vulkan, const std::set<std::string> &extensions);
  FeatureChain(const FeatureChain &) = delete;
  FeatureChain &operator=(const FeatureChain &) = delete;

  vk::PhysicalDeviceFeatures2 &head() { return core_; }
  /// The features that are true.
  std::set<std::string> names() const;
  void enable(const std::set<std::string> &names);
  /// The extensions that the linked structures came from.
  const std::set<std::string> &extensions() const { return extensions_; }

private:
  vk::PhysicalDeviceFeatures2 core_;
  vk::PhysicalDevice16BitStorageFeatures storage16_;
  vk::PhysicalDevice8BitStorageFeatures storage8_;
  vk::PhysicalDeviceVariablePointersFeatures pointers_;
  vk::PhysicalDeviceShaderFloat16Int8Features narrow_;
  vk::PhysicalDeviceShaderAtomicInt64Features atomics64_;
  vk::PhysicalDeviceVulkanMemoryModelFeatures memoryModel_;
  vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroupTypes_;
  vk::PhysicalDeviceSubgroupSizeControlFeatures subgroupSizes_;
  vk::PhysicalDeviceRobustness2FeaturesEXT robustness_;
  vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics_;
  std::map<std::string, vk::Bool32 *> members_;
  std::set<std::string> extensions_;
};

DeviceFacts factsOf(const FoundDevice &device);

inline vk::Format vulkanFormat(Format format) { return static_cast<vk::Format>(infoOf(format).vulkan); }

/// What an optimally tiled image of that description may be; none if there can be no such image.
std::optional<vk::ImageFormatProperties> imageLimits(const vk::raii::PhysicalDevice &device,
                                                     const vk::ImageCreateInfo &image);

} // namespace texel::gpu
