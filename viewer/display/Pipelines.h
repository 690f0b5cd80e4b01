// The pipelines that draw the interface and pictures, each made when it is first needed.
#pragma once

#include "viewer/display/Picture.h"
#include "viewer/display/Vulkan.h"

namespace texel::display {

/// `Look` in assets/shaders/display/picture.frag.
struct PictureConstants {
  static constexpr uint32_t kOffset = 16;
  static constexpr uint32_t kGrey = 1, kAlpha = 2, kSrgb = 4, kErrors = 8;

  std::array<uint32_t, 2> size{};
  uint32_t slice = 0;
  uint32_t level = 0;
  std::array<float, 4> channelMask{};
  std::array<uint32_t, 4> bits{};
  float low = 0;
  float gain = 1;
  float texelsPerPixel = 1;
  float checkerPixels = 8;
  uint32_t flags = 0;
  uint32_t numeric = 0;
  uint32_t firstByte = 0;
  uint32_t texelBytes = 0;
};

PictureConstants constantsOf(const PictureDraw &picture);

/// All that a draw binds.
struct Material {
  VkPipeline pipeline = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkDescriptorSet descriptors = VK_NULL_HANDLE;
  std::optional<PictureConstants> constants;
};

class Pipelines {
public:
  static constexpr uint32_t kMaxMaterials = 256;

  Pipelines(const Vulkan &vulkan, VkRenderPass renderPass, uint32_t maxBufferBytes);

  /// Ends the life of all materials. The device must have finished with them.
  void reset();
  Material forAtlas(const Resource &atlas);
  Material forPicture(const PictureDraw &picture);

private:
  struct Layouts {
    Owned<VkDescriptorSetLayout> set;
    Owned<VkPipelineLayout> pipeline;
  };

  Layouts makeLayouts(VkDescriptorType type) const;
  Owned<VkPipeline> makePipeline(std::string_view fragmentShader, VkPipelineLayout layout, bool blend) const;
  Material material(const std::string &fragmentShader, const NativeResource &source, bool isAtlas);

  const Vulkan &vk_;
  VkRenderPass renderPass_;
  uint32_t maxBufferBytes_;
  Layouts image_;
  Layouts buffer_;
  Owned<VkSampler> nearest_;
  Owned<VkSampler> linear_;
  Owned<VkDescriptorPool> pool_;
  std::map<std::string, Owned<VkPipeline>> pipelines_;
};

} // namespace texel::display
