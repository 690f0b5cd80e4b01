// What host code cannot compute: whatever comes from memory, views, tables, and values or operations that a
// Program lacks.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

namespace attr {
/// On an operation that cannot run on the host. After texel-place-host-code, those that are left outside
/// loops and regions for the device are repeated in each kernel that needs their results.
constexpr llvm::StringLiteral kOnDevice = "texel.on_device";
/// On the host function, from texel-place-host-code to texel-outline. That pass and texel-sink-arguments run
/// the first if it has not been.
constexpr llvm::StringLiteral kPlaced = "texel.placed";
} // namespace attr

inline bool isOnDevice(Operation *op) { return op && op->hasAttr(attr::kOnDevice); }
inline bool isDeviceValue(Value value) { return isOnDevice(value.getDefiningOp()); }
inline void markOnDevice(Operation *op) { op->setAttr(attr::kOnDevice, UnitAttr::get(op->getContext())); }
void dropDeviceMarks(Operation *root);

/// Whether a kernel that needs its results makes them again: so it gets whole memrefs, and knows its
/// constants.
bool isRepeatedInKernels(Operation *op);

/// Marks those operations. Returns the loops and branches that stay on the host though they hand on values
/// that it cannot have, with the positions of these among their results.
llvm::MapVector<Operation *, llvm::BitVector> markDeviceOperations(func::FuncOp host);

/// Whether it is or holds a launch, which one invocation could not run.
bool launches(Operation *root);

} // namespace texel
