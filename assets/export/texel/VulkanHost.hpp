// The simplest host that runs a generated header's kernels: to read, to test with, and to start from.
// A memref lives in a mapped buffer. Each dispatch copies it to an image where a binding wants one,
// runs, copies back and waits. An engine would keep its images, and record many dispatches at once.
#pragma once

#include "VulkanDevice.hpp"

namespace texel_interface {

/// A memref's contents: level after level, each row-major and unpadded, in its format's own bits.
/// It must not outlive its host.
struct Memory {
  Argument type;
  Shape shape;
  uint32_t levels = 1;
  MappedBuffer buffer;
  Cleanup cleanup;
  /// A view of one level has its contents in a chain, and copies them to `buffer` for each dispatch.
  std::shared_ptr<Memory> chain;
  size_t chainOffset = 0;

  Shape levelShape(uint32_t level) const {
    Shape halved = shape;
    for (size_t i = type.layered ? 1 : 0; level > 0 && i < halved.size(); ++i)
      halved[i] = std::max<int64_t>(halved[i] >> level, 1);
    return halved;
  }
  Dim3 levelExtent(uint32_t level) const { return extentOf(levelShape(level)); }

  /// Where a level starts; with `levels`, the size of the whole.
  size_t levelOffset(uint32_t level) const {
    if (level == 0)
      return 0;
    size_t size =
        type.kind == Kind::Image ? type.format.bytes : type.element.laneBytes() * type.element.lanes;
    Dim3 extent = levelExtent(level - 1);
    for (size_t axis = 0; axis < 3; ++axis)
      size *= ceilDivide(extent[axis], type.format.compressed && axis < 2 ? 4 : 1);
    for (size_t i = 0; i + 3 < shape.size(); ++i)
      size *= static_cast<size_t>(shape[i]);
    return levelOffset(level - 1) + size;
  }

  char *data() const { return chain ? chain->data() + chainOffset : buffer.bytes; }
  size_t size() const { return levelOffset(levels); }
};

class VulkanHost {
public:
  using Memref = std::shared_ptr<Memory>;

  explicit VulkanHost(const std::vector<const Kernel *> &kernels, const std::string &deviceName = "")
      : device_(kernels, deviceName) {}

  const char *deviceName() const { return device_.properties().deviceName; }

  // These six are all that a generated header asks of a host. Only one that writes mip levels asks for
  // `level`.

  /// Full of zeros.
  Memref allocate(const Argument &type, const Shape &shape, uint32_t levels = 1) {
    double elements = 1;
    for (int64_t extent : shape)
      elements *= extent < 0 || extent > INT32_MAX ? HUGE_VAL : static_cast<double>(extent);
    if (!(elements < 1e15))
      throw std::runtime_error(std::string("'") + type.name + "' has a negative or a huge size");
    auto memory = std::make_shared<Memory>();
    memory->type = type;
    memory->shape = shape;
    memory->levels = levels;
    memory->buffer = device_.makeBuffer(memory->cleanup, memory->size());
    return memory;
  }

  static const Shape &shape(const Memref &memref) { return memref->shape; }
  static uint32_t levels(const Memref &memref) { return memref->levels; }

  /// A view of one level. An engine would make a VkImageView whose baseMipLevel is `number`.
  Memref level(const Memref &chain, int64_t number) {
    if (number < 0 || number >= chain->levels)
      throw std::runtime_error(std::string("'") + chain->type.name + "' has no level " +
                               std::to_string(number));
    if (chain->chain)
      return chain;
    Memref view = allocate(chain->type, chain->levelShape(static_cast<uint32_t>(number)));
    view->chain = chain;
    view->chainOffset = chain->levelOffset(static_cast<uint32_t>(number));
    return view;
  }

  static void copy(const Memref &from, const Memref &to) {
    if (from->shape != to->shape)
      throw std::runtime_error(std::string("'") + from->type.name + "' and '" + to->type.name +
                               "' differ in size");
    std::memmove(to->data(), from->data(), std::min(from->size(), to->size()));
  }

