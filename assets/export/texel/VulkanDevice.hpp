// A Vulkan device with what some kernels need, and memory on it. Failures throw std::runtime_error.
#pragma once

#include "Interface.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vulkan/vulkan.h>

namespace texel_interface {

inline void check(VkResult result, const char *doing) {
  if (result < 0)
    throw std::runtime_error(std::string("Vulkan failed to ") + doing + " (VkResult " +
                             std::to_string(result) + ")");
}

/// A Vulkan struct of zeros, with its type set.
template <class Info> Info vulkanInfo(VkStructureType type) {
  Info info{};
  info.sType = type;
  return info;
}

/// Destroys handles in the reverse of the order in which they were added.
class Cleanup {
public:
  Cleanup() = default;
  Cleanup(const Cleanup &) = delete;
  Cleanup &operator=(const Cleanup &) = delete;
  ~Cleanup() {
    for (; !steps_.empty(); steps_.pop_back())
      steps_.back()();
  }

  void add(std::function<void()> step) { steps_.push_back(std::move(step)); }

  /// Calls a vkCreate function, and keeps its vkDestroy function for later.
  template <class Info, class Handle, class Destroy>
  Handle make(VkDevice device,
              VkResult (*create)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *),
              Destroy destroy, const Info &info, const char *doing) {
    Handle handle{};
    check(create(device, &info, nullptr, &handle), doing);
    add([=] { destroy(device, handle, nullptr); });
    return handle;
  }

private:
  std::vector<std::function<void()>> steps_;
};

/// The structs that hold the features which kernels can need.
struct FeatureChain {
  VkPhysicalDeviceFeatures2 head{};
  VkPhysicalDeviceVulkan11Features v11{};
  VkPhysicalDeviceVulkan12Features v12{};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{};
  VkPhysicalDeviceSubgroupSizeControlFeatures subgroups{};
  // Before Vulkan 1.2, these stand for v11 and v12.
  VkPhysicalDevice16BitStorageFeatures storage16{};
  VkPhysicalDevice8BitStorageFeatures storage8{};
  VkPhysicalDeviceShaderFloat16Int8Features narrow{};
  VkPhysicalDeviceShaderAtomicInt64Features atomics{};
  VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroupTypes{};
  VkPhysicalDeviceVulkanMemoryModelFeatures memoryModel{};

