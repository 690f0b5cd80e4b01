// A Vulkan device with what some kernels need, and memory on it. Failures throw std::runtime_error.
#pragma once

#include "Interface.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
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

  FeatureChain(uint32_t apiVersion, bool hasRobustness) {
    head.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
    v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    robustness.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT;
    head.pNext = apiVersion >= VK_API_VERSION_1_2 ? &v11 : nullptr;
    v11.pNext = &v12;
    v12.pNext = hasRobustness ? &robustness : nullptr;
  }
  FeatureChain(const FeatureChain &) = delete;

  VkBool32 &operator[](const std::string &name) {
    VkPhysicalDeviceFeatures &v10 = head.features;
#define TEXEL_FEATURE(owner, member)                                                                         \
  {                                                                                                          \
    #member, &(owner).member                                                                                 \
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
        TEXEL_FEATURE(v11, storageBuffer16BitAccess),
        TEXEL_FEATURE(v11, uniformAndStorageBuffer16BitAccess),
        TEXEL_FEATURE(v11, storagePushConstant16),
        TEXEL_FEATURE(v12, storageBuffer8BitAccess),
        TEXEL_FEATURE(v12, uniformAndStorageBuffer8BitAccess),
        TEXEL_FEATURE(v12, storagePushConstant8),
        TEXEL_FEATURE(v12, shaderInt8),
        TEXEL_FEATURE(v12, shaderFloat16),
        TEXEL_FEATURE(v12, shaderBufferInt64Atomics),
        TEXEL_FEATURE(v12, shaderSharedInt64Atomics),
        TEXEL_FEATURE(v12, shaderSubgroupExtendedTypes),
        TEXEL_FEATURE(v12, vulkanMemoryModel),
        TEXEL_FEATURE(v12, vulkanMemoryModelDeviceScope),
        TEXEL_FEATURE(robustness, robustImageAccess2)};
#undef TEXEL_FEATURE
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
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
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
      const char *wanted = nullptr;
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
    FeatureChain offered(properties_.apiVersion, robust);
    FeatureChain enabled(properties_.apiVersion, robust);
    vkGetPhysicalDeviceFeatures2(physical_, &offered.head);
    for (const Kernel *kernel : kernels)
      for (const char *feature : kernel->features)
        if ((enabled[feature] = offered[feature]) == VK_FALSE)
          throw std::runtime_error(std::string(properties_.deviceName) + " lacks " + feature +
                                   "; export for another --target");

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
};

} // namespace texel_interface
