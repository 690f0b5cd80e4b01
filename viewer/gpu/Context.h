// A physical device, and the logical devices made from it.
#pragma once

#include "viewer/gpu/Facts.h"
#include "viewer/gpu/Memory.h"
#include "viewer/gpu/Pipelines.h"

#include <atomic>

namespace texel::gpu {

/// What is known of the chosen device before any feature is enabled.
struct Hardware {
  explicit Hardware(const DeviceOptions &options);

  bool isCpu() const { return device.info.kind == DeviceKind::Cpu; }

  Instance instance;
  FoundDevice device;
  DeviceFacts facts;
  Target target;
  vk::PhysicalDeviceMemoryProperties memory;
  uint64_t maxAllocationBytes = 0;
  double nanosecondsPerTick = 0;
  /// The bits of a timestamp that count; 0 where the queue has none.
  uint64_t tickMask = 0;
  std::atomic<bool> lost = false;
};

struct Buffer {
  Memory memory;
  vk::raii::Buffer handle = nullptr;
  uint64_t bytes = 0;
  /// Null for MemoryUse::Device.
  std::byte *mapped = nullptr;
};

/// A logical device with one queue. Any thread may use it.
class Context {
public:
  Context(std::shared_ptr<Hardware> hardware, DeviceNeeds enabled);

  Hardware &hardware() const { return *hardware_; }
  const DeviceNeeds &enabled() const { return enabled_; }
  const vk::raii::Device &device() const { return device_; }
  const vk::raii::Queue &queue() const { return queue_; }
  std::mutex &queueLock() { return queueLock_; }
  Pipelines &pipelines() { return pipelines_; }
  Allocator &allocator() { return allocator_; }

  /// For any use, of `bytes` rounded up to 16.
  std::shared_ptr<Buffer> makeBuffer(uint64_t bytes, MemoryUse use, std::string_view what);
  vk::Sampler sampler(const Sampler &sampler, bool integer);

private:
  std::shared_ptr<Hardware> hardware_;
  DeviceNeeds enabled_;
  vk::raii::Device device_;
  vk::raii::Queue queue_;
  std::mutex queueLock_;
  Allocator allocator_;
  Pipelines pipelines_;
  std::mutex samplersLock_;
  std::map<std::pair<Sampler, bool>, vk::raii::Sampler> samplers_;
};

/// What a Device is. Features are fixed when a logical device is made, so work that needs more of them
/// gets a new one; the old one lives for as long as its resources do.
class Adapter {
public:
  explicit Adapter(const DeviceOptions &options);

  Hardware &hardware() const { return *hardware_; }
  std::shared_ptr<Context> contextFor(const DeviceNeeds &needs);

private:
  std::shared_ptr<Hardware> hardware_;
  std::mutex mutex_;
  std::shared_ptr<Context> context_;
};

void addNeeds(DeviceNeeds &needs, const DeviceNeeds &more);

/// Runs `work`, turning Vulkan's exceptions and a lack of memory into Errors.
template <class Work> auto guarded(Hardware &hardware, Work work) {
  if (hardware.lost)
    throw DeviceLost("the device was lost, and must be opened again");
  try {
    return work();
  } catch (const vk::SystemError &error) {
    if (error.code() == vk::Result::eErrorDeviceLost)
      hardware.lost = true;
    throwAsError(error);
  } catch (const std::bad_alloc &) {
    throw Error("out of memory; use smaller images or narrower formats");
  }
}

} // namespace texel::gpu
