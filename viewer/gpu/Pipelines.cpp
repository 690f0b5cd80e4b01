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
std::vector<uint32_t> keyOf(const Shader &shader) {
  std::vector<uint32_t> key = {static_cast<uint32_t>(shader.spirv.size()), shader.pushConstantBytes,
                               shader.requirements.subgroupSize, shader.requirements.fullSubgroups};
  key.insert(key.end(), shader.spirv.begin(), shader.spirv.end());
  for (const Binding &binding : shader.bindings)
    key.push_back(static_cast<uint32_t>(binding.kind));
  return key;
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

} // namespace

vk::DescriptorType descriptorType(BindingKind kind) {
  using enum vk::DescriptorType;
  constexpr std::array kTypes = {eCombinedImageSampler, eStorageImage, eStorageBuffer, eUniformBuffer};
  return kTypes[static_cast<size_t>(kind)];
}

Requirements requirementsOn(const Target &device, const Shader &shader) {
  Requirements requirements = shader.requirements;
  if (requirements.subgroupSize == 0 && !requirements.fullSubgroups)
    fixSubgroups(requirements, shader.localSize(), device);
  return requirements;
}

std::shared_ptr<const Pipeline> Pipelines::get(const Shader &shader) {
  std::vector<uint32_t> key = keyOf(shader);
  std::unique_lock lock(mutex_);
  if (auto found = entries_.find(key); found != entries_.end()) {
    found->second.lastUse = ++uses_;
    return found->second.pipeline;
  }
  lock.unlock();
  std::shared_ptr<const Pipeline> pipeline = build(shader);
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

std::shared_ptr<const Pipeline> Pipelines::build(const Shader &shader) const {
  constexpr auto kStage = vk::ShaderStageFlagBits::eCompute;
  std::vector<vk::DescriptorSetLayoutBinding> bindings(shader.bindings.size());
  for (uint32_t i = 0; i < bindings.size(); ++i)
    bindings[i] = {i, descriptorType(shader.bindings[i].kind), 1, kStage};
  vk::PushConstantRange pushed{kStage, 0, (shader.pushConstantBytes + 3) / 4 * 4};

  auto pipeline = std::make_shared<Pipeline>();
  pipeline->hasLoop = hasLoop(shader.spirv);
  pipeline->setLayout = device_.createDescriptorSetLayout(
      {.bindingCount = static_cast<uint32_t>(bindings.size()), .pBindings = bindings.data()});
  pipeline->layout = device_.createPipelineLayout({.setLayoutCount = 1,
                                                   .pSetLayouts = &*pipeline->setLayout,
                                                   .pushConstantRangeCount = pushed.size != 0 ? 1U : 0U,
                                                   .pPushConstantRanges = &pushed});
  vk::raii::ShaderModule module = device_.createShaderModule(
      {.codeSize = shader.spirv.size() * sizeof(uint32_t), .pCode = shader.spirv.data()});
  vk::ComputePipelineCreateInfo info{.stage = {.stage = kStage, .module = *module, .pName = "main"},
                                     .layout = *pipeline->layout};
  Requirements requirements = requirementsOn(target_, shader);
  vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo size{.requiredSubgroupSize =
                                                                 requirements.subgroupSize};
  if (requirements.subgroupSize != 0)
    info.stage.pNext = &size;
  if (requirements.fullSubgroups)
    info.stage.flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
  if (withStatistics_)
    info.flags = vk::PipelineCreateFlagBits::eCaptureStatisticsKHR;
  pipeline->handle = device_.createComputePipeline(nullptr, info);
  return pipeline;
}

std::vector<DriverStatistic> Pipelines::statistics(const Shader &shader) {
  std::vector<DriverStatistic> statistics;
  if (!withStatistics_)
    return statistics;
  std::shared_ptr<const Pipeline> pipeline = get(shader);
  size_t executables = device_.getPipelineExecutablePropertiesKHR({.pipeline = *pipeline->handle}).size();
  for (uint32_t i = 0; i < executables; ++i)
    for (const vk::PipelineExecutableStatisticKHR &statistic :
         device_.getPipelineExecutableStatisticsKHR({.pipeline = *pipeline->handle, .executableIndex = i}))
      statistics.push_back({statistic.name.data(), statistic.description.data(), valueOf(statistic)});
  return statistics;
}

} // namespace texel::gpu
