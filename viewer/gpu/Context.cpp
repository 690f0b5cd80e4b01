#include "viewer/gpu/Context.h"

namespace texel::gpu {
namespace {

// lavapipe keeps about a megabyte of machine code for each; a GPU's are small, and tuning makes many.
constexpr size_t kCpuPipelines = 48;
constexpr size_t kGpuPipelines = 512;

vk::raii::Device makeDevice(const Hardware &hardware, const DeviceNeeds &enabled) {
  FeatureChain features(hardware.facts.vulkan, enabled.extensions);
  features.enable(enabled.features);
  std::vector<const char *> extensions(enabled.extensions.size());
  std::ranges::transform(enabled.extensions, extensions.begin(), &std::string::c_str);
  float priority = 1;
  vk::DeviceQueueCreateInfo queue{
      .queueFamilyIndex = hardware.device.queueFamily, .queueCount = 1, .pQueuePriorities = &priority};
  return hardware.device.handle.createDevice(
      {.pNext = &features.head(),
       .queueCreateInfoCount = 1,
       .pQueueCreateInfos = &queue,
       .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
       .ppEnabledExtensionNames = extensions.data()});
}

DeviceNeeds everything(const DeviceFacts &facts) {
  DeviceNeeds all{facts.features, FeatureChain(facts.vulkan, facts.extensions).extensions()};
  // Alone, the memory model would forbid the atomics of every shader outside it.
  if (!all.features.contains("vulkanMemoryModelDeviceScope"))
    all.features.erase("vulkanMemoryModel");
  if (facts.vulkan < Version{1, 2})
    for (const char *name : {VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME, VK_KHR_SPIRV_1_4_EXTENSION_NAME})
      if (facts.extensions.contains(name))
        all.extensions.insert(name);
  if (facts.extensions.contains(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME))
    all.extensions.insert(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME);
  return all;
}

vk::SamplerAddressMode addressMode(Edge edge) {
  using enum vk::SamplerAddressMode;
  constexpr std::array kModes = {eClampToBorder, eClampToEdge, eRepeat, eMirroredRepeat};
  return kModes[static_cast<size_t>(edge)];
}

} // namespace

Hardware::Hardware(const DeviceOptions &options)
    : instance(options.windowExtensions),
      device(options.amdFamily.empty() ? instance.select(options.selector) : instance.nullDevice()),
      facts(factsOf(device)), target(targetOf(facts)), memory(device.handle.getMemoryProperties()) {
  vk::PhysicalDeviceMaintenance3Properties allocations;
  vk::PhysicalDeviceProperties2 all{.pNext = &allocations};
  (*device.handle).getProperties2(&all, *device.handle.getDispatcher());
  maxAllocationBytes = allocations.maxMemoryAllocationSize;
  nanosecondsPerTick = all.properties.limits.timestampPeriod;
  uint32_t bits = device.handle.getQueueFamilyProperties()[device.queueFamily].timestampValidBits;
  tickMask = bits == 0 ? 0 : ~uint64_t{0} >> (64U - bits);
}

Context::Context(std::shared_ptr<Hardware> hardware, DeviceNeeds enabled)
    : hardware_(std::move(hardware)), enabled_(std::move(enabled)), device_(makeDevice(*hardware_, enabled_)),
      queue_(device_.getQueue(hardware_->device.queueFamily, 0)), allocator_(device_, *hardware_),
      pipelines_(device_, hardware_->target, hardware_->isCpu() ? kCpuPipelines : kGpuPipelines,
                 enabled_.features.contains("pipelineExecutableInfo")) {}

std::shared_ptr<Buffer> Context::makeBuffer(uint64_t bytes, MemoryUse use, std::string_view what) {
  using enum vk::BufferUsageFlagBits;
  if (bytes > hardware_->maxAllocationBytes)
    allocator_.refuse(bytes, what);
  auto buffer = std::make_shared<Buffer>();
  buffer->bytes = std::max<uint64_t>((bytes + 15) / 16 * 16, 16);
  buffer->handle =
      device_.createBuffer({.size = buffer->bytes,
                            .usage = eTransferSrc | eTransferDst | eStorageBuffer | eUniformBuffer |
                                     eIndirectBuffer | eUniformTexelBuffer | eStorageTexelBuffer});
  buffer->memory = allocator_.allocate(buffer->handle.getMemoryRequirements(), use, what);
  buffer->handle.bindMemory(buffer->memory.handle(), 0);
  if (use != MemoryUse::Device)
    buffer->mapped = buffer->memory.map();
  return buffer;
}

vk::Sampler Context::sampler(const Sampler &sampler, bool integer) {
  std::scoped_lock lock(samplersLock_);
  auto found = samplers_.find({sampler, integer});
  if (found != samplers_.end())
    return *found->second;
  bool linear = sampler.filter == Filter::Linear;
  vk::SamplerCreateInfo info{
      .magFilter = linear ? vk::Filter::eLinear : vk::Filter::eNearest,
      .minFilter = linear ? vk::Filter::eLinear : vk::Filter::eNearest,
      .mipmapMode = linear ? vk::SamplerMipmapMode::eLinear : vk::SamplerMipmapMode::eNearest,
      .addressModeU = addressMode(sampler.edge),
      .addressModeV = addressMode(sampler.edge),
      .addressModeW = addressMode(sampler.edge),
      .compareEnable = sampler.compare.has_value(),
      .compareOp = static_cast<vk::CompareOp>(sampler.compare.value_or(Compare::Never)),
      .maxLod = VK_LOD_CLAMP_NONE,
      .borderColor =
          integer ? vk::BorderColor::eIntTransparentBlack : vk::BorderColor::eFloatTransparentBlack};
  return *samplers_.emplace(std::pair(sampler, integer), device_.createSampler(info)).first->second;
}

Adapter::Adapter(const DeviceOptions &options) : hardware_(std::make_shared<Hardware>(options)) {
  bool window = !options.windowExtensions.empty();
  if (!window && !options.allFeatures)
    return;
  DeviceNeeds all = everything(hardware_->facts);
  if (window && !hardware_->facts.extensions.contains(VK_KHR_SWAPCHAIN_EXTENSION_NAME))
    throw Error(cat(hardware_->device.info.name, " cannot draw to a window; choose another with --device"));
  if (window)
    all.extensions.insert(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
  context_ = std::make_shared<Context>(hardware_, std::move(all));
}

std::shared_ptr<Context> Adapter::contextFor(const DeviceNeeds &needs) {
  std::scoped_lock lock(mutex_);
  DeviceNeeds wanted = context_ ? context_->enabled() : DeviceNeeds{};
  addNeeds(wanted, needs);
  if (!context_ || wanted.features != context_->enabled().features ||
      wanted.extensions != context_->enabled().extensions)
    context_ = std::make_shared<Context>(hardware_, std::move(wanted));
  return context_;
}

void addNeeds(DeviceNeeds &needs, const DeviceNeeds &more) {
  needs.features.insert(more.features.begin(), more.features.end());
  needs.extensions.insert(more.extensions.begin(), more.extensions.end());
}

} // namespace texel::gpu
