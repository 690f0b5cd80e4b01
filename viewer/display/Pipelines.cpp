#include "viewer/display/Pipelines.h"

#include "compiler/core/support/Embedded.h"

#include <algorithm>
#include <imgui.h>

namespace texel::embedded {
EmbeddedFiles displayShaders();
}

namespace texel::display {
namespace {

/// Follows the last of `Numeric`.
constexpr uint32_t kBfloat = 7;

Owned<VkShaderModule> makeShader(const Vulkan &vk, std::string_view name) {
  std::string_view code = findEmbedded(embedded::displayShaders(), cat(name, ".spv"))->contents;
  return vk.make(vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                 {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                  .codeSize = code.size(),
                  .pCode = reinterpret_cast<const uint32_t *>(code.data())});
}

Owned<VkSampler> makeSampler(const Vulkan &vk, VkFilter filter) {
  return vk.make(vk.vkCreateSampler, vk.vkDestroySampler,
                 {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                  .magFilter = filter,
                  .minFilter = filter,
                  .maxLod = VK_LOD_CLAMP_NONE});
}

std::string shaderFor(const NativeResource &source) {
  if (source.image == VK_NULL_HANDLE)
    return "picture.frag";
  Numeric numeric = infoOf(source.format).numeric;
  return cat(numeric == Numeric::Sint ? "i" : "", numeric == Numeric::Uint ? "u" : "", "sampler",
             source.viewType == VK_IMAGE_VIEW_TYPE_1D_ARRAY ? "1DArray"
             : source.viewType == VK_IMAGE_VIEW_TYPE_3D     ? "3D"
             : source.viewType == VK_IMAGE_VIEW_TYPE_2D     ? "2DMS"
                                                            : "2DArray");
}

/// Says how the bytes hold a texel, in case they are in a buffer. Returns the count of channels.
uint32_t describeBytes(const Layout &layout, PictureConstants &constants) {
  if (layout.isImage) {
    const FormatInfo &format = infoOf(layout.format);
    std::copy(format.bits.begin(), format.bits.end(), constants.bits.begin());
    constants.numeric = static_cast<uint32_t>(format.numeric);
    constants.texelBytes = format.bytes;
    constants.firstByte = levelOffset(layout.format, layout.shape, layout.kind, constants.level);
    return format.channels;
  }
  ElementType element = layout.element;
  std::fill_n(constants.bits.begin(), element.lanes, element.laneBytes() * 8);
  Numeric numeric = element.isFloat() ? Numeric::Float : element.bits <= 8 ? Numeric::Uint : Numeric::Sint;
  constants.numeric = element.kind == ScalarKind::BFloat ? kBfloat : static_cast<uint32_t>(numeric);
  constants.texelBytes = element.bytes();
  return element.lanes;
}

} // namespace

PictureConstants constantsOf(const PictureDraw &picture) {
  const Layout &layout = picture.resource.layout();
  const PictureLook &look = picture.look;
  PictureConstants constants{.level = std::min(look.level, layout.levels - 1),
                             .low = look.low,
                             .gain = look.gain,
                             .texelsPerPixel = picture.texelsPerPixel,
                             .checkerPixels = picture.checkerPixels};
  Dim3 extent =
      extentOf(layout.isImage ? levelShape(layout.shape, layout.kind, constants.level) : layout.shape);
  constants.size = {extent[0], extent[1]};
  constants.slice = layout.isImage ? std::min(look.slice, extent[2] - 1) : look.slice;
  uint32_t count = describeBytes(layout, constants);
  Channels channels = count == 1 && look.channels <= Channels::Rgb ? Channels::Red : look.channels;
  if (channels >= Channels::Red) {
    constants.channelMask[static_cast<size_t>(channels) - static_cast<size_t>(Channels::Red)] = 1;
    constants.flags |= PictureConstants::kGrey;
  } else {
    bool alpha = channels == Channels::Rgba && count == 4;
    constants.channelMask = {1, 1, count > 2 ? 1.0F : 0.0F, alpha ? 1.0F : 0.0F};
    constants.flags |= alpha ? PictureConstants::kAlpha : 0;
  }
  constants.flags |=
      (look.srgbCurve ? PictureConstants::kSrgb : 0) | (look.errors ? PictureConstants::kErrors : 0);
  return constants;
}

Pipelines::Pipelines(const Vulkan &vulkan, VkRenderPass renderPass, uint32_t maxBufferBytes)
    : vk_(vulkan), renderPass_(renderPass), maxBufferBytes_(maxBufferBytes),
      image_(makeLayouts(VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)),
      buffer_(makeLayouts(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)), nearest_(makeSampler(vk_, VK_FILTER_NEAREST)),
      linear_(makeSampler(vk_, VK_FILTER_LINEAR)) {
  VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, kMaxMaterials},
                                  {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kMaxMaterials}};
  pool_ = vk_.make(vk_.vkCreateDescriptorPool, vk_.vkDestroyDescriptorPool,
                   {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                    .maxSets = kMaxMaterials,
                    .poolSizeCount = 2,
                    .pPoolSizes = sizes});
}

