#include "viewer/display/Swapchain.h"

#include <algorithm>

#define GLFW_INCLUDE_NONE
#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

namespace texel::display {
namespace {

constexpr uint64_t kAcquireNanoseconds = 50'000'000;

Owned<VkSemaphore> makeSemaphore(const Vulkan &vk) {
  return vk.make(vk.vkCreateSemaphore, vk.vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
}

Owned<VkRenderPass> makeRenderPass(const Vulkan &vk, VkFormat format) {
  VkAttachmentDescription attachment{.format = format,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                     .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                     .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                     .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                     .initialLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                     .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
  VkAttachmentReference reference{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &reference};
  return vk.make(vk.vkCreateRenderPass, vk.vkDestroyRenderPass,
                 {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                  .attachmentCount = 1,
                  .pAttachments = &attachment,
                  .subpassCount = 1,
                  .pSubpasses = &subpass});
}

} // namespace

Swapchain::Swapchain(const Vulkan &vulkan, const Window &window) : vk_(vulkan) {
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  require(glfwCreateWindowSurface(vk_.instance, window.handle(), nullptr, &surface), "draw to the window");
  surface_ = {surface,
              [&vk = vk_](VkSurfaceKHR doomed) { vk.vkDestroySurfaceKHR(vk.instance, doomed, nullptr); }};
  VkBool32 supported = VK_FALSE;
  vk_.vkGetPhysicalDeviceSurfaceSupportKHR(vk_.physicalDevice, vk_.queueFamily, surface, &supported);
  if (supported == VK_FALSE)
    throw Error("no Vulkan device can draw to this display; install mesa-vulkan-drivers");

  auto formats =
      enumerate<VkSurfaceFormatKHR>(vk_.vkGetPhysicalDeviceSurfaceFormatsKHR, vk_.physicalDevice, surface);
  // Pictures are shown as stored, so the format must apply no curve.
  auto plain = std::find_if(formats.begin(), formats.end(), [](const VkSurfaceFormatKHR &format) {
    return format.format == VK_FORMAT_B8G8R8A8_UNORM || format.format == VK_FORMAT_R8G8B8A8_UNORM;
  });
  if (formats.empty())
    throw Error("the display has no format that Vulkan can draw in; use a depth of 24 bits");
  format_ = plain != formats.end() ? *plain : formats.front();
  renderPass_ = makeRenderPass(vk_, format_.format);
  acquired_ = makeSemaphore(vk_);
}

void Swapchain::rebuild(PixelSize size) {
  VkSurfaceCapabilitiesKHR limits{.currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR};
  require(vk_.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(vk_.physicalDevice, surface_, &limits),
          "ask about the window");
  VkExtent2D extent{static_cast<uint32_t>(size.width), static_cast<uint32_t>(size.height)};
  // The window has changed again since `size` was taken.
  if (extent.width < limits.minImageExtent.width || extent.width > limits.maxImageExtent.width ||
      extent.height < limits.minImageExtent.height || extent.height > limits.maxImageExtent.height)
    return;
  auto modes = enumerate<VkPresentModeKHR>(vk_.vkGetPhysicalDeviceSurfacePresentModesKHR, vk_.physicalDevice,
                                           static_cast<VkSurfaceKHR>(surface_));
  bool mailbox = std::count(modes.begin(), modes.end(), VK_PRESENT_MODE_MAILBOX_KHR) > 0;
  uint32_t alphas = limits.supportedCompositeAlpha;

  vk_.waitUntilIdle();
  size_ = {};
  slots_.clear();
  Owned<VkSwapchainKHR> old = std::move(swapchain_);
  swapchain_ = vk_.make(vk_.vkCreateSwapchainKHR, vk_.vkDestroySwapchainKHR,
                        {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                         .surface = surface_,
                         .minImageCount = limits.minImageCount,
                         .imageFormat = format_.format,
                         .imageColorSpace = format_.colorSpace,
                         .imageExtent = extent,
                         .imageArrayLayers = 1,
                         .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                         .preTransform = limits.currentTransform,
                         .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(alphas & (~alphas + 1)),
                         .presentMode = mailbox ? VK_PRESENT_MODE_MAILBOX_KHR : VK_PRESENT_MODE_FIFO_KHR,
                         .clipped = VK_FALSE,
                         .oldSwapchain = old});
  for (VkImage image :
       enumerate<VkImage>(vk_.vkGetSwapchainImagesKHR, vk_.device, static_cast<VkSwapchainKHR>(swapchain_))) {
    Slot &slot = slots_.emplace_back();
    slot.image = image;
    slot.view = vk_.make(vk_.vkCreateImageView, vk_.vkDestroyImageView,
                         {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                          .image = image,
                          .viewType = VK_IMAGE_VIEW_TYPE_2D,
                          .format = format_.format,
                          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
    slot.framebuffer = vk_.make(vk_.vkCreateFramebuffer, vk_.vkDestroyFramebuffer,
                                {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                 .renderPass = renderPass_,
                                 .attachmentCount = 1,
                                 .pAttachments = slot.view.address(),
                                 .width = extent.width,
                                 .height = extent.height,
                                 .layers = 1});
    slot.drawn = makeSemaphore(vk_);
  }
  size_ = size;
}

Swapchain::Slot *Swapchain::acquire(PixelSize size) {
  if (size != size_)
    rebuild(size);
  if (size != size_)
    return nullptr;
  uint32_t index = 0;
  VkResult result = vk_.vkAcquireNextImageKHR(vk_.device, swapchain_, kAcquireNanoseconds, acquired_,
                                              VK_NULL_HANDLE, &index);
  if (result == VK_ERROR_OUT_OF_DATE_KHR)
    size_ = {};
  else
    require(result, "draw to the window");
  return result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR ? &slots_[index] : nullptr;
}

bool Swapchain::present(const Slot &slot) {
  auto index = static_cast<uint32_t>(&slot - slots_.data());
  VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                        .waitSemaphoreCount = 1,
                        .pWaitSemaphores = slot.drawn.address(),
                        .swapchainCount = 1,
                        .pSwapchains = swapchain_.address(),
                        .pImageIndices = &index};
  VkResult result = vk_.vkQueuePresentKHR(vk_.queue, &info);
  if (result == VK_ERROR_OUT_OF_DATE_KHR) {
    size_ = {};
    return false;
  }
  require(result, "show the window");
  return true;
}

} // namespace texel::display