  /// `memrefs` has an entry for each of the kernel's arguments; those of parameters are empty.
  void dispatch(const Kernel &kernel, const std::vector<Memref> &memrefs, const void *pushConstants,
                const void *spilledFields, Dim3 workgroups) {
    dispatch<Dim3, Kernel>(kernel, memrefs, pushConstants, spilledFields, workgroups);
  }

  /// The same for a kernel with placed bindings too, and `workgroups` is a Dim3 or an Indirect.
  template <class Size = Dim3, class AnyKernel>
  void dispatch(const AnyKernel &kernel, const std::vector<Memref> &memrefs, const void *pushConstants,
                const void *spilledFields, Size workgroups) {
    refuseAliases(kernel, memrefs);
    for (const Memref &view : memrefs)
      if (view && view->chain)
        std::memcpy(view->buffer.bytes, view->data(), view->size());
    const Pipeline &pipeline = pipelineOf(kernel, constantsOf(kernel, spilledFields));
    Launch launch;
    std::vector<VkDescriptorSet> sets = makeSets(launch.cleanup, kernel, pipeline);
    std::vector<Place> places = placesOf(kernel);
    for (uint32_t i = 0; i < kernel.bindings.size(); ++i)
      bind(launch, sets[places[i].set], kernel, kernel.bindings[i], places[i], memrefs, spilledFields);
    device_.submit([&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0,
                              static_cast<uint32_t>(sets.size()), sets.data(), 0, nullptr);
      if constexpr (std::is_same_v<Size, Indirect>)
        recordIndirect(commands, kernel, pipeline, pushConstants, *memrefs[workgroups.argument]);
      else
        recordSlices(commands, kernel, pipeline, pushConstants, workgroups);
    });
    for (const auto &[key, image] : launch.images)
      if (image.written)
        transfer(*key.first, image, false);
    for (const Binding &binding : kernel.bindings)
      if (binding.role == Role::Argument && binding.written && memrefs[binding.argument]->chain) {
        const Memory &view = *memrefs[binding.argument];
        std::memcpy(view.data(), view.buffer.bytes, view.size());
      }
    uint32_t failed = 0;
    if (launch.report.bytes)
      std::memcpy(&failed, launch.report.bytes + sizeof failed, sizeof failed);
    if (failed != 0)
      throw std::runtime_error(kernel.reports.at(failed - 1));
  }

private:
  /// Specialisation constants, by their ids.
  using Constants = std::map<uint32_t, uint32_t>;

  struct Pipeline {
    std::vector<VkDescriptorSetLayout> setLayouts;
    VkPipelineLayout layout;
    VkPipeline handle;
  };

  struct Image {
    VkImage handle;
    VkImageType type;
    VkImageSubresourceRange range;
    bool written;
  };

  /// What lasts for one dispatch.
  struct Launch {
    Cleanup cleanup;
    std::map<std::pair<const Memory *, VkImageType>, Image> images;
    MappedBuffer report;
  };

  /// A kernel is compiled on the promise that nothing else holds what it writes.
  static void refuseAliases(const Kernel &kernel, const std::vector<Memref> &memrefs) {
    for (const Binding &binding : kernel.bindings)
      for (const Binding &other : kernel.bindings)
        if (binding.role == Role::Argument && other.role == Role::Argument && binding.written &&
            binding.argument != other.argument &&
            memrefs[binding.argument]->data() == memrefs[other.argument]->data())
          throw std::runtime_error(std::string("'") + memrefs[binding.argument]->type.name +
                                   "' is passed twice to '" + kernel.name + "', which writes it");
  }

  static std::vector<Place> placesOf(const Kernel &kernel) {
    std::vector<Place> places;
    for (uint32_t i = 0; i < kernel.bindings.size(); ++i)
      places.push_back({0, i, 0, kernel.spilledBytes});
    return places;
  }
  template <class Base> static std::vector<Place> placesOf(const Placed<Base> &kernel) {
    return kernel.places;
  }

