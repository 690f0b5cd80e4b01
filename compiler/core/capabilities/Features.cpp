#include "compiler/core/capabilities/Features.h"

#include "compiler/core/capabilities/CapabilityRules.h"

#include <algorithm>

namespace texel {
namespace {

constexpr std::string_view kRobustImages = "robustImageAccess2";
constexpr std::string_view kExtendedTypes = "shaderSubgroupExtendedTypes";
constexpr std::string_view kSharedAtomics = "shaderSharedInt64Atomics";
constexpr std::string_view kDeviceScope = "vulkanMemoryModelDeviceScope";
constexpr std::string_view kSizeControl = "subgroupSizeControl";
constexpr std::string_view kFullSubgroups = "computeFullSubgroups";
constexpr std::string_view kCompression = "textureCompressionBC";
constexpr std::string_view kStorageBufferClass = "VK_KHR_storage_buffer_storage_class";
constexpr Version kNeverCore = {UINT32_MAX, 0};

bool hasFeature(const DeviceFacts &facts, std::string_view name) {
  return facts.features.contains(std::string(name));
}

std::optional<int64_t> property(const DeviceFacts &facts, const std::string &name, size_t index = 0) {
  auto found = facts.properties.find(name);
  if (found == facts.properties.end() || index >= found->second.size())
    return std::nullopt;
  return found->second[index];
}

Independence independenceOf(const DeviceFacts &facts, const std::string &name) {
  constexpr int64_t only32 = 0;
  constexpr int64_t all = 1;
  std::optional<int64_t> value = property(facts, name);
  return value == all ? Independence::All : value == only32 ? Independence::Only32 : Independence::None;
}

FloatControls floatControlsOf(const DeviceFacts &facts) {
  FloatControls controls;
  for (const FloatMode &mode : floatModes())
    for (uint32_t width : {16, 32, 64})
      if (property(facts, cat(mode.property, width)).value_or(0) != 0)
        (controls.*mode.widths).insert(width);
  controls.denormIndependence = independenceOf(facts, "denormBehaviorIndependence");
  controls.roundingIndependence = independenceOf(facts, "roundingModeIndependence");
  controls.independent =
      controls.denormIndependence == Independence::All && controls.roundingIndependence == Independence::All;
  return controls;
}

SubgroupControl subgroupControlOf(const DeviceFacts &facts) {
  constexpr int64_t computeStage = 0x20;
  auto count = [&](const std::string &name) {
    return static_cast<uint32_t>(std::clamp<int64_t>(property(facts, name).value_or(0), 0, UINT32_MAX));
  };
  return {.minSize = count("minSubgroupSize"),
          .maxSize = count("maxSubgroupSize"),
          .maxCount = count("maxComputeWorkgroupSubgroups"),
          .requiredSize = hasFeature(facts, kSizeControl) &&
                          (property(facts, "requiredSubgroupSizeStages").value_or(0) & computeStage) != 0,
          .fullSubgroups = hasFeature(facts, kFullSubgroups)};
}

bool allows(const DeviceFacts &facts, const CapabilityRule &rule) {
  if (!rule.feature.empty())
    return hasFeature(facts, rule.feature);
  if (rule.subgroupOperation != 0)
    return facts.vulkan >= rule.core &&
           ((property(facts, "subgroupSupportedOperations").value_or(0) | 1) & rule.subgroupOperation) != 0;
  for (const FloatMode &mode : floatModes())
    if (mode.capability == rule.capability)
      return !(floatControlsOf(facts).*mode.widths).empty();
  return true;
}

Limits limitsOf(const DeviceFacts &facts) {
  Limits limits;
  auto raise = [&](uint32_t &limit, const std::string &name, size_t index = 0) {
    limit = std::clamp<int64_t>(property(facts, name, index).value_or(0), limit, UINT32_MAX);
  };
  auto widen = [&](int32_t &low, int32_t &high, std::string_view name) {
    low = std::clamp<int64_t>(property(facts, cat("min", name)).value_or(0), INT32_MIN, low);
    high = std::clamp<int64_t>(property(facts, cat("max", name)).value_or(0), high, INT32_MAX);
  };
  for (size_t axis = 0; axis < 3; ++axis) {
    raise(limits.workgroupSize[axis], "maxComputeWorkGroupSize", axis);
    raise(limits.workgroupCount[axis], "maxComputeWorkGroupCount", axis);
  }
  raise(limits.workgroupInvocations, "maxComputeWorkGroupInvocations");
  raise(limits.sharedBytes, "maxComputeSharedMemorySize");
  raise(limits.pushConstantBytes, "maxPushConstantsSize");
  raise(limits.storageBufferBytes, "maxStorageBufferRange");
  raise(limits.uniformBufferBytes, "maxUniformBufferRange");
  raise(limits.storageBuffers, "maxPerStageDescriptorStorageBuffers");
  raise(limits.uniformBuffers, "maxPerStageDescriptorUniformBuffers");
  raise(limits.storageImages, "maxPerStageDescriptorStorageImages");
  // A combined image sampler counts as an image and as a sampler.
  uint32_t samplers = limits.sampledImages;
  raise(samplers, "maxPerStageDescriptorSamplers");
  raise(limits.sampledImages, "maxPerStageDescriptorSampledImages");
  limits.sampledImages = std::min(limits.sampledImages, samplers);
  raise(limits.image1D, "maxImageDimension1D");
  raise(limits.image2D, "maxImageDimension2D");
  raise(limits.image3D, "maxImageDimension3D");
  raise(limits.imageCube, "maxImageDimensionCube");
  raise(limits.imageLayers, "maxImageArrayLayers");
  raise(limits.subTexelBits, "subTexelPrecisionBits");
  raise(limits.descriptorSets, "maxBoundDescriptorSets");
  widen(limits.minTexelOffset, limits.maxTexelOffset, "TexelOffset");
  widen(limits.minGatherOffset, limits.maxGatherOffset, "TexelGatherOffset");
  return limits;
}

Version highestSpirv(const DeviceFacts &facts) {
  return facts.vulkan == Version{1, 1} && facts.extensions.contains("VK_KHR_spirv_1_4")
             ? Version{1, 4}
             : spirvOf(facts.vulkan);
}

/// The specification's "Required Format Support" tables.
void addRequiredFeatures(const DeviceFacts &facts, const FormatInfo &format, FormatFeatures &features) {
  bool normalized = format.numeric == Numeric::Unorm || format.numeric == Numeric::Snorm;
  bool sampled = format.compressed ? hasFeature(facts, kCompression)
                                   : format.depth || !normalized || format.bits[0] != 16;
  bool storage = format.spirv != 0 && (!format.extended || format.bits[0] == 32 ||
                                       hasFeature(facts, "shaderStorageImageExtendedFormats"));
  features.sampled |= sampled;
  features.linearFilter |= sampled && !format.isInteger() && !format.depth && format.bits[0] != 32;
  features.storage |= storage;
  features.atomic |= format.format == Format::R32i || format.format == Format::R32ui;
  if (features.sampled || features.storage)
    features.sampleCounts |= format.isInteger() || format.compressed ? 1U : 1U | 4U;
}

void raiseProperty(DeviceFacts &facts, const std::string &name, const std::vector<int64_t> &least) {
  std::vector<int64_t> &values = facts.properties[name];
  values.resize(std::max(values.size(), least.size()));
  for (size_t i = 0; i < least.size(); ++i)
    values[i] = std::max(values[i], least[i]);
}

void addVulkan14(DeviceFacts &facts) {
  facts.features.insert({"imageCubeArray", "shaderStorageImageExtendedFormats", "shaderImageGatherExtended",
                         "shaderInt16", "shaderInt8", "storageBuffer16BitAccess", "storageBuffer8BitAccess"});
  constexpr std::pair<const char *, int64_t> least[] = {{"maxImageDimension1D", 8192},
                                                        {"maxImageDimension2D", 8192},
                                                        {"maxImageDimension3D", 512},
                                                        {"maxImageDimensionCube", 8192},
                                                        {"maxImageArrayLayers", 2048},
                                                        {"maxUniformBufferRange", 65536},
                                                        {"maxPushConstantsSize", 256},
                                                        {"maxPerStageDescriptorUniformBuffers", 15},
                                                        {"maxComputeWorkGroupInvocations", 256},
                                                        {"subTexelPrecisionBits", 8},
                                                        {"shaderSignedZeroInfNanPreserveFloat16", 1},
                                                        {"shaderSignedZeroInfNanPreserveFloat32", 1}};
  for (auto [name, value] : least)
    raiseProperty(facts, name, {value});
  raiseProperty(facts, "maxComputeWorkGroupSize", {256, 256, 64});
}

/// Collects what a device must enable, and what it lacks.
class NeedsBuilder {
public:
  explicit NeedsBuilder(const DeviceFacts &device) : device_(device) {}

