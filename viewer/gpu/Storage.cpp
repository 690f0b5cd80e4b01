#include "viewer/gpu/Storage.h"

#include "compiler/core/support/SizeText.h"

#include <bit>

namespace texel::gpu {

Form formOf(const Binding &binding) {
  if (binding.kind == BindingKind::StorageBuffer || binding.kind == BindingKind::UniformBuffer ||
      binding.kind >= BindingKind::UniformTexelBuffer)
    return Form::Buffer;
  if (binding.multisampled)
    return Form::Multisample;
  if (binding.view == ViewType::D1 || binding.view == ViewType::D1Array)
    return Form::Image1D;
  return binding.view == ViewType::D3 ? Form::Image3D : Form::Image2D;
}

Form naturalForm(const Layout &layout) {
  if (!layout.isImage)
    return Form::Buffer;
  if (layout.kind == ImageKind::Multisample)
    return Form::Multisample;
  size_t dimensions = layout.shape.size() - (layout.kind == ImageKind::Plain ? 0 : 1);
  return dimensions <= 1 ? Form::Image1D : dimensions == 2 ? Form::Image2D : Form::Image3D;
}

DeviceImage::DeviceImage(Context &context, const vk::ImageCreateInfo &info, bool depth, std::string_view what)
    : context_(context), info_(info),
      aspect_(depth ? vk::ImageAspectFlagBits::eDepth : vk::ImageAspectFlagBits::eColor),
      handle_(context.device().createImage(info)) {
  memory_ = context.allocator().allocate(handle_.getMemoryRequirements(), MemoryUse::Device, what);
  handle_.bindMemory(memory_.handle(), 0);
}

vk::ImageView DeviceImage::view(vk::ImageViewType type, vk::Format format, bool allLevels,
                                uint32_t firstLevel) {
  std::scoped_lock lock(viewsLock_);
  std::tuple key(type, format, allLevels, firstLevel);
  if (auto found = views_.find(key); found != views_.end())
    return *found->second;
  vk::ImageSubresourceRange range = everything();
  range.baseMipLevel = firstLevel;
  range.levelCount = allLevels ? range.levelCount - firstLevel : 1;
  if (type == vk::ImageViewType::e1D || type == vk::ImageViewType::e2D)
    range.layerCount = 1;
  else if (type == vk::ImageViewType::eCube)
    range.layerCount = 6;
  vk::ImageViewCreateInfo info{
      .image = *handle_, .viewType = type, .format = format, .subresourceRange = range};
  return *views_.emplace(key, context_.device().createImageView(info)).first->second;
}

Storage::Storage(std::shared_ptr<Context> context, Layout layout, std::string name, SourceLocation location)
    : context_(std::move(context)), layout_(std::move(layout)), name_(std::move(name)),
      location_(std::move(location)) {}

const std::shared_ptr<Buffer> &Storage::buffer() {
  std::scoped_lock lock(mutex);
  try {
    if (!buffer_)
      buffer_ = context_->makeBuffer(layout_.bytes(), MemoryUse::Device,
                                     cat("'", name_, "' (", toString(layout_), ")"));
  } catch (const Error &error) {
    throw Error(location_, error.diagnostics().front().message);
  }
  return buffer_;
}

const std::shared_ptr<DeviceImage> &Storage::image(Form form) {
  std::scoped_lock lock(mutex);
  std::shared_ptr<DeviceImage> &image = images_[static_cast<size_t>(form)];
  if (image)
    return image;
  std::string what = cat("'", name_, "' (", toString(layout_), ")");
  if (std::string why = obstacle(form); !why.empty())
    throw Error(location_, cat(context_->hardware().device.info.name, " cannot hold ", what, " as an image: ",
                               why, "; change its size or format, or try --mode ", name_, "=buffer"));
  try {
    image = std::make_shared<DeviceImage>(*context_, describe(form), infoOf(layout_.format).depth, what);
  } catch (const Error &error) {
    throw Error(location_, error.diagnostics().front().message);
  }
  return image;
}

vk::ImageCreateInfo Storage::describe(Form form) const {
  using enum vk::ImageUsageFlagBits;
  // Vulkan has no empty image; range guards keep kernels from the texel that stands in.
  auto [x, y, z] = elementCount(layout_.shape) == 0 ? Dim3{1, 1, 1} : extentOf(layout_.shape);
  vk::ImageCreateInfo info{.imageType = vk::ImageType::e2D,
                           .format = vulkanFormat(layout_.format),
                           .extent = {x, y, 1},
                           .mipLevels = layout_.levels,
                           .arrayLayers = 1,
                           .usage = eTransferSrc | eTransferDst};
  FormatFeatures features = context_->hardware().target.featuresOf(layout_.format);
  if (features.sampled)
    info.usage |= eSampled;
  if (features.storage)
    info.usage |= eStorage;
  if (form == Form::Image1D) {
    info.imageType = vk::ImageType::e1D;
    info.extent.height = 1;
    info.arrayLayers = y * z;
  } else if (form == Form::Image3D) {
    info.imageType = vk::ImageType::e3D;
    info.extent.depth = z;
  } else if (form == Form::Multisample) {
    info.samples = static_cast<vk::SampleCountFlagBits>(z);
    info.flags = vk::ImageCreateFlagBits::eMutableFormat;
  } else {
    info.arrayLayers = z;
    // Whatever the kind, since a view may give it another.
    if (x == y && z % 6 == 0 && x <= context_->hardware().target.limits.imageCube)
      info.flags = vk::ImageCreateFlagBits::eCubeCompatible;
  }
  return info;
}

std::string Storage::obstacle(Form form) const {
  const Hardware &hardware = context_->hardware();
  FormatFeatures features = hardware.target.featuresOf(layout_.format);
  if (!layout_.isImage || !features.sampled)
    return "it has no images of that format";
  vk::ImageCreateInfo info = describe(form);
  std::optional<vk::ImageFormatProperties> limits = imageLimits(hardware.device.handle, info);
  if (!limits)
    return "it has no images of that kind in that format";
  const vk::Extent3D &most = limits->maxExtent;
  if (info.extent.width > most.width || info.extent.height > most.height || info.extent.depth > most.depth)
    return cat("its limit is ", most.width, " texels along each side");
  if (info.arrayLayers > limits->maxArrayLayers)
    return cat("its limit is ", limits->maxArrayLayers, " layers");
  if (info.mipLevels > limits->maxMipLevels)
    return cat("its limit is ", limits->maxMipLevels, " levels");
  if (info.mipLevels > 1 && form != naturalForm(layout_))
    return "a view cannot change the dimensions of an image that has levels";
  if (uint64_t bytes = std::min(limits->maxResourceSize, hardware.maxAllocationBytes);
      layout_.bytes() > bytes)
    return cat("that is ", bytesText(layout_.bytes()), ", and its limit is ", bytesText(bytes));
  if (form == Form::Multisample) {
    auto samples = static_cast<uint32_t>(info.samples);
    if (samples < 2 || !std::has_single_bit(samples) || (features.sampleCounts & samples) == 0)
      return cat("it has no images of ", samples, " samples in that format");
    if (layout_.bytes() > hardware.target.limits.storageBufferBytes)
      return cat("its limit for multisampled images is ",
                 bytesText(hardware.target.limits.storageBufferBytes));
  }
  return {};
}

std::optional<Form> Storage::currentForm() const {
  for (size_t i = 0; i < kFormCount; ++i)
    if (current_[i])
      return static_cast<Form>(i);
  return std::nullopt;
}

void Storage::markWritten(Form form) {
  markZero();
  markCopied(form);
}

void Storage::markZero() {
  current_.reset();
  decoded.reset();
}

} // namespace texel::gpu
