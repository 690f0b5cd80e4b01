#include "viewer/gpu/InputCache.h"

namespace texel::gpu {

std::shared_ptr<Storage> InputCache::get(const std::shared_ptr<Context> &context,
                                         const PlannedResource &resource, std::span<const std::byte> bytes,
                                         Form form, const Watch &watch) {
  auto suits = [&](const Entry &entry) {
    return entry.storage->context() == context && entry.storage->layout() == resource.layout;
  };
  for (const Entry &entry : entries_)
    if (entry.seenAt == bytes.data() && suits(entry))
      return entry.storage;
  size_t hash = std::hash<std::string_view>()({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
  for (Entry &entry : entries_)
    if (entry.hash == hash && suits(entry)) {
      entry.seenAt = bytes.data();
      return entry.storage;
    }
  auto storage = std::make_shared<Storage>(context, resource.layout, resource.name, resource.location);
  upload(*storage, form, bytes, watch);
  uploaded_ += bytes.size();
  entries_.push_back({storage, hash, bytes.data()});
  return storage;
}

void InputCache::trim() {
  std::erase_if(entries_, [](const Entry &entry) { return entry.seenAt == nullptr; });
  for (Entry &entry : entries_)
    entry.seenAt = nullptr;
}

} // namespace texel::gpu
