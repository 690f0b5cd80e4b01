// The buffer behind a shader's Scratch binding.
#pragma once

#include "viewer/gpu/Commands.h"

namespace texel::gpu {

class ScratchBuffer {
public:
  /// With room for `workgroups` at once, or as many as is reasonable. Throws Error if not even one fits.
  ScratchBuffer(Context &context, const Kernel &kernel, uint64_t workgroups);

  /// The most workgroups that a slice may have.
  uint64_t capacity() const { return capacity_; }
  /// Makes it ready for a launch of `grid`.
  const std::shared_ptr<Buffer> &prepare(Commands &commands, Dim3 grid);
  /// Zeroes the areas of a slice, whose invocations then start from the beginning.
  void clear(Commands &commands, uint64_t workgroups) const;

private:
  uint64_t startBytes() const { return shader_.scratchStart.size() * sizeof(uint32_t); }

  const Shader &shader_;
  uint64_t capacity_ = UINT64_MAX;
  std::shared_ptr<Buffer> buffer_;
  bool hasTables_ = false;
};

} // namespace texel::gpu
