// Device memory. Frames and tuning ask for the same sizes again and again, so some is kept for reuse.
#pragma once

#include "viewer/gpu/Vulkan.h"

#include <list>
#include <mutex>

namespace texel::gpu {

struct Hardware;
class Allocator;

enum class MemoryUse : uint8_t { Device, Upload, Download };

struct MemoryBlock {
  vk::raii::DeviceMemory handle = nullptr;
  uint64_t bytes = 0;
  uint32_t type = 0;
  void *mapped = nullptr;
};

/// Goes back to its Allocator, which must outlive it. It starts with any contents.
class Memory {
public:
  Memory() = default;
  Memory(Allocator &allocator, MemoryBlock block);

  vk::DeviceMemory handle() const { return *block_->handle; }
  std::byte *map();

private:
  std::shared_ptr<MemoryBlock> block_;
};

/// Any thread may use it.
class Allocator {
public:
  Allocator(const vk::raii::Device &device, const Hardware &hardware)
      : device_(device), hardware_(hardware) {}

  /// `what` names the contents in the Error for a failed allocation.
  Memory allocate(const vk::MemoryRequirements &needs, MemoryUse use, std::string_view what);
  [[noreturn]] void refuse(uint64_t bytes, std::string_view what) const;
  void takeBack(MemoryBlock block);

private:
  const vk::raii::Device &device_;
  const Hardware &hardware_;
  std::mutex mutex_;
  /// Newest first.
  std::list<MemoryBlock> spare_;
};

} // namespace texel::gpu
