// Inputs on the device, found again by their bytes.
#pragma once

#include "viewer/gpu/Transfer.h"

namespace texel::gpu {

class InputCache {
public:
  /// A Storage that holds `bytes`, and that nothing may write. A new one gets them as `form`.
  std::shared_ptr<Storage> get(const std::shared_ptr<Context> &context, const PlannedResource &resource,
                               std::span<const std::byte> bytes, Form form, const Watch &watch);
  /// Forgets what was not asked for since the last call.
  void trim();
  /// The bytes uploaded so far.
  uint64_t uploaded() const { return uploaded_; }

private:
  struct Entry {
    std::shared_ptr<Storage> storage;
    size_t hash = 0;
    /// Where the bytes lay, if they were asked for since the last `trim`. That spares hashing them again.
    const std::byte *seenAt = nullptr;
  };

  std::vector<Entry> entries_;
  uint64_t uploaded_ = 0;
};

} // namespace texel::gpu
