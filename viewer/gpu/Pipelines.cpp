#include "viewer/gpu/Pipelines.h"

#include "compiler/core/capabilities/Features.h"
#include "compiler/core/support/Embedded.h"

namespace texel::embedded {
EmbeddedFiles gpuShaders();
}

namespace texel::gpu {
namespace {

bool hasLoop(std::span<const uint32_t> spirv) {
  constexpr size_t kHeaderWords = 5;
  constexpr uint32_t kOpLoopMerge = 246;
  for (size_t i = kHeaderWords; i < spirv.size(); i += std::max(spirv[i] >> 16U, 1U))
    if ((spirv[i] & 0xFFFFU) == kOpLoopMerge)
      return true;
  return false;
}

/// All that a pipeline is made from.
std::vector<uint32_t> keyOf(const Shader &shader, const Constants &constants) {
  std::vector<uint32_t> key = {static_cast<uint32_t>(shader.spirv.size()), shader.pushConstantBytes,
                               shader.requirements.subgroupSize, shader.requirements.fullSubgroups};
  key.insert(key.end(), shader.spirv.begin(), shader.spirv.end());
  for (const Binding &binding : shader.bindings)
    key.push_back(static_cast<uint32_t>(binding.kind));
  for (const auto &[id, value] : constants) {
    key.push_back(id);
    for (std::byte byte : value)
      key.push_back(std::to_integer<uint32_t>(byte));
  }
  return key;
}

/// Fills in the pipeline's slots and the layouts of its sets.
void layOutSets(const vk::raii::Device &device, const Shader &shader, Pipeline &pipeline) {
  std::vector<std::vector<vk::DescriptorSetLayoutBinding>> sets;
  for (size_t i = 0; i < shader.bindings.size(); ++i) {
    DescriptorSlot slot = shader.slotOf(i);
    bool isNew = std::ranges::count(pipeline.slots, std::optional(slot)) == 0;
    uint32_t element = pipeline.elements.emplace_back(shader.bindings[i].element);
    pipeline.slots.push_back(isNew || element != 0 ? std::optional(slot) : std::nullopt);
    sets.resize(std::max<size_t>(sets.size(), slot.set + 1));
    if (isNew)
      sets[slot.set].push_back(
          {slot.binding, descriptorType(shader.bindings[i].kind), 1, vk::ShaderStageFlagBits::eCompute});
    // An array's elements follow one another.
    else if (element != 0)
      sets[slot.set].back().descriptorCount = element + 1;
  }
  for (const auto &bindings : sets)
    pipeline.setLayouts.push_back(device.createDescriptorSetLayout(
        {.bindingCount = static_cast<uint32_t>(bindings.size()), .pBindings = bindings.data()}));
}

double valueOf(const vk::PipelineExecutableStatisticKHR &statistic) {
  switch (statistic.format) {
  case vk::PipelineExecutableStatisticFormatKHR::eBool32:
    return statistic.value.b32;
  case vk::PipelineExecutableStatisticFormatKHR::eInt64:
    return static_cast<double>(statistic.value.i64);
  case vk::PipelineExecutableStatisticFormatKHR::eUint64:
    // NVIDIA's driver leaves other bits in the upper half of this one.
    if (std::string_view(statistic.name.data()) == "Local Memory Size")
      return static_cast<uint32_t>(statistic.value.u64);
    return static_cast<double>(statistic.value.u64);
  default:
    return statistic.value.f64;
  }
}

/// Vulkan-Hpp's call gives only their sizes, so a second call fills them.
void appendListings(const vk::raii::Device &device, const vk::PipelineExecutableInfoKHR &part,
                    std::vector<DriverListing> &listings) {
  auto forms = device.getPipelineExecutableInternalRepresentationsKHR(part);
  std::vector<std::string> texts(forms.size());
  for (size_t i = 0; i < forms.size(); ++i) {
    texts[i].resize(forms[i].dataSize);
    forms[i].pData = texts[i].data();
  }
  auto count = static_cast<uint32_t>(forms.size());
  if ((*device).getPipelineExecutableInternalRepresentationsKHR(
          &part, &count, forms.data(), *device.getDispatcher()) != vk::Result::eSuccess)
    throw Error("the driver did not hand over its listings");
  for (size_t i = 0; i < count; ++i)
    if (forms[i].isText)
      listings.push_back({forms[i].name.data(), texts[i].substr(0, texts[i].find('\0'))});
}

} // namespace

vk::DescriptorType descriptorType(BindingKind kind) {
  using enum vk::DescriptorType;
  constexpr std::array<vk::DescriptorType, kBindingKinds> kTypes = {
      eCombinedImageSampler, eStorageImage, eStorageBuffer,      eUniformBuffer,
      eSampledImage,         eSampler,      eUniformTexelBuffer, eStorageTexelBuffer};
  return kTypes[static_cast<size_t>(kind)];
}

Requirements requirementsOn(const Target &device, const Shader &shader) {
  Requirements requirements = shader.requirements;
  if (requirements.subgroupSize == 0 && !requirements.fullSubgroups)
    fixSubgroups(requirements, shader.localSize(), device);
  return requirements;
}

std::shared_ptr<const Pipeline> Pipelines::get(const Shader &shader, const Constants &constants) {
  std::vector<uint32_t> key = keyOf(shader, constants);
  std::unique_lock lock(mutex_);
  if (auto found = entries_.find(key); found != entries_.end()) {
    found->second.lastUse = ++uses_;
    return found->second.pipeline;
  }
  lock.unlock();
  std::shared_ptr<const Pipeline> pipeline = build(shader, constants);
  lock.lock();
  if (entries_.size() >= capacity_)
    entries_.erase(
        std::ranges::min_element(entries_, {}, [](const auto &entry) { return entry.second.lastUse; }));
  entries_[std::move(key)] = {pipeline, ++uses_};
  return pipeline;
}

std::shared_ptr<const Pipeline> Pipelines::builtIn(std::string_view name,
                                                   std::initializer_list<BindingKind> bindings,
                                                   uint32_t pushConstantBytes) {
  std::string_view code = findEmbedded(embedded::gpuShaders(), cat(name, ".comp.spv"))->contents;
  Shader shader{.spirv = std::vector<uint32_t>(code.size() / sizeof(uint32_t)),
                .pushConstantBytes = pushConstantBytes};
  std::memcpy(shader.spirv.data(), code.data(), code.size());
  for (BindingKind kind : bindings)
    shader.bindings.push_back({.kind = kind});
  return get(shader);
}

std::shared_ptr<const Pipeline> Pipelines::build(const Shader &shader, const Constants &constants,
                                                 vk::PipelineCreateFlags flags) const {
  constexpr auto kStage = vk::ShaderStageFlagBits::eCompute;
  vk::PushConstantRange pushed{kStage, 0, (shader.pushConstantBytes + 3) / 4 * 4};

  auto pipeline = std::make_shared<Pipeline>();
  pipeline->hasLoop = hasLoop(shader.spirv);
  layOutSets(device_, shader, *pipeline);
  std::vector<vk::DescriptorSetLayout> sets;
  for (const vk::raii::DescriptorSetLayout &set : pipeline->setLayouts)
    sets.push_back(*set);
  pipeline->layout = device_.createPipelineLayout({.setLayoutCount = static_cast<uint32_t>(sets.size()),
                                                   .pSetLayouts = sets.data(),
                                                   .pushConstantRangeCount = pushed.size != 0 ? 1U : 0U,
                                                   .pPushConstantRanges = &pushed});
  vk::raii::ShaderModule module = device_.createShaderModule(
      {.codeSize = shader.spirv.size() * sizeof(uint32_t), .pCode = shader.spirv.data()});
  vk::ComputePipelineCreateInfo info{.flags = flags,
                                     .stage = {.stage = kStage, .module = *module, .pName = "main"},
                                     .layout = *pipeline->layout};
  std::vector<vk::SpecializationMapEntry> entries;
  Bytes values;
  for (const auto &[id, value] : constants) {
    entries.push_back({id, static_cast<uint32_t>(values.size()), value.size()});
    values.insert(values.end(), value.begin(), value.end());
  }
  vk::SpecializationInfo specialized{static_cast<uint32_t>(entries.size()), entries.data(), values.size(),
                                     values.data()};
  if (!entries.empty())
    info.stage.pSpecializationInfo = &specialized;
  Requirements requirements = requirementsOn(target_, shader);
  vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo size{.requiredSubgroupSize =
                                                                 requirements.subgroupSize};
  if (requirements.subgroupSize != 0)
    info.stage.pNext = &size;
  if (requirements.fullSubgroups)
    info.stage.flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
  if (withStatistics_)
    info.flags |= vk::PipelineCreateFlagBits::eCaptureStatisticsKHR;
  pipeline->handle = device_.createComputePipeline(nullptr, info);
  return pipeline;
}

Executable Pipelines::describe(const Pipeline &pipeline) const {
  Executable described;
  auto parts = device_.getPipelineExecutablePropertiesKHR({.pipeline = *pipeline.handle});
  for (uint32_t i = 0; i < parts.size(); ++i) {
    described.subgroupSize = parts[i].subgroupSize;
    for (const vk::PipelineExecutableStatisticKHR &statistic :
         device_.getPipelineExecutableStatisticsKHR({.pipeline = *pipeline.handle, .executableIndex = i}))
      described.statistics.push_back(
          {statistic.name.data(), statistic.description.data(), valueOf(statistic)});
  }
  return described;
}

std::vector<DriverStatistic> Pipelines::statistics(const Shader &shader) {
  return withStatistics_ ? describe(*get(shader)).statistics : std::vector<DriverStatistic>{};
}

Executable Pipelines::executable(const Shader &shader) const {
  std::shared_ptr<const Pipeline> pipeline =
      build(shader, {}, vk::PipelineCreateFlagBits::eCaptureInternalRepresentationsKHR);
  Executable described = describe(*pipeline);
  size_t parts = device_.getPipelineExecutablePropertiesKHR({.pipeline = *pipeline->handle}).size();
  for (uint32_t i = 0; i < parts; ++i)
    appendListings(device_, {.pipeline = *pipeline->handle, .executableIndex = i}, described.listings);
  return described;
}

} // namespace texel::gpu
