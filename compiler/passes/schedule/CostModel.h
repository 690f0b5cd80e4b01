// What Texel picks when the user does not. docs/performance.md gives the measurements behind it.
#pragma once

#include "compiler/passes/Lowering.h"

namespace texel {

/// Smaller images leave the GPU idle if each invocation takes a block, and gain nothing from a buffer.
inline bool isLarge(double texels) { return texels >= (1 << 20); }
/// Whether neighbouring invocations access neighbouring texels of a row, and nothing else.
bool isAccessedByRows(Value image);
/// The size of an argument's elements if it is, or will become, a buffer; else 0.
uint32_t bufferedBytes(BlockArgument memref);

/// The mode that `auto` takes if the target has it natively.
ImageMode preferredMode(BlockArgument image, const Lowering &lowering);

/// The block that one invocation computes, for a kernel that may be coarsened.
Dim3 preferredBlock(func::FuncOp kernel, const Lowering &lowering);

/// The workgroup of a kernel that does not observe it, within the target's limits.
Dim3 preferredWorkgroup(func::FuncOp kernel, const Lowering &lowering);

/// Whether a shader's own workgroup gives way: it was chosen for other blocks and modes than the kernel now
/// has.
bool replacesWorkgroup(func::FuncOp kernel, const Launch &launch, const Lowering &lowering);

/// Whether to unroll constant loops. Drivers do it too, so it pays only where it lets points share loads.
bool wantsUnrolling(func::FuncOp kernel, const Lowering &lowering);

bool wantsHoisting(const Lowering &lowering);
bool wantsStaging(const Lowering &lowering);
bool wantsGathers(const Lowering &lowering);

/// The most operations that unrolling may make of one point, and coarsening of one block.
constexpr uint64_t kUnrollBudget = 6000;
constexpr uint64_t kMaxUnrolledTrips = 64;
constexpr uint64_t kBlockBudget = 400'000;
/// The most loops that either may leave by copying. A driver's time grows much faster than their number.
constexpr uint64_t kMaxCopiedLoops = 8;

} // namespace texel
