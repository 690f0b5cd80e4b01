#include "viewer/display/Display.h"

#include "compiler/core/support/Files.h"
#include "viewer/display/Damage.h"
#include "viewer/display/Gui.h"
#include "viewer/display/Pipelines.h"
#include "viewer/display/Swapchain.h"

#include <cstring>

namespace texel {

using namespace display;

namespace {

constexpr size_t kFirstPicture = kAtlasTexture + 1;

/// Vertices, then indices, where the host can write them.
struct Geometry {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  std::byte *bytes = nullptr;
  size_t capacity = 0;
};

Geometry makeGeometry(const Vulkan &vk, size_t capacity) {
  Geometry geometry;
  geometry.buffer = vk.make(vk.vkCreateBuffer, vk.vkDestroyBuffer,
                            {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .size = capacity,
                             .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT});
  VkMemoryRequirements needs{};
  vk.vkGetBufferMemoryRequirements(vk.device, geometry.buffer, &needs);
  VkPhysicalDeviceMemoryProperties offered{};
  vk.vkGetPhysicalDeviceMemoryProperties(vk.physicalDevice, &offered);
  // Vulkan guarantees such a type for every buffer.
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1U) == 0 ||
         (offered.memoryTypes[type].propertyFlags & kMappable) != kMappable)
    ++type;
  geometry.memory = vk.make(vk.vkAllocateMemory, vk.vkFreeMemory,
                            {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
  require(vk.vkBindBufferMemory(vk.device, geometry.buffer, geometry.memory, 0), "prepare to draw");
  void *mapped = nullptr;
  require(vk.vkMapMemory(vk.device, geometry.memory, 0, VK_WHOLE_SIZE, 0, &mapped), "prepare to draw");
  geometry.bytes = static_cast<std::byte *>(mapped);
  geometry.capacity = capacity;
  return geometry;
}

VkRect2D toVulkan(PixelRect rect) {
  return {{rect.left, rect.top},
          {static_cast<uint32_t>(rect.right - rect.left), static_cast<uint32_t>(rect.bottom - rect.top)}};
}

} // namespace

void Pictures::add(ImDrawList &list, const PictureDraw &picture, ImVec2 min, ImVec2 max, ImVec2 firstTexel,
                   ImVec2 lastTexel, ImU32 tint) {
  if (draws_.size() + kFirstPicture >= Pipelines::kMaxMaterials ||
      elementCount(picture.resource.layout().shape) == 0)
    return;
  list.AddImage(textureNumbered(kFirstPicture + draws_.size()), min, max, firstTexel, lastTexel, tint);
  draws_.push_back(picture);
}

struct Display::State {
  State(const Window &window, const Device &owner);
  ~State() { vk.waitUntilIdle(); }

  void fill(const ImDrawData &data);
  void begin(const Swapchain::Slot &slot, PixelSize size, VkDeviceSize indexOffset) const;
  void drawLists(const ImDrawData &data, std::span<const Material> materials,
                 std::span<const PixelRect> damage) const;
  bool submit(const Swapchain::Slot &slot);

  Device device;
  Vulkan vk;
  Swapchain swapchain;
  Pipelines pipelines;
  Owned<VkCommandPool> pool;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Owned<VkFence> finished;
  Geometry geometry;
  Resource atlas;
  uint64_t atlasSerial = 0;
  /// What the last frame reads.
  std::vector<PictureDraw> inUse;
  std::vector<uint64_t> shownTiles;
};

Display::State::State(const Window &window, const Device &owner)
    : device(owner), vk(owner), swapchain(vk, window),
      pipelines(vk, swapchain.renderPass(), owner.target().limits.storageBufferBytes) {
  pool = vk.make(vk.vkCreateCommandPool, vk.vkDestroyCommandPool,
                 {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = vk.queueFamily});
  VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                         VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  require(vk.vkAllocateCommandBuffers(vk.device, &allocation, &commands), "prepare to draw");
  finished = vk.make(vk.vkCreateFence, vk.vkDestroyFence,
                     {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT});
}

void Display::State::fill(const ImDrawData &data) {
  size_t vertexBytes = data.TotalVtxCount * sizeof(ImDrawVert);
  size_t needed = vertexBytes + ((data.TotalIdxCount + 2) * sizeof(ImDrawIdx));
  if (needed > geometry.capacity)
    geometry = makeGeometry(vk, 2 * needed);
  std::byte *vertices = geometry.bytes;
  std::byte *indices = geometry.bytes + vertexBytes;
  for (int index = 0; index < data.CmdListsCount; ++index) {
    const ImDrawList &list = *data.CmdLists[index];
    vertices = std::copy_n(reinterpret_cast<const std::byte *>(list.VtxBuffer.Data),
                           list.VtxBuffer.size_in_bytes(), vertices);
    indices = std::copy_n(reinterpret_cast<const std::byte *>(list.IdxBuffer.Data),
                          list.IdxBuffer.size_in_bytes(), indices);
  }
}

void Display::State::begin(const Swapchain::Slot &slot, PixelSize size, VkDeviceSize indexOffset) const {
  require(vk.vkResetCommandPool(vk.device, pool, 0), "draw");
  VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  require(vk.vkBeginCommandBuffer(commands, &once), "draw");
  VkImageMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
      .oldLayout = slot.tiles.empty() ? VK_IMAGE_LAYOUT_UNDEFINED : VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
      .newLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = slot.image,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                          VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, 0, 0, nullptr, 0, nullptr, 1,
                          &barrier);
  VkRenderPassBeginInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, swapchain.renderPass(),
                             slot.framebuffer, toVulkan({0, 0, size.width, size.height})};
  vk.vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
  VkViewport viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1};
  vk.vkCmdSetViewport(commands, 0, 1, &viewport);
  VkDeviceSize start = 0;
  vk.vkCmdBindVertexBuffers(commands, 0, 1, geometry.buffer.address(), &start);
  vk.vkCmdBindIndexBuffer(commands, geometry.buffer, indexOffset,
                          sizeof(ImDrawIdx) == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
}

