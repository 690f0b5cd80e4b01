// The GPUs that `--gpu` takes. RADV compiles for them without the hardware.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace texel {

/// For the device that runs the code.
constexpr std::string_view kPresentGpu = "device";

struct GpuInfo {
  /// Mesa's name for the family.
  std::string_view name;
  std::string_view generation;
  /// The best known product that has it.
  std::string_view product;
};

/// Those that Mesa 22.3 can disassemble for, newest first. A newer Mesa's names work too.
std::span<const GpuInfo> knownGpus();

/// A line for each generation.
std::string describeKnownGpus();

} // namespace texel
