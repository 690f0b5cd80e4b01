// The passes that decide how images are bound, and turn their accesses into instructions or buffer accesses.
#pragma once

#include "compiler/passes/Lowering.h"

namespace texel {

/// Sets each image's mode in attr::kImage, and fills `Kernel::images`. It runs after inlining.
LogicalResult chooseModes(func::FuncOp kernel, Lowering &lowering);

/// Turns samples, gathers and queries into image instructions or loads. It runs while views still exist.
LogicalResult lowerSampling(func::FuncOp kernel, Lowering &lowering);

/// Lowers loads, stores and atomics on whole images. It runs once ranges are guarded.
LogicalResult lowerImages(func::FuncOp kernel, Lowering &lowering);

} // namespace texel