void Display::State::drawLists(const ImDrawData &data, std::span<const Material> materials,
                               std::span<const PixelRect> damage) const {
  ImVec2 pixelsToClip{2 / data.DisplaySize.x, 2 / data.DisplaySize.y};
  const Material *bound = nullptr;
  auto bind = [&](const Material &material) {
    if (std::exchange(bound, &material) == &material)
      return;
    vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, material.pipeline);
    vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, material.layout, 0, 1,
                               &material.descriptors, 0, nullptr);
    vk.vkCmdPushConstants(commands, material.layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof pixelsToClip,
                          &pixelsToClip);
    if (material.constants)
      vk.vkCmdPushConstants(commands, material.layout, VK_SHADER_STAGE_FRAGMENT_BIT,
                            PictureConstants::kOffset, sizeof(PictureConstants), &*material.constants);
  };
  uint32_t firstIndex = 0;
  uint32_t firstVertex = 0;
  for (int index = 0; index < data.CmdListsCount; ++index) {
    const ImDrawList &list = *data.CmdLists[index];
    for (const ImDrawCmd &command : list.CmdBuffer)
      for (PixelRect rect : damage) {
        rect = intersection(rect, clipOf(command));
        if (rect.empty() || command.ElemCount == 0)
          continue;
        bind(materials[textureOf(command) - kAtlasTexture]);
        VkRect2D scissor = toVulkan(rect);
        vk.vkCmdSetScissor(commands, 0, 1, &scissor);
        vk.vkCmdDrawIndexed(commands, command.ElemCount, 1, firstIndex + command.IdxOffset,
                            static_cast<int32_t>(firstVertex + command.VtxOffset), 0);
      }
    firstIndex += list.IdxBuffer.Size;
    firstVertex += list.VtxBuffer.Size;
  }
}

bool Display::State::submit(const Swapchain::Slot &slot) {
  vk.vkCmdEndRenderPass(commands);
  require(vk.vkEndCommandBuffer(commands), "draw");
  VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
  VkSubmitInfo info{
      VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, swapchain.acquired().address(), &stage, 1, &commands, 1,
      slot.drawn.address()};
  require(vk.vkResetFences(vk.device, 1, finished.address()), "draw");
  std::lock_guard lock(*vk.queueLock);
  require(vk.vkQueueSubmit(vk.queue, 1, &info, finished), "draw");
  return swapchain.present(slot);
}

Display::Display(const Window &window, const Device &device)
    : state_(std::make_unique<State>(window, device)) {}
Display::~Display() = default;

const Device &Display::device() const { return state_->device; }

void Display::setAtlas(const Image &atlas) {
  Resource uploaded = upload(state_->device, atlas);
  state_->vk.waitUntilIdle();
  state_->atlas = std::move(uploaded);
  ++state_->atlasSerial;
}

DrawResult Display::draw(const ImDrawData &data, const Pictures &pictures, ImU32 background, bool exposed) {
  constexpr uint64_t kPatienceNanoseconds = 20'000'000;
  State &state = *state_;
  const Vulkan &vk = state.vk;
  PixelSize size{static_cast<int>(data.DisplaySize.x), static_cast<int>(data.DisplaySize.y)};
  if (size.width <= 0 || size.height <= 0)
    return DrawResult::Unchanged;

  std::vector<uint64_t> textures(kFirstPicture, state.atlasSerial);
  for (const PictureDraw &picture : pictures.all()) {
    std::array constants{constantsOf(picture)};
    textures.push_back(std::hash<std::string_view>{}(asText(constants)) + picture.serial);
  }
  std::vector<uint64_t> tiles = hashTiles(data, size, textures);
  if (tiles == state.shownTiles && !exposed)
    return DrawResult::Unchanged;
  state.shownTiles.clear();

  VkResult waited = vk.vkWaitForFences(vk.device, 1, state.finished.address(), VK_TRUE, kPatienceNanoseconds);
  require(waited, "draw");
  if (waited == VK_TIMEOUT)
    return DrawResult::Retry;
  state.inUse = pictures.all();
  state.pipelines.reset();
  std::vector<Material> materials = {state.pipelines.forAtlas(state.atlas)};
  for (const PictureDraw &picture : pictures.all())
    materials.push_back(state.pipelines.forPicture(picture));
  state.fill(data);

  Swapchain::Slot *slot = state.swapchain.acquire(size);
  if (slot == nullptr)
    return DrawResult::Retry;
  state.begin(*slot, size, data.TotalVtxCount * sizeof(ImDrawVert));
  std::vector<PixelRect> damage = findDamage(slot->tiles, tiles, size);
  ImVec4 color = ImGui::ColorConvertU32ToFloat4(background);
  VkClearAttachment clear{VK_IMAGE_ASPECT_COLOR_BIT, 0, {{{color.x, color.y, color.z, 1}}}};
  for (PixelRect rect : damage) {
    VkClearRect area{toVulkan(rect), 0, 1};
    vk.vkCmdClearAttachments(state.commands, 1, &clear, 1, &area);
  }
  state.drawLists(data, materials, damage);
  slot->tiles = tiles;
  if (!state.submit(*slot))
    return DrawResult::Retry;
  state.shownTiles = std::move(tiles);
  return DrawResult::Drawn;
}

} // namespace texel
