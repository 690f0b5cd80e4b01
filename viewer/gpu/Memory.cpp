#include "viewer/gpu/Memory.h"

#include "compiler/core/support/SizeText.h"
#include "viewer/gpu/Context.h"

namespace texel::gpu {
namespace {

constexpr size_t kMaxSpareBlocks = 32;
/// The spare blocks hold at most the device's memory divided by this.
constexpr uint64_t kSpareDivisor = 24;

/// The first type that has the most of what `use` wants. Drivers list the better of equals first.
std::optional<uint32_t> memoryType(const vk::PhysicalDeviceMemoryProperties &memory, uint32_t allowed,
                                   MemoryUse use) {
  using enum vk::MemoryPropertyFlagBits;
  vk::MemoryPropertyFlags required, liked = eDeviceLocal;
  if (use != MemoryUse::Device) {
    required = eHostVisible | eHostCoherent;
    liked = use == MemoryUse::Download ? required | eHostCached : required;
  }
  for (vk::MemoryPropertyFlags wanted : {liked, required})
    for (uint32_t i = 0; i < memory.memoryTypeCount; ++i)
      if ((allowed >> i & 1U) != 0 && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
        return i;
  return std::nullopt;
}

} // namespace

Memory::Memory(Allocator &allocator, MemoryBlock block)
    : block_(new MemoryBlock(std::move(block)), [&allocator](MemoryBlock *freed) {
        allocator.takeBack(std::move(*std::unique_ptr<MemoryBlock>(freed)));
      }) {}

std::byte *Memory::map() {
  if (!block_->mapped)
    block_->mapped = block_->handle.mapMemory(0, VK_WHOLE_SIZE);
  return static_cast<std::byte *>(block_->mapped);
}

Memory Allocator::allocate(const vk::MemoryRequirements &needs, MemoryUse use, std::string_view what) {
  const vk::PhysicalDeviceMemoryProperties &memory = hardware_.memory;
  std::optional<uint32_t> type = memoryType(memory, needs.memoryTypeBits, use);
  if (!type || needs.size > memory.memoryHeaps[memory.memoryTypes[*type].heapIndex].size ||
      needs.size > hardware_.maxAllocationBytes)
    refuse(needs.size, what);

  std::unique_lock lock(mutex_);
  MemoryBlock block{.bytes = needs.size, .type = *type};
  auto found = std::ranges::find_if(spare_, [&](const MemoryBlock &spare) {
    return spare.bytes == block.bytes && spare.type == block.type;
  });
  if (found != spare_.end()) {
    block = std::move(*found);
    spare_.erase(found);
  }
  while (!*block.handle) {
    try {
      block.handle = device_.allocateMemory({.allocationSize = block.bytes, .memoryTypeIndex = block.type});
    } catch (const vk::SystemError &error) {
      if (error.code() == vk::Result::eErrorDeviceLost)
        throw;
      if (spare_.empty())
        refuse(needs.size, what);
      spare_.clear();
    }
  }
  lock.unlock();
  return {*this, std::move(block)};
}

void Allocator::refuse(uint64_t bytes, std::string_view what) const {
  throw Error(cat("cannot allocate ", bytesText(bytes), " for ", what, " on ", hardware_.device.info.name,
                  ", which has ", bytesText(hardware_.device.info.memoryBytes),
                  " of memory; use a smaller size or a narrower format, or close other programs"));
}

void Allocator::takeBack(MemoryBlock block) {
  uint64_t room = hardware_.device.info.memoryBytes / kSpareDivisor;
  if (block.bytes > room)
    return;
  std::scoped_lock lock(mutex_);
  spare_.push_front(std::move(block));
  auto kept = spare_.begin();
  for (size_t count = 0; kept != spare_.end() && count < kMaxSpareBlocks && kept->bytes <= room; ++count)
    room -= (kept++)->bytes;
  spare_.erase(kept, spare_.end());
}

} // namespace texel::gpu
