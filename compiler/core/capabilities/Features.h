// Vulkan's features, properties and extensions, mapped to a Target and back. Profiles and live devices
// both go through here. Names are those of Vulkan's struct members, whatever the struct.
#pragma once

#include "compiler/core/program/Kernel.h"

namespace texel {

/// A device or a profile in Vulkan's own terms.
struct DeviceFacts {
  std::string name;
  Version vulkan;
  std::set<std::string> extensions;
  /// The features that are true, such as `shaderInt16`. Only those of `knownFeatures` matter.
  std::set<std::string> features;
  /// Numbers, booleans, enumerators and masks by their values; an array has several. These are read,
  /// and one that is absent takes the core minimum:
  /// - maxComputeWorkGroup{Size,Invocations,Count}, maxComputeSharedMemorySize, maxPushConstantsSize,
  ///   max{Storage,Uniform}BufferRange, maxImageDimension{1D,2D,3D,Cube}, maxImageArrayLayers,
  ///   maxPerStageDescriptor{StorageBuffers,UniformBuffers,StorageImages,SampledImages,Samplers},
  ///   {min,max}TexelOffset, {min,max}TexelGatherOffset, subTexelPrecisionBits;
  /// - subgroupSize, subgroupSupportedOperations, deviceType;
  /// - {min,max}SubgroupSize, maxComputeWorkgroupSubgroups, requiredSubgroupSizeStages;
  /// - shader{SignedZeroInfNanPreserve,DenormPreserve,RoundingModeRTE}Float{16,32,64},
  ///   denormBehaviorIndependence, roundingModeIndependence.
  std::map<std::string, std::vector<int64_t>> properties;
  /// Taken as given: nothing is added for the version or the features.
  std::map<Format, FormatFeatures> formats;
  /// Only a live device has one.
  Driver driver;
};

Target targetOf(const DeviceFacts &facts);

/// Every feature that `targetOf` reads or `needsOf` can ask for.
std::vector<std::string_view> knownFeatures();

/// Adds what `facts.vulkan` and `facts.features` guarantee: mandatory features and format features.
void addGuarantees(DeviceFacts &facts);

/// What a device must enable to run a shader.
struct DeviceNeeds {
  std::set<std::string> features;
  /// Device extensions, with those that they depend on; none that the device's version has in core.
  std::set<std::string> extensions;
  /// For each thing that the device lacks, a phrase such as "the feature shaderInt8 (for the capability
  /// Int8)", with the line that needs it. Empty if the device can run the shader.
  std::vector<Diagnostic> missing;
};

DeviceNeeds needsOf(const Requirements &requirements, const DeviceFacts &device);

/// Where the target's subgroups vary in size, has a shader that uses them ask for a fixed size and for full
/// subgroups, as far as the target and the workgroup allow.
void fixSubgroups(Requirements &requirements, Dim3 localSize, const Target &target);

/// The highest SPIR-V version that a Vulkan version takes with no extension.
Version spirvOf(Version vulkan);

} // namespace texel