  void lack(const std::string &what, const SourceLocation &location = {}) {
    needs_.missing.push_back({Severity::Error, location, what});
  }

  void extension(std::string_view name, Version core, const SourceLocation &location = {}) {
    if (name.empty() || device_.vulkan >= core)
      return;
    if (device_.extensions.contains(std::string(name)))
      needs_.extensions.emplace(name);
    else
      lack(cat("the extension ", name), location);
  }

  void feature(std::string_view name, std::string_view extensionName, Version core, std::string_view purpose,
               const SourceLocation &location = {}) {
    if (!hasFeature(device_, name)) {
      lack(cat("the feature ", name, " (for ", purpose, ")"), location);
      return;
    }
    needs_.features.emplace(name);
    extension(extensionName, core, location);
  }

  void capability(const CapabilityUse &use) {
    std::string purpose = cat("the capability ", nameOf(use.capability));
    auto rules = capabilityRules();
    auto rule = std::ranges::find(rules, use.capability, &CapabilityRule::capability);
    if (rule == rules.end()) {
      // Vulkan 1.0 allows these to everyone; only a module lowered elsewhere declares them.
      constexpr std::string_view always[] = {"Matrix", "SampledBuffer", "ImageBuffer", "DerivativeControl"};
      if (std::ranges::count(always, nameOf(use.capability)) == 0)
        lack(cat(purpose, ", which Texel cannot enable"), use.location);
    } else if (!rule->feature.empty()) {
      feature(rule->feature, rule->extension, rule->core, purpose, use.location);
    } else if (allows(device_, *rule)) {
      extension(rule->extension, rule->core, use.location);
    } else if (rule->subgroupOperation != 0) {
      lack(cat(purpose, " (in subgroupSupportedOperations)"), use.location);
    }
  }

