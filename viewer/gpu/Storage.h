// A memref's memory on the device: a buffer, an image, or both, holding the same bytes.
#pragma once

#include "viewer/gpu/Context.h"
#include "viewer/gpu/Runner.h"

#include <bitset>

namespace texel::gpu {

enum class Form : uint8_t { Buffer, Image1D, Image2D, Image3D, Multisample };
constexpr size_t kFormCount = 5;

Form formOf(const Binding &binding);
/// What the layout's kind and rank call for.
Form naturalForm(const Layout &layout);

/// Between command buffers it is in VK_IMAGE_LAYOUT_GENERAL, so that any thread's commands can use it.
class DeviceImage {
public:
  DeviceImage(Context &context, const vk::ImageCreateInfo &info, bool depth, std::string_view what);

  vk::Image handle() const { return *handle_; }
  const vk::ImageCreateInfo &info() const { return info_; }
  vk::ImageSubresourceRange everything() const { return {aspect_, 0, info_.mipLevels, 0, info_.arrayLayers}; }
  vk::ImageView view(vk::ImageViewType type, vk::Format format, bool allLevels, uint32_t firstLevel = 0);

  /// Whether a command has taken it out of the undefined layout.
  bool started = false;

private:
  const Context &context_;
  vk::ImageCreateInfo info_;
  vk::ImageAspectFlags aspect_;
  Memory memory_;
  vk::raii::Image handle_;
  std::mutex viewsLock_;
  std::map<std::tuple<vk::ImageViewType, vk::Format, bool, uint32_t>, vk::raii::ImageView> views_;
};

/// Each form is allocated on first use, and Transfer.h keeps them in step. One run writes a Storage;
/// after that only new forms are added to it, under `mutex`.
class Storage {
public:
  Storage(std::shared_ptr<Context> context, Layout layout, std::string name, SourceLocation location = {});

  const std::shared_ptr<Context> &context() const { return context_; }
  const Layout &layout() const { return layout_; }
  const std::string &name() const { return name_; }

  const std::shared_ptr<Buffer> &buffer();
  const std::shared_ptr<DeviceImage> &image(Form form);
  /// Why the device cannot hold it as that image; empty if it can.
  std::string obstacle(Form form) const;

  bool isCurrent(Form form) const { return current_[static_cast<size_t>(form)]; }
  /// The form that is cheapest to copy from; none while the contents are zeros that nothing holds yet.
  std::optional<Form> currentForm() const;
  void markCopied(Form form) { current_[static_cast<size_t>(form)] = true; }
  void markWritten(Form form);
  void markZero();

private:
  vk::ImageCreateInfo describe(Form form) const;

  // Declared first, so that it outlives all that was made from it.
  std::shared_ptr<Context> context_;
  Layout layout_;
  std::string name_;
  SourceLocation location_;
  std::shared_ptr<Buffer> buffer_;
  std::array<std::shared_ptr<DeviceImage>, kFormCount> images_;
  std::bitset<kFormCount> current_;

public:
  std::recursive_mutex mutex;
  /// A compressed image's texels, for a kernel or a display that cannot fetch it.
  std::shared_ptr<Storage> decoded;

  /// What a display draws. Set once, before the display has the Storage.
  struct Shown {
    Format format = Format::Rgba32f;
    vk::Image image;
    vk::ImageView view;
    vk::ImageViewType viewType = vk::ImageViewType::e2DArray;
    std::shared_ptr<Buffer> buffer;
  };
  std::optional<Shown> shown;
};

} // namespace texel::gpu
