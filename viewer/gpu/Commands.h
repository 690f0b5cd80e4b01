// Records commands with the barriers and layouts that their accesses call for, and waits for them.
#pragma once

#include "viewer/gpu/Storage.h"
#include "viewer/gpu/Watch.h"

namespace texel::gpu {

/// What one command does to a buffer or to an image.
struct Access {
  std::shared_ptr<Buffer> buffer;
  std::shared_ptr<DeviceImage> image;
  bool writes = false;
  vk::ImageLayout layout = vk::ImageLayout::eGeneral;
};

/// What a dispatch binds.
struct Descriptor {
  BindingKind kind = BindingKind::StorageBuffer;
  Access access;
  vk::ImageView view;
  vk::Sampler sampler;
  /// The part of a buffer that is bound; 0 for all of it.
  uint64_t bytes = 0;
  /// Of a texel buffer.
  vk::Format format = vk::Format::eUndefined;
};

/// Gets a stretch of commands' GPU time, once they have run.
using TimeSink = std::function<void(double milliseconds)>;

/// For one thread. Commands that are not flushed never run.
class Commands {
public:
  Commands(std::shared_ptr<Context> context, const Watch &watch);
  Commands(const Commands &) = delete;
  Commands &operator=(const Commands &) = delete;
  ~Commands();

  Context &context() const;
  const Watch &watch() const { return watch_; }

  /// Where to record a command that makes these accesses, once it is ordered after those it depends on.
  const vk::raii::CommandBuffer &with(std::span<const Access> accesses);
  const vk::raii::CommandBuffer &with(std::initializer_list<Access> accesses) {
    return with(std::span(accesses.begin(), accesses.size()));
  }
  /// Orders all that follows after all that went before.
  void barrier();

  /// Chooses the images' layouts itself. An `indirect` buffer, which must be bound too, gives the workgroups.
  void dispatch(const std::shared_ptr<const Pipeline> &pipeline, std::vector<Descriptor> descriptors,
                std::span<const std::byte> pushConstants, Dim3 workgroups, TimeSink sink = {},
                const Buffer *indirect = nullptr);
  /// `record` must not flush, nor time anything itself.
  void timed(TimeSink sink, const std::function<void()> &record);

  /// Counts GPU time that the recorded commands are expected to take.
  void expect(double milliseconds) { expected_ += milliseconds; }
  /// How long one flush should take: short enough to stop soon, and to let a window draw in between.
  double sliceMilliseconds() const;
  /// Whether to flush before recording more.
  bool full() const;
  /// Runs what is recorded, and waits for it.
  void flush();
  /// The wall time that all flushes have spent submitting, and then waiting.
  double submitMilliseconds() const { return submitted_; }
  double waitMilliseconds() const { return waited_; }

private:
  struct Batch;
  struct ImageState {
    std::shared_ptr<DeviceImage> image;
    vk::ImageLayout layout;
  };

  void begin();
  void barrier(std::span<const vk::ImageMemoryBarrier> transitions);
  vk::DescriptorSet allocateSet(vk::DescriptorSetLayout layout, size_t descriptors);
  void bindSets(const Pipeline &pipeline, std::span<const Descriptor> descriptors);
  void wait();
  void deliverTimes(double wallMilliseconds);

  const Watch &watch_;
  std::unique_ptr<Batch> batch_;
  bool recording_ = false;
  /// Since the last barrier: each buffer and image that was used, and whether it was written.
  std::map<const void *, bool> pending_;
  std::map<const DeviceImage *, ImageState> layouts_;
  std::vector<TimeSink> sinks_;
  double expected_ = 0;
  double submitted_ = 0;
  double waited_ = 0;
};

} // namespace texel::gpu