  void subgroups(const Requirements &requirements) {
    constexpr std::string_view extensionName = "VK_EXT_subgroup_size_control";
    if (requirements.fullSubgroups)
      feature(kFullSubgroups, extensionName, {1, 3}, "subgroups with every lane in use");
    uint32_t size = requirements.subgroupSize;
    if (size == 0)
      return;
    feature(kSizeControl, extensionName, {1, 3}, "subgroups of a fixed size");
    SubgroupControl control = subgroupControlOf(device_);
    if (control.maxSize != 0 && (!control.requiredSize || size < control.minSize || size > control.maxSize))
      lack(cat("subgroups of ", size, " on request (it has ", control.minSize, " to ", control.maxSize, ")"));
  }

  DeviceNeeds take() { return std::move(needs_); }

private:
  const DeviceFacts &device_;
  DeviceNeeds needs_;
};

} // namespace

Version spirvOf(Version vulkan) {
  constexpr uint32_t minors[] = {0, 3, 5, 6};
  return {1, minors[std::min(vulkan, Version{1, 3}).minor % 4]};
}

Target targetOf(const DeviceFacts &facts) {
  Target target;
  target.name = facts.name;
  target.vulkan = facts.vulkan;
  target.spirv = highestSpirv(facts);
  target.extensions = facts.extensions;
  for (const CapabilityRule &rule : capabilityRules())
    if (allows(facts, rule))
      target.capabilities.insert(rule.capability);
  target.limits = limitsOf(facts);
  target.formats = facts.formats;
  if (!target.has(Capability::StorageImageExtendedFormats))
    for (auto &[format, features] : target.formats)
      features.storage = features.storage && !infoOf(format).extended;
  target.floatControls = floatControlsOf(facts);
  if (int64_t size = property(facts, "subgroupSize").value_or(0); size >= 1 && size <= 128)
    target.subgroupSize = size;
  target.subgroupExtendedTypes = hasFeature(facts, kExtendedTypes);
  target.subgroupControl = subgroupControlOf(facts);
  target.sharedInt64Atomics = !target.has(Capability::Int64Atomics) || hasFeature(facts, kSharedAtomics);
  target.driver = facts.driver;
  target.robustImages = hasFeature(facts, kRobustImages);
  constexpr int64_t cpuType = 4;
  if (int64_t type = property(facts, "deviceType").value_or(0); type != 0)
    target.processor = type == cpuType ? Processor::Cpu : Processor::Gpu;
  return target;
}

std::vector<std::string_view> knownFeatures() {
  std::set<std::string_view> names = {kRobustImages, kExtendedTypes, kSharedAtomics,
                                      kCompression,  kSizeControl,   kFullSubgroups};
  for (const CapabilityRule &rule : capabilityRules())
    if (!rule.feature.empty())
      names.insert(rule.feature);
  return {names.begin(), names.end()};
}

void addGuarantees(DeviceFacts &facts) {
  if (facts.vulkan < Version{1, 1})
    facts.extensions.emplace(kStorageBufferClass);
  if (facts.vulkan >= Version{1, 2})
    facts.features.emplace(kExtendedTypes);
  if (facts.vulkan >= Version{1, 3})
    facts.features.insert(
        {"vulkanMemoryModel", "vulkanMemoryModelDeviceScope", "subgroupSizeControl", "computeFullSubgroups"});
  if (facts.vulkan >= Version{1, 4})
    addVulkan14(facts);
  // A device that offers one of these extensions must offer its main feature.
  constexpr std::pair<const char *, const char *> mandatory[] = {
      {"VK_KHR_8bit_storage", "storageBuffer8BitAccess"},
      {"VK_KHR_shader_atomic_int64", "shaderBufferInt64Atomics"},
      {"VK_KHR_shader_subgroup_extended_types", "shaderSubgroupExtendedTypes"},
      {"VK_KHR_vulkan_memory_model", "vulkanMemoryModel"}};
  for (auto [extension, feature] : mandatory)
    if (facts.extensions.contains(extension))
      facts.features.insert(feature);
  if (facts.features.contains("shaderBufferInt64Atomics"))
    facts.features.insert("shaderInt64");
  if (facts.features.contains("uniformAndStorageBuffer8BitAccess"))
    facts.features.insert("storageBuffer8BitAccess");
  if (facts.features.contains("uniformAndStorageBuffer16BitAccess"))
    facts.features.insert("storageBuffer16BitAccess");
  for (const FormatInfo &format : allFormats())
    addRequiredFeatures(facts, format, facts.formats[format.format]);
}

void fixSubgroups(Requirements &requirements, Dim3 localSize, const Target &target) {
  const SubgroupControl &control = target.subgroupControl;
  uint32_t size = target.subgroupSize;
  if (std::ranges::count(requirements.capabilities, Capability::GroupNonUniform,
                         &CapabilityUse::capability) == 0 ||
      control.minSize >= control.maxSize || size < control.minSize || size > control.maxSize)
    return;
  uint64_t invocations = uint64_t{localSize[0]} * localSize[1] * localSize[2];
  if (control.requiredSize && invocations <= uint64_t{size} * control.maxCount)
    requirements.subgroupSize = size;
  requirements.fullSubgroups = control.fullSubgroups && localSize[0] % size == 0;
}

DeviceNeeds needsOf(const Requirements &requirements, const DeviceFacts &device) {
  NeedsBuilder needs(device);
  if (Version highest = highestSpirv(device); requirements.spirv > highest) {
    needs.lack(cat("SPIR-V 1.", requirements.spirv.minor, " (it takes up to 1.", highest.minor, ")"));
  } else if (requirements.spirv > spirvOf(device.vulkan)) {
    needs.extension("VK_KHR_spirv_1_4", {1, 2});
    needs.extension("VK_KHR_shader_float_controls", {1, 2});
  }
  needs.extension(kStorageBufferClass, {1, 1});
  if (std::ranges::count(requirements.extensions, "SPV_KHR_non_semantic_info") != 0)
    needs.extension("VK_KHR_shader_non_semantic_info", {1, 3});
  for (const CapabilityUse &use : requirements.capabilities)
    needs.capability(use);
  for (const FloatMode &mode : floatModes())
    for (uint32_t width : requirements.floatControls.*mode.widths)
      if (std::string name = cat(mode.property, width); property(device, name).value_or(0) == 0)
        needs.lack(cat("the property ", name, " (for the capability ", nameOf(mode.capability), ")"));
  if (requirements.robustImages)
    needs.feature(kRobustImages, "VK_EXT_robustness2", kNeverCore, "image accesses with no range guard");
  if (requirements.subgroupExtendedTypes)
    needs.feature(kExtendedTypes, "VK_KHR_shader_subgroup_extended_types", {1, 2},
                  "subgroup operations on 8, 16 or 64-bit values");
  if (requirements.sharedInt64Atomics)
    needs.feature(kSharedAtomics, "VK_KHR_shader_atomic_int64", {1, 2}, "64-bit atomics on workgroup memory");
  if (requirements.deviceScope)
    needs.feature(kDeviceScope, "VK_KHR_vulkan_memory_model", {1, 2},
                  "atomics in other kernels, once the memory model is enabled");
  needs.subgroups(requirements);
  if (uint32_t limit = limitsOf(device).sharedBytes; requirements.sharedBytes > limit)
    needs.lack(cat(requirements.sharedBytes, " bytes of workgroup memory (maxComputeSharedMemorySize is ",
                   limit, ")"));
  return needs.take();
}

} // namespace texel