Pipelines::Layouts Pipelines::makeLayouts(VkDescriptorType type) const {
  VkDescriptorSetLayoutBinding binding{0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT};
  VkPushConstantRange ranges[] = {
      {VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(ImVec2)},
      {VK_SHADER_STAGE_FRAGMENT_BIT, PictureConstants::kOffset, sizeof(PictureConstants)}};
  Layouts layouts;
  layouts.set = vk_.make(vk_.vkCreateDescriptorSetLayout, vk_.vkDestroyDescriptorSetLayout,
                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                          .bindingCount = 1,
                          .pBindings = &binding});
  layouts.pipeline = vk_.make(vk_.vkCreatePipelineLayout, vk_.vkDestroyPipelineLayout,
                              {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                               .setLayoutCount = 1,
                               .pSetLayouts = layouts.set.address(),
                               .pushConstantRangeCount = 2,
                               .pPushConstantRanges = ranges});
  return layouts;
}

Owned<VkPipeline> Pipelines::makePipeline(std::string_view fragmentShader, VkPipelineLayout layout,
                                          bool blend) const {
  Owned<VkShaderModule> vertex = makeShader(vk_, "interface.vert");
  Owned<VkShaderModule> fragment = makeShader(vk_, fragmentShader);
  constexpr VkStructureType kStage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  VkPipelineShaderStageCreateInfo stages[] = {
      {kStage, nullptr, 0, VK_SHADER_STAGE_VERTEX_BIT, vertex, "main"},
      {kStage, nullptr, 0, VK_SHADER_STAGE_FRAGMENT_BIT, fragment, "main"}};
  VkVertexInputBindingDescription binding{0, sizeof(ImDrawVert), VK_VERTEX_INPUT_RATE_VERTEX};
  VkVertexInputAttributeDescription attributes[] = {
      {0, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, pos)},
      {1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, uv)},
      {2, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(ImDrawVert, col)}};
  VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 3, attributes};
  VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo samples{.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                               .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  VkPipelineColorBlendAttachmentState over{.blendEnable = blend ? VK_TRUE : VK_FALSE,
                                           .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
                                           .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                           .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                           .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                           .colorWriteMask =
                                               VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                               VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  VkPipelineColorBlendStateCreateInfo blending{.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                               .attachmentCount = 1,
                                               .pAttachments = &over};
  VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                           2, states};
  VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                    .stageCount = 2,
                                    .pStages = stages,
                                    .pVertexInputState = &input,
                                    .pInputAssemblyState = &assembly,
                                    .pViewportState = &viewport,
                                    .pRasterizationState = &raster,
                                    .pMultisampleState = &samples,
                                    .pColorBlendState = &blending,
                                    .pDynamicState = &dynamic,
                                    .layout = layout,
                                    .renderPass = renderPass_};
  VkPipeline pipeline = VK_NULL_HANDLE;
  require(vk_.vkCreateGraphicsPipelines(vk_.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
          "prepare to draw");
  return vk_.own(pipeline, vk_.vkDestroyPipeline);
}

void Pipelines::reset() { vk_.vkResetDescriptorPool(vk_.device, pool_, 0); }

Material Pipelines::material(const std::string &fragmentShader, const NativeResource &source, bool isAtlas) {
  bool isImage = source.image != VK_NULL_HANDLE;
  const Layouts &layouts = isImage ? image_ : buffer_;
  if (!pipelines_.contains(fragmentShader))
    pipelines_.emplace(fragmentShader, makePipeline(fragmentShader, layouts.pipeline, isAtlas));
  Material material{pipelines_.at(fragmentShader), layouts.pipeline};
  VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_, 1,
                                         layouts.set.address()};
  require(vk_.vkAllocateDescriptorSets(vk_.device, &allocation, &material.descriptors), "draw a picture");
  VkDescriptorImageInfo image{isAtlas ? linear_ : nearest_, source.view, VK_IMAGE_LAYOUT_GENERAL};
  VkDescriptorBufferInfo buffer{source.buffer, 0,
                                std::min<VkDeviceSize>(source.bufferBytes, maxBufferBytes_)};
  VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                             .dstSet = material.descriptors,
                             .descriptorCount = 1,
                             .descriptorType = isImage ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                                       : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                             .pImageInfo = &image,
                             .pBufferInfo = &buffer};
  vk_.vkUpdateDescriptorSets(vk_.device, 1, &write, 0, nullptr);
  return material;
}

Material Pipelines::forAtlas(const Resource &atlas) {
  return material("interface.frag", nativeOf(atlas), true);
}

Material Pipelines::forPicture(const PictureDraw &picture) {
  NativeResource source = nativeOf(picture.resource);
  Material result = material(shaderFor(source), source, false);
  result.constants = constantsOf(picture);
  return result;
}

} // namespace texel::display
