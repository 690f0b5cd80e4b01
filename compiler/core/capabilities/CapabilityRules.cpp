#include "compiler/core/capabilities/CapabilityRules.h"

namespace texel {

std::span<const CapabilityRule> capabilityRules() {
  using enum Capability;
  static constexpr CapabilityRule rules[] = {
      {Shader},
      {Sampled1D},
      {Image1D},
      {ImageQuery},
      {Int8, "shaderInt8", "VK_KHR_shader_float16_int8", {1, 2}},
      {Int16, "shaderInt16"},
      {Int64, "shaderInt64"},
      {Float16, "shaderFloat16", "VK_KHR_shader_float16_int8", {1, 2}},
      {Float64, "shaderFloat64"},
      {Int64Atomics, "shaderBufferInt64Atomics", "VK_KHR_shader_atomic_int64", {1, 2}},
      {StorageBuffer8BitAccess, "storageBuffer8BitAccess", "VK_KHR_8bit_storage", {1, 2}},
      {UniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess", "VK_KHR_8bit_storage", {1, 2}},
      {StoragePushConstant8, "storagePushConstant8", "VK_KHR_8bit_storage", {1, 2}},
      {StorageBuffer16BitAccess, "storageBuffer16BitAccess", "VK_KHR_16bit_storage", {1, 1}},
      {UniformAndStorageBuffer16BitAccess,
       "uniformAndStorageBuffer16BitAccess",
       "VK_KHR_16bit_storage",
       {1, 1}},
      {StoragePushConstant16, "storagePushConstant16", "VK_KHR_16bit_storage", {1, 1}},
      {StorageImageExtendedFormats, "shaderStorageImageExtendedFormats"},
      {StorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat"},
      {StorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat"},
      {StorageImageMultisample, "shaderStorageImageMultisample"},
      {ImageGatherExtended, "shaderImageGatherExtended"},
      {SampledCubeArray, "imageCubeArray"},
      {ImageCubeArray, "imageCubeArray"},
      {MinLod, "shaderResourceMinLod"},
      {GroupNonUniform, "", "", {1, 1}, 0x1},
      {GroupNonUniformVote, "", "", {1, 1}, 0x2},
      {GroupNonUniformArithmetic, "", "", {1, 1}, 0x4},
      {GroupNonUniformBallot, "", "", {1, 1}, 0x8},
      {GroupNonUniformShuffle, "", "", {1, 1}, 0x10},
      {GroupNonUniformShuffleRelative, "", "", {1, 1}, 0x20},
      {GroupNonUniformClustered, "", "", {1, 1}, 0x40},
      {GroupNonUniformQuad, "", "", {1, 1}, 0x80},
      {SignedZeroInfNanPreserve, "", "VK_KHR_shader_float_controls", {1, 2}},
      {DenormPreserve, "", "VK_KHR_shader_float_controls", {1, 2}},
      {RoundingModeRTE, "", "VK_KHR_shader_float_controls", {1, 2}},
      {VulkanMemoryModel, "vulkanMemoryModel", "VK_KHR_vulkan_memory_model", {1, 2}},
      {VulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope", "VK_KHR_vulkan_memory_model", {1, 2}},
  };
  return rules;
}

std::span<const FloatMode> floatModes() {
  static constexpr FloatMode modes[] = {
      {Capability::SignedZeroInfNanPreserve, "shaderSignedZeroInfNanPreserveFloat",
       &FloatControls::signedZeroInfNan},
      {Capability::DenormPreserve, "shaderDenormPreserveFloat", &FloatControls::denormPreserve},
      {Capability::RoundingModeRTE, "shaderRoundingModeRTEFloat", &FloatControls::roundToEven},
  };
  return modes;
}

} // namespace texel
