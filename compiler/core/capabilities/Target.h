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

/// The float widths (16, 32, 64) for which each execution mode is offered.
struct FloatControls {
  std::set<uint32_t> signedZeroInfNan;
  std::set<uint32_t> denormPreserve;
  std::set<uint32_t> roundToEven;
  /// Whether a mode set for one width may leave the other widths alone.
  bool independent = false;
  bool operator==(const FloatControls &) const = default;
};

/// What the cost model tunes for.
enum class Processor : uint8_t { Unknown, Cpu, Gpu };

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
