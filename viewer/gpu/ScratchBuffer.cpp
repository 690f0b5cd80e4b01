#include "viewer/gpu/ScratchBuffer.h"

#include "compiler/core/program/Scratch.h"
#include "compiler/core/support/SizeText.h"
#include "viewer/gpu/Transfer.h"

namespace texel::gpu {
namespace {

constexpr uint64_t kReasonableCpuBytes = 32U << 20U;
constexpr uint64_t kReasonableGpuBytes = 256U << 20U;

/// Of lavapipe's 65,535, this leaves room for the way back into a nest of loops, and out again.
constexpr uint32_t kIterationsInDispatch = 48'000;

} // namespace

ScratchBuffer::ScratchBuffer(Context &context, const Kernel &kernel, uint64_t workgroups)
    : shader_(kernel.runnable()) {
  const Hardware &hardware = context.hardware();
  uint64_t limit = hardware.target.limits.storageBufferBytes / 16 * 16;
  if (startBytes() + shader_.scratchBytes > limit)
    throw Error(kernel.signature.location,
                cat("the tables and allocations of a workgroup of ", join(shader_.workgroup, "x"), " take ",
                    bytesText(startBytes() + shader_.scratchBytes), ", but a storage buffer on ",
                    hardware.device.info.name, " holds at most ", bytesText(limit),
                    "; use a smaller workgroup, or less memref.alloca"));
  if (shader_.scratchBytes != 0) {
    uint64_t room =
        std::min(hardware.isCpu() ? kReasonableCpuBytes : kReasonableGpuBytes, limit - startBytes());
    capacity_ = std::max<uint64_t>(std::min(workgroups, room / shader_.scratchBytes), 1);
  }
  buffer_ = context.makeBuffer(startBytes() + (capacity_ * shader_.scratchBytes), MemoryUse::Device,
                               "tables and allocations");
}

const std::shared_ptr<Buffer> &ScratchBuffer::prepare(Commands &commands, Dim3 grid) {
  if (!std::exchange(hasTables_, true))
    update(commands, buffer_, std::as_bytes(std::span(shader_.scratchStart)));
  if (shader_.scratchBytes == 0)
    return buffer_;
  Dim3 count = workgroupCount(shader_, grid);
  std::array<uint32_t, scratch::kHeaderWords> header{};
  header[scratch::kWorkgroupsX] = count[0];
  header[scratch::kWorkgroupsY] = count[1];
  // A vector's lanes share the driver's count, and where they diverge each spends its own part. So do the
  // lanes that a small workgroup leaves empty: lavapipe runs their loops too.
  header[scratch::kIterations] = kIterationsInDispatch / commands.context().hardware().target.subgroupSize;
  update(commands, buffer_, std::as_bytes(std::span(header)));
  return buffer_;
}

void ScratchBuffer::clear(Commands &commands, uint64_t workgroups) const {
  commands.with({{.buffer = buffer_, .writes = true}})
      .fillBuffer(*buffer_->handle, startBytes(), workgroups * shader_.scratchBytes, 0);
}

} // namespace texel::gpu