  static Constants constantsOf(const Kernel &, const void *) { return {}; }
  template <class Base> static Constants constantsOf(const Placed<Base> &kernel, const void *blocks) {
    Constants values;
    for (Constant constant : kernel.constants)
      std::memcpy(&values[constant.id], static_cast<const char *>(blocks) + constant.offset,
                  sizeof(uint32_t));
    return values;
  }

  std::vector<VkDescriptorSetLayout> layOutSets(const Kernel &kernel, const std::vector<Place> &places) {
    std::vector<std::map<uint32_t, uint32_t>> types(1);
    for (size_t i = 0; i < places.size(); ++i) {
      types.resize(std::max<size_t>(types.size(), places[i].set + 1));
      types[places[i].set][places[i].binding] = kernel.bindings[i].descriptorType;
    }
    if (types.size() > device_.properties().limits.maxBoundDescriptorSets)
      throw std::runtime_error(std::string("'") + kernel.name + "' has more sets than the device allows");
    std::vector<VkDescriptorSetLayout> layouts;
    for (const auto &set : types) {
      std::vector<VkDescriptorSetLayoutBinding> bindings;
      for (auto [number, type] : set)
        bindings.push_back(
            {number, static_cast<VkDescriptorType>(type), 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
      auto info =
          vulkanInfo<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
      info.bindingCount = static_cast<uint32_t>(bindings.size());
      info.pBindings = bindings.data();
      layouts.push_back(cleanup_.make(device_.handle(), vkCreateDescriptorSetLayout,
                                      vkDestroyDescriptorSetLayout, info, "lay out a set"));
    }
    return layouts;
  }

  /// Builds it the first time.
  template <class AnyKernel> const Pipeline &pipelineOf(const AnyKernel &kernel, const Constants &constants) {
    if (auto found = pipelines_.find({&kernel, constants}); found != pipelines_.end())
      return found->second;
    uint32_t subgroupSize = 0;
    bool fullSubgroups = false;
    if constexpr (std::is_base_of_v<SubgroupKernel, AnyKernel>)
      std::tie(subgroupSize, fullSubgroups) = device_.subgroupsFor(kernel);
    VkDevice device = device_.handle();
    Pipeline pipeline{};
    pipeline.setLayouts = layOutSets(kernel, placesOf(kernel));

    VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel.pushConstantBytes};
    auto layout = vulkanInfo<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    layout.setLayoutCount = static_cast<uint32_t>(pipeline.setLayouts.size());
    layout.pSetLayouts = pipeline.setLayouts.data();
    layout.pushConstantRangeCount = pushed.size != 0 ? 1 : 0;
    layout.pPushConstantRanges = &pushed;
    pipeline.layout =
        cleanup_.make(device, vkCreatePipelineLayout, vkDestroyPipelineLayout, layout, "lay out a pipeline");

    auto code = vulkanInfo<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    code.codeSize = kernel.spirvBytes;
    code.pCode = kernel.spirv;
    auto info = vulkanInfo<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.module =
        cleanup_.make(device, vkCreateShaderModule, vkDestroyShaderModule, code, "load SPIR-V");
    info.stage.pName = "main";
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint32_t> values;
    for (auto [id, value] : constants) {
      entries.push_back({id, static_cast<uint32_t>(values.size() * sizeof value), sizeof value});
      values.push_back(value);
    }
    VkSpecializationInfo specialized = {static_cast<uint32_t>(entries.size()), entries.data(),
                                        values.size() * sizeof(uint32_t), values.data()};
    info.stage.pSpecializationInfo = &specialized;
    auto required = vulkanInfo<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    required.requiredSubgroupSize = subgroupSize;
    info.stage.pNext = subgroupSize != 0 ? &required : nullptr;
    if (fullSubgroups)
      info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    info.layout = pipeline.layout;
    check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline.handle),
          "build a pipeline");
    cleanup_.add([device, handle = pipeline.handle] { vkDestroyPipeline(device, handle, nullptr); });
    return pipelines_[{&kernel, constants}] = pipeline;
  }

  std::vector<VkDescriptorSet> makeSets(Cleanup &owner, const Kernel &kernel,
                                        const Pipeline &pipeline) const {
    std::vector<VkDescriptorPoolSize> sizes = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    for (const Binding &binding : kernel.bindings)
      sizes.push_back({static_cast<VkDescriptorType>(binding.descriptorType), 1});
    auto pool = vulkanInfo<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
    pool.maxSets = static_cast<uint32_t>(pipeline.setLayouts.size());
    pool.poolSizeCount = static_cast<uint32_t>(sizes.size());
    pool.pPoolSizes = sizes.data();
    auto info = vulkanInfo<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
    info.descriptorPool =
        owner.make(device_.handle(), vkCreateDescriptorPool, vkDestroyDescriptorPool, pool, "make a pool");
    info.descriptorSetCount = pool.maxSets;
    info.pSetLayouts = pipeline.setLayouts.data();
    std::vector<VkDescriptorSet> sets(pool.maxSets);
    check(vkAllocateDescriptorSets(device_.handle(), &info, sets.data()), "make descriptor sets");
    return sets;
  }

  void bind(Launch &launch, VkDescriptorSet set, const Kernel &kernel, const Binding &binding, Place place,
            const std::vector<Memref> &memrefs, const void *spilledFields) const {
    VkDescriptorBufferInfo buffer = {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    VkDescriptorImageInfo image{};
    if (binding.role == Role::Report) {
      launch.report = device_.makeBuffer(launch.cleanup, kernel.reportBytes);
      buffer.buffer = launch.report.handle;
    } else if (binding.role == Role::SpilledFields) {
      MappedBuffer spilled = device_.makeBuffer(launch.cleanup, place.bytes);
      std::memcpy(spilled.bytes, static_cast<const char *>(spilledFields) + place.offset, place.bytes);
      buffer.buffer = spilled.handle;
    } else if (const Memory &memory = *memrefs[binding.argument];
               memory.type.kind == Kind::Image && memory.type.format.vulkan != binding.format) {
      throw std::runtime_error(std::string("'") + binding.name + "' needs VkFormat " +
                               std::to_string(binding.format));
    } else if (binding.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER) {
      image.sampler = makeSampler(launch.cleanup, binding.sampler, memory.type.format);
    } else if (binding.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
      image = describeImage(launch, binding, memory);
    } else if (memory.size() <= (binding.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                     ? device_.properties().limits.maxUniformBufferRange
                                     : device_.properties().limits.maxStorageBufferRange)) {
      buffer.buffer = memory.buffer.handle;
      // An imported shader takes no base, nor any size: it has its buffers' lengths from their ranges.
      if (kernel.baseOffsets[0] < 0 && binding.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)
        buffer.range = std::max<size_t>((memory.size() + 3) / 4 * 4, 1);
    } else {
      throw std::runtime_error(std::string("'") + binding.name + "' is larger than the device's buffers");
    }
    auto write = vulkanInfo<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
    write.dstSet = set;
    write.dstBinding = place.binding;
    write.descriptorCount = 1;
    write.descriptorType = static_cast<VkDescriptorType>(binding.descriptorType);
    write.pImageInfo = &image;
    write.pBufferInfo = &buffer;
    vkUpdateDescriptorSets(device_.handle(), 1, &write, 0, nullptr);
  }

  VkDescriptorImageInfo describeImage(Launch &launch, const Binding &binding, const Memory &memory) const {
    if (binding.multisampled)
      throw std::runtime_error(
          std::string("this host cannot fill a multisampled image; export with --mode ") + binding.name +
          "=buffer");
    auto view = vulkanInfo<VkImageViewCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO);
    view.viewType = static_cast<VkImageViewType>(binding.viewType);
    bool line = view.viewType == VK_IMAGE_VIEW_TYPE_1D || view.viewType == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    VkImageType type = line                                     ? VK_IMAGE_TYPE_1D
                       : view.viewType == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                                : VK_IMAGE_TYPE_2D;
    Image &image = launch.images[{&memory, type}];
    if (!image.handle)
      image = makeImage(launch.cleanup, memory, type);
    image.written |= binding.written;
    bool sampled = binding.descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    view.image = image.handle;
    view.format = static_cast<VkFormat>(binding.format);
    view.subresourceRange = image.range;
    view.subresourceRange.levelCount =
        binding.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? 1 : memory.levels;
    return {sampled ? makeSampler(launch.cleanup, binding.sampler, memory.type.format) : VK_NULL_HANDLE,
            launch.cleanup.make(device_.handle(), vkCreateImageView, vkDestroyImageView, view, "make a view"),
            VK_IMAGE_LAYOUT_GENERAL};
  }

  VkSampler makeSampler(Cleanup &owner, const Sampler &sampler, const Format &format) const {
    auto info = vulkanInfo<VkSamplerCreateInfo>(VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO);
    info.magFilter = info.minFilter = sampler.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    info.mipmapMode = sampler.linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST;
    info.addressModeU = info.addressModeV = info.addressModeW =
        static_cast<VkSamplerAddressMode>(sampler.addressMode);
    info.compareEnable = sampler.compareOp >= 0;
    info.compareOp = static_cast<VkCompareOp>(std::max(sampler.compareOp, 0));
    info.maxLod = VK_LOD_CLAMP_NONE;
    info.borderColor = format.numeric >= Numeric::Sint ? VK_BORDER_COLOR_INT_TRANSPARENT_BLACK
                                                       : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
    return owner.make(device_.handle(), vkCreateSampler, vkDestroySampler, info, "make a sampler");
  }

  /// A level's size in an image of some type, and the count of its layers.
  static std::pair<VkExtent3D, uint32_t> levelOf(const Memory &memory, VkImageType type, uint32_t level) {
    auto [x, y, z] = memory.size() == 0 ? Dim3{1, 1, 1} : memory.levelExtent(level);
    if (type == VK_IMAGE_TYPE_3D)
      return {{x, y, z}, 1};
    return type == VK_IMAGE_TYPE_2D ? std::pair(VkExtent3D{x, y, 1}, z)
                                    : std::pair(VkExtent3D{x, 1, 1}, y * z);
  }

  Image makeImage(Cleanup &owner, const Memory &memory, VkImageType type) const {
    auto info = vulkanInfo<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO);
    info.imageType = type;
    info.format = static_cast<VkFormat>(memory.type.format.vulkan);
    std::tie(info.extent, info.arrayLayers) = levelOf(memory, type, 0);
    info.mipLevels = memory.levels;
    info.samples = VK_SAMPLE_COUNT_1_BIT;
    if (type == VK_IMAGE_TYPE_2D && info.extent.width == info.extent.height && info.arrayLayers % 6 == 0)
      info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(device_.physical(), info.format, &format);
    info.usage =
        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    if ((format.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0)
      info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    VkImageFormatProperties most{};
    vkGetPhysicalDeviceImageFormatProperties(device_.physical(), info.format, type, info.tiling, info.usage,
                                             info.flags, &most);
    if (info.extent.width > most.maxExtent.width || info.extent.height > most.maxExtent.height ||
        info.extent.depth > most.maxExtent.depth || info.arrayLayers > most.maxArrayLayers)
      throw std::runtime_error(std::string("the device has no image of the size and format of '") +
                               memory.type.name + "'");

    VkImage handle = owner.make(device_.handle(), vkCreateImage, vkDestroyImage, info, "make an image");
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_.handle(), handle, &needs);
    check(vkBindImageMemory(device_.handle(), handle,
                            device_.allocate(owner, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0),
          "bind memory");
    VkImageAspectFlags aspect =
        memory.type.format.depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    Image image = {handle, type, {aspect, 0, memory.levels, 0, info.arrayLayers}, false};
    transfer(memory, image, true);
    return image;
  }

  /// Fills a new image from the memref's buffer, or copies it back.
  void transfer(const Memory &memory, const Image &image, bool intoImage) const {
    std::vector<VkBufferImageCopy> regions;
    // Vulkan copies depth only at multiples of 4 bytes, which the levels of d16 can miss.
    size_t alignment = memory.type.format.depth ? 4 : 1;
    auto levelBytes = [&](uint32_t level) {
      return memory.levelOffset(level + 1) - memory.levelOffset(level);
    };
    size_t end = 0;
    for (uint32_t level = 0; level < memory.levels; ++level) {
      auto [extent, layers] = levelOf(memory, image.type, level);
      size_t start = (end + alignment - 1) / alignment * alignment;
      regions.push_back({start, 0, 0, {image.range.aspectMask, level, 0, layers}, {}, extent});
      end = start + levelBytes(level);
    }
    if (end == memory.size())
      return copyRegions(memory.buffer.handle, regions, image, intoImage);
    Cleanup cleanup;
    MappedBuffer padded = device_.makeBuffer(cleanup, end);
    for (uint32_t level = 0; intoImage && level < memory.levels; ++level)
      std::memcpy(padded.bytes + regions[level].bufferOffset, memory.data() + memory.levelOffset(level),
                  levelBytes(level));
    copyRegions(padded.handle, regions, image, intoImage);
    for (uint32_t level = 0; !intoImage && level < memory.levels; ++level)
      std::memcpy(memory.data() + memory.levelOffset(level), padded.bytes + regions[level].bufferOffset,
                  levelBytes(level));
  }

  void copyRegions(VkBuffer buffer, const std::vector<VkBufferImageCopy> &regions, const Image &image,
                   bool intoImage) const {
    auto count = static_cast<uint32_t>(regions.size());
    device_.submit([&](VkCommandBuffer commands) {
      if (!intoImage) {
        vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, buffer, count,
                               regions.data());
        return;
      }
      auto barrier = vulkanInfo<VkImageMemoryBarrier>(VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER);
      barrier.dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
      barrier.newLayout = VK_IMAGE_LAYOUT_GENERAL;
      barrier.srcQueueFamilyIndex = barrier.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED;
      barrier.image = image.handle;
      barrier.subresourceRange = image.range;
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                           nullptr, 0, nullptr, 1, &barrier);
      vkCmdCopyBufferToImage(commands, buffer, image.handle, VK_IMAGE_LAYOUT_GENERAL, count, regions.data());
    });
  }

  static void recordIndirect(VkCommandBuffer commands, const Kernel &kernel, const Pipeline &pipeline,
                             const void *pushConstants, const Memory &size) {
    if (kernel.pushConstantBytes != 0)
      vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel.pushConstantBytes,
                         pushConstants);
    vkCmdDispatchIndirect(commands, size.buffer.handle, 0);
  }

  /// A launch past the device's limit on workgroups goes in slices, each told where it starts.
  void recordSlices(VkCommandBuffer commands, const Kernel &kernel, const Pipeline &pipeline,
                    const void *pushConstants, Dim3 count) const {
    const auto *first = static_cast<const char *>(pushConstants);
    std::vector<char> constants(first, first + kernel.pushConstantBytes);
    Dim3 step{};
    for (size_t axis = 0; axis < 3; ++axis) {
      step[axis] = std::min(count[axis], device_.properties().limits.maxComputeWorkGroupCount[axis]);
      if (step[axis] < count[axis] && kernel.baseOffsets[axis] < 0)
        throw std::runtime_error("the launch has more workgroups than the device allows");
    }
    for (uint32_t z = 0; z < count[2]; z += step[2])
      for (uint32_t y = 0; y < count[1]; y += step[1])
        for (uint32_t x = 0; x < count[0]; x += step[0]) {
          Dim3 base = {x, y, z};
          for (size_t axis = 0; axis < 3; ++axis)
            if (kernel.baseOffsets[axis] >= 0)
              std::memcpy(constants.data() + kernel.baseOffsets[axis], &base[axis], sizeof base[axis]);
          if (!constants.empty())
            vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               kernel.pushConstantBytes, constants.data());
          vkCmdDispatch(commands, std::min(step[0], count[0] - x), std::min(step[1], count[1] - y),
                        std::min(step[2], count[2] - z));
        }
  }

  VulkanDevice device_;
  Cleanup cleanup_;
  std::map<std::pair<const Kernel *, Constants>, Pipeline> pipelines_;
};

} // namespace texel_interface