  /// `extensions` are those that the device has, and that will be enabled.
  FeatureChain(uint32_t apiVersion, bool hasRobustness, const std::vector<const char *> &extensions = {}) {
    head.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    auto link = [&](auto &features, VkStructureType type, const char *extension = nullptr) {
      if (extension && std::count(extensions.begin(), extensions.end(), std::string(extension)) == 0)
        return;
      features.sType = type;
      features.pNext = std::exchange(head.pNext, &features);
    };
    if (hasRobustness)
      link(robustness, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
    link(subgroups, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
         apiVersion >= VK_API_VERSION_1_3 ? nullptr : VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    if (apiVersion >= VK_API_VERSION_1_2) {
      link(v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
      link(v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
      return;
    }
    link(storage16, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
    link(storage8, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, "VK_KHR_8bit_storage");
    link(narrow, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
         "VK_KHR_shader_float16_int8");
    link(atomics, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES,
         "VK_KHR_shader_atomic_int64");
    link(subgroupTypes, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES,
         "VK_KHR_shader_subgroup_extended_types");
    link(memoryModel, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES,
         "VK_KHR_vulkan_memory_model");
  }
  FeatureChain(const FeatureChain &) = delete;

  VkBool32 &operator[](const std::string &name) {
    VkPhysicalDeviceFeatures &v10 = head.features;
#define TEXEL_FEATURE(owner, member) {#member, &(owner).member}
#define TEXEL_PROMOTED(owner, earlier, member)                                                               \
  {                                                                                                          \
    #member, (owner).sType != 0 ? &(owner).member : &(earlier).member                                        \
  }
    const std::map<std::string, VkBool32 *> members = {
        TEXEL_FEATURE(v10, shaderInt16),
        TEXEL_FEATURE(v10, shaderInt64),
        TEXEL_FEATURE(v10, shaderFloat64),
        TEXEL_FEATURE(v10, imageCubeArray),
        TEXEL_FEATURE(v10, shaderImageGatherExtended),
        TEXEL_FEATURE(v10, shaderResourceMinLod),
        TEXEL_FEATURE(v10, shaderStorageImageExtendedFormats),
        TEXEL_FEATURE(v10, shaderStorageImageMultisample),
        TEXEL_FEATURE(v10, shaderStorageImageReadWithoutFormat),
        TEXEL_FEATURE(v10, shaderStorageImageWriteWithoutFormat),
        TEXEL_FEATURE(v10, textureCompressionBC),
        TEXEL_PROMOTED(v11, storage16, storageBuffer16BitAccess),
        TEXEL_PROMOTED(v11, storage16, uniformAndStorageBuffer16BitAccess),
        TEXEL_PROMOTED(v11, storage16, storagePushConstant16),
        TEXEL_PROMOTED(v12, storage8, storageBuffer8BitAccess),
        TEXEL_PROMOTED(v12, storage8, uniformAndStorageBuffer8BitAccess),
        TEXEL_PROMOTED(v12, storage8, storagePushConstant8),
        TEXEL_PROMOTED(v12, narrow, shaderInt8),
        TEXEL_PROMOTED(v12, narrow, shaderFloat16),
        TEXEL_PROMOTED(v12, atomics, shaderBufferInt64Atomics),
        TEXEL_PROMOTED(v12, atomics, shaderSharedInt64Atomics),
        TEXEL_PROMOTED(v12, subgroupTypes, shaderSubgroupExtendedTypes),
        TEXEL_PROMOTED(v12, memoryModel, vulkanMemoryModel),
        TEXEL_PROMOTED(v12, memoryModel, vulkanMemoryModelDeviceScope),
        TEXEL_FEATURE(subgroups, subgroupSizeControl),
        TEXEL_FEATURE(subgroups, computeFullSubgroups),
        TEXEL_FEATURE(robustness, robustImageAccess2)};
#undef TEXEL_FEATURE
#undef TEXEL_PROMOTED
    return *members.at(name);
  }
};

/// A buffer that the host can read and write in place.
struct MappedBuffer {
  VkBuffer handle = VK_NULL_HANDLE;
  char *bytes = nullptr;
};

class VulkanDevice {
public:
  /// Takes the best device whose name holds `name`: a discrete GPU first, a CPU last.
  explicit VulkanDevice(const std::vector<const Kernel *> &kernels, const std::string &name = "") {
    auto application = vulkanInfo<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.apiVersion = VK_API_VERSION_1_3;
    auto info = vulkanInfo<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    info.pApplicationInfo = &application;
    VkInstance instance = VK_NULL_HANDLE;
    check(vkCreateInstance(&info, nullptr, &instance), "start; is a driver installed?");
    cleanup_.add([instance] { vkDestroyInstance(instance, nullptr); });
    choose(instance, name);
    open(kernels);
  }

  VkDevice handle() const { return device_; }
  VkPhysicalDevice physical() const { return physical_; }
  const VkPhysicalDeviceProperties &properties() const { return properties_; }

  /// The size that a kernel's pipeline must require of its subgroups, or 0; and whether they must be full.
  std::pair<uint32_t, bool> subgroupsFor(const SubgroupKernel &kernel) const {
    if (kernel.subgroupSize != 0 || kernel.fullSubgroups || (!canFixSubgroups_ && !canFillSubgroups_))
      return {kernel.subgroupSize, kernel.fullSubgroups};
    auto control = vulkanInfo<VkPhysicalDeviceSubgroupSizeControlProperties>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
    auto usual =
        vulkanInfo<VkPhysicalDeviceSubgroupProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
    auto all = vulkanInfo<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
    all.pNext = &usual;
    usual.pNext = &control;
    vkGetPhysicalDeviceProperties2(physical_, &all);
    uint32_t size = usual.subgroupSize;
    if (control.minSubgroupSize >= control.maxSubgroupSize)
      return {0, false};
    auto [x, y, z] = kernel.localSize;
    bool fixes = canFixSubgroups_ &&
                 (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
                 uint64_t{x} * y * z <= uint64_t{size} * control.maxComputeWorkgroupSubgroups;
    return {fixes ? size : 0, canFillSubgroups_ && x % size == 0};
  }

  VkDeviceMemory allocate(Cleanup &owner, const VkMemoryRequirements &needs,
                          VkMemoryPropertyFlags flags) const {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
    auto info = vulkanInfo<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    info.allocationSize = needs.size;
    for (uint32_t &type = info.memoryTypeIndex; type < memory.memoryTypeCount; ++type)
      if (((needs.memoryTypeBits >> type) & 1U) != 0 &&
          (memory.memoryTypes[type].propertyFlags & flags) == flags)
        return owner.make(device_, vkAllocateMemory, vkFreeMemory, info, "allocate memory");
    throw std::runtime_error("the device has no suitable memory");
  }

  /// Full of zeros. Kernels may touch a buffer up to the next multiple of 16 bytes.
  MappedBuffer makeBuffer(Cleanup &owner, size_t size) const {
    auto info = vulkanInfo<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = (std::max<size_t>(size, 1) + 15) / 16 * 16;
    info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    VkBuffer buffer = owner.make(device_, vkCreateBuffer, vkDestroyBuffer, info, "make a buffer");
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    VkDeviceMemory memory =
        allocate(owner, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(device_, buffer, memory, 0), "bind memory");
    void *bytes = nullptr;
    check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &bytes), "map memory");
    return {buffer, static_cast<char *>(std::memset(bytes, 0, info.size))};
  }

  /// Records commands, runs them, and waits until the host can see what they wrote.
  void submit(const std::function<void(VkCommandBuffer)> &record) const {
    auto begin = vulkanInfo<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    check(vkBeginCommandBuffer(commands_, &begin), "record commands");
    record(commands_);
    auto barrier = vulkanInfo<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    barrier.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
    barrier.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT;
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands_), "record commands");
    auto info = vulkanInfo<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands_;
    check(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "submit commands");
    check(vkQueueWaitIdle(queue_), "run commands");
  }

private:
  void choose(VkInstance instance, const std::string &name) {
    std::array<VkPhysicalDevice, 64> devices{};
    uint32_t count = devices.size();
    check(vkEnumeratePhysicalDevices(instance, &count, devices.data()), "list devices");
    auto rank = [](VkPhysicalDeviceType type) {
      return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2 : type != VK_PHYSICAL_DEVICE_TYPE_CPU ? 1 : 0;
    };
    for (uint32_t i = 0; i < count; ++i) {
      VkPhysicalDeviceProperties properties;
      vkGetPhysicalDeviceProperties(devices[i], &properties);
      if (properties.apiVersion >= VK_API_VERSION_1_1 && std::strstr(properties.deviceName, name.c_str()) &&
          (!physical_ || rank(properties.deviceType) > rank(properties_.deviceType))) {
        physical_ = devices[i];
        properties_ = properties;
      }
    }
    if (!physical_)
      throw std::runtime_error("there is no Vulkan 1.1 device" + (name.empty() ? "" : " named " + name));
  }

  /// Copies of depth images need a queue that does graphics too.
  uint32_t queueFamily() const {
    std::array<VkQueueFamilyProperties, 32> families{};
    uint32_t count = families.size();
    vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, families.data());
    for (VkQueueFlags wanted :
         std::array<VkQueueFlags, 2>{VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT, VK_QUEUE_COMPUTE_BIT})
      for (uint32_t i = 0; i < count; ++i)
        if ((families[i].queueFlags & wanted) == wanted)
          return i;
    throw std::runtime_error("the device has no compute queue");
  }

  /// Those that the device does not list are part of its core, or their features will be missed.
  std::vector<const char *> extensionsFor(const std::vector<const Kernel *> &kernels) const {
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(physical_, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> offered(count);
    vkEnumerateDeviceExtensionProperties(physical_, nullptr, &count, offered.data());
    std::vector<const char *> names;
    for (const VkExtensionProperties &extension : offered) {
      const char *wanted = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
      if (std::strcmp(wanted, extension.extensionName) != 0)
        wanted = nullptr;
      for (const Kernel *kernel : kernels)
        for (const char *name : kernel->extensions)
          wanted = std::strcmp(name, extension.extensionName) == 0 ? name : wanted;
      if (wanted)
        names.push_back(wanted);
    }
    return names;
  }

  void open(const std::vector<const Kernel *> &kernels) {
    std::vector<const char *> extensions = extensionsFor(kernels);
    bool robust = std::count(extensions.begin(), extensions.end(), std::string("VK_EXT_robustness2")) != 0;
    FeatureChain offered(properties_.apiVersion, robust, extensions);
    FeatureChain enabled(properties_.apiVersion, robust, extensions);
    vkGetPhysicalDeviceFeatures2(physical_, &offered.head);
    for (const Kernel *kernel : kernels)
      for (const char *feature : kernel->features)
        if ((enabled[feature] = offered[feature]) == VK_FALSE)
          throw std::runtime_error(std::string(properties_.deviceName) + " lacks " + feature +
                                   "; export for another --target");
    // Kernels outside the memory model have atomics of device scope, and any kernel may be on a device whose
    // subgroups vary.
    enabled["vulkanMemoryModelDeviceScope"] =
        enabled["vulkanMemoryModel"] & offered["vulkanMemoryModelDeviceScope"];
    for (const char *feature : {"subgroupSizeControl", "computeFullSubgroups"})
      enabled[feature] = offered[feature];
    canFixSubgroups_ = enabled.subgroups.subgroupSizeControl != VK_FALSE;
    canFillSubgroups_ = enabled.subgroups.computeFullSubgroups != VK_FALSE;

    float priority = 1;
    auto queue = vulkanInfo<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queue.queueFamilyIndex = queueFamily();
    queue.queueCount = 1;
    queue.pQueuePriorities = &priority;
    auto info = vulkanInfo<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    info.pNext = &enabled.head;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue;
    info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();
    check(vkCreateDevice(physical_, &info, nullptr, &device_), "open the device");
    cleanup_.add([device = device_] { vkDestroyDevice(device, nullptr); });
    vkGetDeviceQueue(device_, queue.queueFamilyIndex, 0, &queue_);

    auto pool = vulkanInfo<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    pool.queueFamilyIndex = queue.queueFamilyIndex;
    auto buffers = vulkanInfo<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    buffers.commandPool =
        cleanup_.make(device_, vkCreateCommandPool, vkDestroyCommandPool, pool, "make a pool");
    buffers.commandBufferCount = 1;
    check(vkAllocateCommandBuffers(device_, &buffers, &commands_), "make a command buffer");
  }

  Cleanup cleanup_;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties_{};
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  bool canFixSubgroups_ = false;
  bool canFillSubgroups_ = false;
};

} // namespace texel_interface
