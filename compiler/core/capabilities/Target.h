// What the code may assume of the device that runs it.
#pragma once

#include "compiler/core/pixels/Format.h"

#include <compare>
#include <map>
#include <set>

namespace texel {

/// A SPIR-V capability by its number. Those that Texel's code can need are named here; every other
/// capability of the specification is a valid value too.
enum class Capability : uint32_t {
  Shader = 1,
  Float16 = 9,
  Float64 = 10,
  Int64 = 11,
  Int64Atomics = 12,
  Int16 = 22,
  ImageGatherExtended = 25,
  StorageImageMultisample = 27,
  ImageCubeArray = 34,
  Int8 = 39,
  MinLod = 42,
  Sampled1D = 43,
  Image1D = 44,
  SampledCubeArray = 45,
  StorageImageExtendedFormats = 49,
  ImageQuery = 50,
  StorageImageReadWithoutFormat = 55,
  StorageImageWriteWithoutFormat = 56,
  GroupNonUniform = 61,
  GroupNonUniformVote = 62,
  GroupNonUniformArithmetic = 63,
  GroupNonUniformBallot = 64,
  GroupNonUniformShuffle = 65,
  GroupNonUniformShuffleRelative = 66,
  GroupNonUniformClustered = 67,
  GroupNonUniformQuad = 68,
  StorageBuffer16BitAccess = 4433,
  UniformAndStorageBuffer16BitAccess = 4434,
  StoragePushConstant16 = 4435,
  StorageBuffer8BitAccess = 4448,
  UniformAndStorageBuffer8BitAccess = 4449,
  StoragePushConstant8 = 4450,
  DenormPreserve = 4464,
  SignedZeroInfNanPreserve = 4466,
  RoundingModeRTE = 4467,
  VulkanMemoryModel = 5345,
  VulkanMemoryModelDeviceScope = 5346,
};

/// By the specification's names, aliases included.
std::optional<Capability> capabilityNamed(std::string_view name);
std::string_view nameOf(Capability capability);
/// The capabilities that can change the code that Texel makes.
std::span<const Capability> switchableCapabilities();

struct Version {
  uint32_t major = 1;
  uint32_t minor = 0;
  auto operator<=>(const Version &) const = default;
};

/// The defaults are what Vulkan 1.0 guarantees.
struct Limits {
  Dim3 workgroupSize = {128, 128, 64};
  uint32_t workgroupInvocations = 128;
  Dim3 workgroupCount = {65535, 65535, 65535};
  uint32_t sharedBytes = 16384;
  uint32_t pushConstantBytes = 128;
  uint32_t storageBufferBytes = 1U << 27U;
  uint32_t uniformBufferBytes = 16384;
  uint32_t storageBuffers = 4;
  uint32_t uniformBuffers = 12;
  uint32_t storageImages = 4;
  uint32_t sampledImages = 16;
  uint32_t image1D = 4096;
  uint32_t image2D = 4096;
  uint32_t image3D = 256;
  uint32_t imageCube = 4096;
  uint32_t imageLayers = 256;
  int32_t minTexelOffset = -8;
  int32_t maxTexelOffset = 7;
  int32_t minGatherOffset = -8;
  int32_t maxGatherOffset = 7;
  uint32_t subTexelBits = 4;
  uint32_t descriptorSets = 4;
  bool operator==(const Limits &) const = default;
};

/// What an optimally tiled image of one format can do.
struct FormatFeatures {
  bool sampled = false;
  bool linearFilter = false;
  bool storage = false;
  bool atomic = false;
  /// The sample counts, as a mask, at which it can be both a sampled and a storage image: a compute
  /// queue fills a multisampled image by storing to it.
  uint32_t sampleCounts = 0;
  bool operator==(const FormatFeatures &) const = default;
};

/// Which float widths may differ in an execution mode: none, f32 from the other two, or all.
enum class Independence : uint8_t { None, Only32, All };

/// The float widths (16, 32, 64) for which each execution mode is offered.
struct FloatControls {
  std::set<uint32_t> signedZeroInfNan;
  std::set<uint32_t> denormPreserve;
  std::set<uint32_t> roundToEven;
  /// Whether both of the following are `All`.
  bool independent = false;
  Independence denormIndependence = Independence::None;
  Independence roundingIndependence = Independence::None;
  bool operator==(const FloatControls &) const = default;
};

/// What the cost model tunes for.
enum class Processor : uint8_t { Unknown, Cpu, Gpu };

/// A Vulkan driver by its VkDriverId; every other id is a valid value too. A portable target has `Any`.
enum class DriverId : uint32_t { Any = 0, Nvidia = 4, SwiftShader = 10, Lavapipe = 13 };

struct Driver {
  DriverId id = DriverId::Any;
  /// As its makers number it, such as 22.3 or 580.178.
  Version version = {0, 0};
  bool operator==(const Driver &) const = default;
};

/// What a compute pipeline may ask of its subgroups. The sizes are 0 where they are not known.
struct SubgroupControl {
  uint32_t minSize = 0;
  uint32_t maxSize = 0;
  /// The most subgroups in a workgroup that asks for their size.
  uint32_t maxCount = 0;
  bool requiredSize = false;
  bool fullSubgroups = false;
  bool operator==(const SubgroupControl &) const = default;
};

struct Target {
  std::string name;
  Version vulkan;
  /// The highest SPIR-V version.
  Version spirv;
  /// A capability brings the SPIR-V extension that declares it.
  std::set<Capability> capabilities;
  /// Vulkan device extensions.
  std::set<std::string> extensions;
  Limits limits;
  std::map<Format, FormatFeatures> formats;
  FloatControls floatControls;
  uint32_t subgroupSize = 32;
  /// shaderSubgroupExtendedTypes.
  bool subgroupExtendedTypes = false;
  /// robustImageAccess2: an image load out of range gives zero, and such a store is dropped.
  bool robustImages = false;
  Processor processor = Processor::Unknown;
  Driver driver;
  SubgroupControl subgroupControl;
  /// Whether Int64Atomics, where it has them, reach workgroup memory too: shaderSharedInt64Atomics.
  bool sharedInt64Atomics = true;

  bool has(Capability capability) const { return capabilities.contains(capability); }
  FormatFeatures featuresOf(Format format) const {
    auto found = formats.find(format);
    return found == formats.end() ? FormatFeatures{} : found->second;
  }
  bool operator==(const Target &) const = default;
};

/// `target` after `--cap`: adding a capability brings what it implies (the formats, float widths and
/// version that come with it), and removing one removes those that depend on it.
Target withCapabilities(Target target, const std::map<Capability, bool> &changes);

} // namespace texel
