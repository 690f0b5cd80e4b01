// Numbers a kernel's descriptors.
#pragma once

#include "compiler/frontend/Placement.h"
#include "compiler/passes/Lowering.h"

namespace texel {

/// What the attributes and `--binding` ask for a memref or a block's member. Another view of an argument is
/// placed as that argument is.
Placement placementOf(BlockArgument argument, const Choices &choices);

/// Gives each of the shader's bindings a slot: the one asked for, or else the first free one of set 0.
/// `owners` has each binding's argument, or null. Fails where two collide.
LogicalResult assignSlots(func::FuncOp kernel, Lowering &lowering, ArrayRef<BlockArgument> owners);

} // namespace texel
