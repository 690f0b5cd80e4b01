#include "viewer/gpu/Facts.h"

namespace texel::gpu {
namespace {

constexpr Version kNeverCore{UINT32_MAX, 0};

template <class T> std::vector<int64_t> numbers(const T &value) {
  if constexpr (requires { value.begin(); })
    return {value.begin(), value.end()};
  else if constexpr (requires { typename T::MaskType; })
    return {static_cast<typename T::MaskType>(value)};
  else
    return {static_cast<int64_t>(value)};
}

void addProperties(const vk::raii::PhysicalDevice &device, DeviceFacts &facts) {
  bool hasFloatControls =
      facts.vulkan >= Version{1, 2} || facts.extensions.contains(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
  vk::PhysicalDeviceFloatControlsProperties floats;
  vk::PhysicalDeviceSubgroupProperties subgroups{.pNext = hasFloatControls ? &floats : nullptr};
  bool hasSizeControl =
      facts.vulkan >= Version{1, 3} || facts.extensions.contains(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  vk::PhysicalDeviceSubgroupSizeControlProperties sizes{.pNext = &subgroups};
  vk::PhysicalDeviceProperties2 all{.pNext = hasSizeControl ? &sizes : sizes.pNext};
  (*device).getProperties2(&all, *device.getDispatcher());
  const vk::PhysicalDeviceLimits &limits = all.properties.limits;

#define PROPERTY(owner, name) facts.properties[#name] = numbers((owner).name)
  PROPERTY(all.properties, deviceType);
  PROPERTY(limits, maxComputeWorkGroupSize);
  PROPERTY(limits, maxComputeWorkGroupInvocations);
  PROPERTY(limits, maxComputeWorkGroupCount);
  PROPERTY(limits, maxComputeSharedMemorySize);
  PROPERTY(limits, maxPushConstantsSize);
  PROPERTY(limits, maxStorageBufferRange);
  PROPERTY(limits, maxUniformBufferRange);
  PROPERTY(limits, maxImageDimension1D);
  PROPERTY(limits, maxImageDimension2D);
  PROPERTY(limits, maxImageDimension3D);
  PROPERTY(limits, maxImageDimensionCube);
  PROPERTY(limits, maxImageArrayLayers);
  PROPERTY(limits, maxPerStageDescriptorStorageBuffers);
  PROPERTY(limits, maxPerStageDescriptorUniformBuffers);
  PROPERTY(limits, maxPerStageDescriptorStorageImages);
  PROPERTY(limits, maxPerStageDescriptorSampledImages);
  PROPERTY(limits, maxPerStageDescriptorSamplers);
  PROPERTY(limits, minTexelOffset);
  PROPERTY(limits, maxTexelOffset);
  PROPERTY(limits, minTexelGatherOffset);
  PROPERTY(limits, maxTexelGatherOffset);
  PROPERTY(limits, subTexelPrecisionBits);
  PROPERTY(limits, maxBoundDescriptorSets);
  PROPERTY(subgroups, subgroupSize);
  facts.properties["subgroupSupportedOperations"] = numbers(subgroups.supportedOperations);
  PROPERTY(sizes, minSubgroupSize);
  PROPERTY(sizes, maxSubgroupSize);
  PROPERTY(sizes, maxComputeWorkgroupSubgroups);
  PROPERTY(sizes, requiredSubgroupSizeStages);
  if (!hasFloatControls)
    return;
  PROPERTY(floats, denormBehaviorIndependence);
  PROPERTY(floats, roundingModeIndependence);
  PROPERTY(floats, shaderSignedZeroInfNanPreserveFloat16);
  PROPERTY(floats, shaderSignedZeroInfNanPreserveFloat32);
  PROPERTY(floats, shaderSignedZeroInfNanPreserveFloat64);
  PROPERTY(floats, shaderDenormPreserveFloat16);
  PROPERTY(floats, shaderDenormPreserveFloat32);
  PROPERTY(floats, shaderDenormPreserveFloat64);
  PROPERTY(floats, shaderRoundingModeRTEFloat16);
  PROPERTY(floats, shaderRoundingModeRTEFloat32);
  PROPERTY(floats, shaderRoundingModeRTEFloat64);
#undef PROPERTY
}

FormatFeatures featuresOf(const vk::raii::PhysicalDevice &device, Format format, bool canFillSamples) {
  using enum vk::FormatFeatureFlagBits;
  vk::FormatFeatureFlags flags = device.getFormatProperties(vulkanFormat(format)).optimalTilingFeatures;
  FormatFeatures features{.sampled = static_cast<bool>(flags & eSampledImage),
                          .linearFilter = static_cast<bool>(flags & eSampledImageFilterLinear),
                          .storage = static_cast<bool>(flags & eStorageImage),
                          .atomic = static_cast<bool>(flags & eStorageImageAtomic)};
  if (features.sampled && features.storage && canFillSamples)
    if (auto limits = imageLimits(
            device, {.imageType = vk::ImageType::e2D,
                     .format = vulkanFormat(format),
                     .usage = vk::ImageUsageFlagBits::eSampled | vk::ImageUsageFlagBits::eStorage}))
      features.sampleCounts = static_cast<uint32_t>(limits->sampleCounts);
  return features;
}

} // namespace

FeatureChain::FeatureChain(Version vulkan, const std::set<std::string> &extensions) {
  auto link = [&](auto &features, Version core, const char *extension) {
    if (vulkan < core && !extensions.contains(extension))
      return;
    if (vulkan < core)
      extensions_.insert(extension);
    features.pNext = std::exchange(core_.pNext, &features);
  };
  link(storage16_, {1, 1}, VK_KHR_16BIT_STORAGE_EXTENSION_NAME);
  link(pointers_, {1, 1}, VK_KHR_VARIABLE_POINTERS_EXTENSION_NAME);
  link(storage8_, {1, 2}, VK_KHR_8BIT_STORAGE_EXTENSION_NAME);
  link(narrow_, {1, 2}, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME);
  link(atomics64_, {1, 2}, VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME);
  link(memoryModel_, {1, 2}, VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME);
  link(subgroupTypes_, {1, 2}, VK_KHR_SHADER_SUBGROUP_EXTENDED_TYPES_EXTENSION_NAME);
  link(subgroupSizes_, {1, 3}, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  link(robustness_, kNeverCore, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
  link(statistics_, kNeverCore, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);

#define FEATURE(owner, name) members_[#name] = &(owner).name
  FEATURE(core_.features, imageCubeArray);
  FEATURE(core_.features, textureCompressionBC);
  FEATURE(core_.features, shaderImageGatherExtended);
  FEATURE(core_.features, shaderStorageImageExtendedFormats);
  FEATURE(core_.features, shaderStorageImageMultisample);
  FEATURE(core_.features, shaderStorageImageReadWithoutFormat);
  FEATURE(core_.features, shaderStorageImageWriteWithoutFormat);
  FEATURE(core_.features, shaderFloat64);
  FEATURE(core_.features, shaderInt64);
  FEATURE(core_.features, shaderInt16);
  FEATURE(core_.features, shaderResourceMinLod);
  FEATURE(storage16_, storageBuffer16BitAccess);
  FEATURE(storage16_, uniformAndStorageBuffer16BitAccess);
  FEATURE(storage16_, storagePushConstant16);
  FEATURE(storage8_, storageBuffer8BitAccess);
  FEATURE(storage8_, uniformAndStorageBuffer8BitAccess);
  FEATURE(storage8_, storagePushConstant8);
  FEATURE(pointers_, variablePointersStorageBuffer);
  FEATURE(pointers_, variablePointers);
  FEATURE(narrow_, shaderFloat16);
  FEATURE(narrow_, shaderInt8);
  FEATURE(atomics64_, shaderBufferInt64Atomics);
  FEATURE(atomics64_, shaderSharedInt64Atomics);
  FEATURE(memoryModel_, vulkanMemoryModel);
  FEATURE(memoryModel_, vulkanMemoryModelDeviceScope);
  FEATURE(subgroupTypes_, shaderSubgroupExtendedTypes);
  FEATURE(subgroupSizes_, subgroupSizeControl);
  FEATURE(subgroupSizes_, computeFullSubgroups);
  FEATURE(robustness_, robustImageAccess2);
  FEATURE(statistics_, pipelineExecutableInfo);
#undef FEATURE
}

std::set<std::string> FeatureChain::names() const {
  std::set<std::string> names;
  for (const auto &[name, member] : members_)
    if (*member)
      names.insert(name);
  return names;
}

void FeatureChain::enable(const std::set<std::string> &names) {
  for (const auto &[name, member] : members_)
    *member = names.contains(name);
}

DeviceFacts factsOf(const FoundDevice &device) {
  DeviceFacts facts{.name = device.info.name, .vulkan = device.info.vulkan, .driver = device.driver};
  for (const vk::ExtensionProperties &extension : device.handle.enumerateDeviceExtensionProperties())
    facts.extensions.emplace(extension.extensionName.data());
  FeatureChain chain(facts.vulkan, facts.extensions);
  (*device.handle).getFeatures2(&chain.head(), *device.handle.getDispatcher());
  facts.features = chain.names();
  addProperties(device.handle, facts);
  bool canFillSamples = facts.features.contains("shaderStorageImageMultisample") &&
                        facts.features.contains("shaderStorageImageWriteWithoutFormat");
  for (const FormatInfo &info : allFormats())
    if (!info.compressed || facts.features.contains("textureCompressionBC"))
      facts.formats[info.format] = featuresOf(device.handle, info.format, canFillSamples);
  return facts;
}

std::optional<vk::ImageFormatProperties> imageLimits(const vk::raii::PhysicalDevice &device,
                                                     const vk::ImageCreateInfo &image) {
  vk::ImageFormatProperties limits;
  vk::Result result =
      (*device).getImageFormatProperties(image.format, image.imageType, vk::ImageTiling::eOptimal,
                                         image.usage, image.flags, &limits, *device.getDispatcher());
  return result == vk::Result::eSuccess ? std::optional(limits) : std::nullopt;
}

} // namespace texel::gpu
