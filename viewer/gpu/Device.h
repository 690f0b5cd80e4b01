// The Vulkan devices of this machine. Failures throw Error.
#pragma once

#include "compiler/core/program/Kernel.h"

#include <memory>

namespace texel {

enum class DeviceKind : uint8_t { Discrete, Integrated, Virtual, Other, Cpu };
Spellings spellings(DeviceKind);

struct DeviceInfo {
  /// What `--device N` takes.
  uint32_t number = 0;
  std::string name;
  DeviceKind kind = DeviceKind::Other;
  /// The driver's name and version.
  std::string driver;
  Version vulkan;
  uint64_t memoryBytes = 0;
};

/// Every device that can compute, best first: number 0 is the default. Never empty: no driver is an Error.
std::vector<DeviceInfo> listDevices();

struct DeviceOptions {
  /// A number, or part of a name in any case; empty for the best.
  std::string selector;
  /// Whether to enable all that Texel's code can use. If not, only what the modules run so far need.
  bool allFeatures = false;
  /// What a window needs (glfwGetRequiredInstanceExtensions). With any, all features and the
  /// swapchain are enabled, and the queue can draw.
  std::vector<std::string> windowExtensions;
  /// If given, the device is the one that RADV makes of this AMD family, which compiles and runs nothing.
  /// That changes the environment, and RADV ends the process if it does not know the name.
  std::string amdFamily;
};

/// The driver gave up, or work that never ends holds the queue. Make a new Device to go on.
class DeviceLost : public Error {
public:
  using Error::Error;
};

/// A statistic that the driver gives for a compiled shader, such as its registers.
struct DriverStatistic {
  std::string name;
  std::string description;
  double value = 0;
};

/// A form that the driver gives a shader on the way to machine code, or that code itself.
struct DriverListing {
  std::string name;
  std::string text;
};

/// What VK_KHR_pipeline_executable_properties tells of a compiled shader.
struct Executable {
  std::string device;
  uint32_t subgroupSize = 0;
  std::vector<DriverStatistic> statistics;
  std::vector<DriverListing> listings;
};

namespace gpu {
class Adapter;
}

/// One device. A copy is another handle to it, and any thread may use one.
class Device {
public:
  explicit Device(const DeviceOptions &options = {});

  const DeviceInfo &info() const;
  const Target &target() const;
  /// Whether it silently ends long loops, so that code for it needs `Instruments::cutLoops`.
  bool cutsLoops() const;
  /// Whether DeviceLost was thrown. Work may then still be running in the driver's threads, so a
  /// program should end by `std::_Exit`.
  bool lost() const;

  /// Throws Error, naming the feature or limit, if the device cannot run the kernel.
  void check(const Kernel &kernel) const;
  /// Has the driver compile the kernel ahead of its run. Calls from several threads run in parallel.
  void precompile(const Kernel &kernel) const;
  /// Empty without VK_KHR_pipeline_executable_properties.
  std::vector<DriverStatistic> statistics(const Kernel &kernel) const;
  /// None without that extension.
  std::optional<Executable> executable(const Kernel &kernel) const;

  gpu::Adapter &adapter() const { return *adapter_; }

private:
  std::shared_ptr<gpu::Adapter> adapter_;
};

/// What the validation layers (TEXEL_VALIDATE=1) have said since the last call. Runs take these
/// themselves, and fail; other users of the device call this before they exit.
std::vector<std::string> takeValidationMessages();

} // namespace texel
