#include "compiler/core/capabilities/Target.h"

#include "compiler/core/capabilities/CapabilityRules.h"
#include "compiler/core/support/Diagnostic.h"

#include <algorithm>

namespace texel {
namespace {

struct GrammarEntry {
  std::string_view name;
  uint32_t number;
  std::string_view implied;
};

constexpr GrammarEntry kGrammar[] = {
#include "CapabilityNames.inc"
};

const GrammarEntry *entryOf(Capability capability) {
  const GrammarEntry *entry =
      std::ranges::find(kGrammar, static_cast<uint32_t>(capability), &GrammarEntry::number);
  return entry == std::end(kGrammar) ? nullptr : entry;
}

std::vector<Capability> impliedBy(Capability capability) {
  std::vector<Capability> implied;
  if (const GrammarEntry *entry = entryOf(capability))
    for (std::string_view name : split(entry->implied, ' '))
      if (auto named = capabilityNamed(name))
        implied.push_back(*named);
  if (capability == Capability::VulkanMemoryModelDeviceScope)
    implied.push_back(Capability::VulkanMemoryModel);
  return implied;
}

void bringVersion(Target &target, const CapabilityRule &rule) {
  if (rule.subgroupOperation != 0 || rule.capability == Capability::VulkanMemoryModel) {
    target.vulkan = std::max(target.vulkan, Version{1, 1});
    target.spirv = std::max(target.spirv, Version{1, 3});
  }
  if (target.vulkan < rule.core && !rule.extension.empty())
    target.extensions.emplace(rule.extension);
}

void add(Target &target, Capability capability) {
  if (!target.capabilities.insert(capability).second)
    return;
  for (Capability implied : impliedBy(capability))
    add(target, implied);
  for (const CapabilityRule &rule : capabilityRules())
    if (rule.capability == capability)
      bringVersion(target, rule);
  for (const FloatMode &mode : floatModes())
    if (mode.capability == capability)
      target.floatControls.*mode.widths = {16, 32, 64};
  target.sharedInt64Atomics |= capability == Capability::Int64Atomics;
  for (const FormatInfo &format : allFormats()) {
    if (capability == Capability::StorageImageExtendedFormats && format.extended)
      target.formats[format.format].storage = true;
    if (capability == Capability::StorageImageMultisample && target.featuresOf(format.format).storage)
      target.formats[format.format].sampleCounts |= 1U | 4U;
  }
}

void remove(Target &target, Capability capability) {
  if (target.capabilities.erase(capability) == 0)
    return;
  for (Capability other : std::set(target.capabilities))
    if (std::ranges::count(impliedBy(other), capability) != 0)
      remove(target, other);
  for (const FloatMode &mode : floatModes())
    if (mode.capability == capability)
      (target.floatControls.*mode.widths).clear();
  if (capability == Capability::StorageImageExtendedFormats)
    for (auto &[format, features] : target.formats)
      features.storage = features.storage && !infoOf(format).extended;
}

} // namespace

std::optional<Capability> capabilityNamed(std::string_view name) {
  const GrammarEntry *entry = std::ranges::find(kGrammar, name, &GrammarEntry::name);
  return entry == std::end(kGrammar) ? std::nullopt : std::optional(static_cast<Capability>(entry->number));
}

std::string_view nameOf(Capability capability) {
  const GrammarEntry *entry = entryOf(capability);
  return entry ? entry->name : "Unknown";
}

std::span<const Capability> switchableCapabilities() {
  static const std::vector<Capability> switchable = [] {
    std::vector<Capability> all;
    for (const CapabilityRule &rule : capabilityRules())
      if (!rule.feature.empty() || rule.core != Version{})
        all.push_back(rule.capability);
    return all;
  }();
  return switchable;
}

Target withCapabilities(Target target, const std::map<Capability, bool> &changes) {
  // Removals come last, so that nothing brings back what the user took away.
  for (auto [capability, wanted] : changes)
    if (wanted)
      add(target, capability);
  for (auto [capability, wanted] : changes) {
    if (!wanted && capability == Capability::Shader)
      throw Error("every Vulkan module needs the capability Shader; take '-Shader' out of --cap");
    if (!wanted)
      remove(target, capability);
  }
  target.capabilities.insert(Capability::Shader);
  return target;
}

} // namespace texel
