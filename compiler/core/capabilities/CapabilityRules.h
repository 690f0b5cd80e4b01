// What Vulkan asks of a device for each capability that Texel's code can need.
#pragma once

#include "compiler/core/capabilities/Target.h"

namespace texel {

struct CapabilityRule {
  Capability capability;
  /// The feature that allows it, if it takes one.
  std::string_view feature;
  /// The extension that offers it before it is in `core`.
  std::string_view extension;
  Version core;
  /// The bit of subgroupSupportedOperations that allows it.
  uint32_t subgroupOperation = 0;
};

std::span<const CapabilityRule> capabilityRules();

/// One of the execution modes of FloatControls.
struct FloatMode {
  Capability capability;
  /// The property's name, less the width.
  std::string_view property;
  std::set<uint32_t> FloatControls::*widths;
};

std::span<const FloatMode> floatModes();

} // namespace texel
