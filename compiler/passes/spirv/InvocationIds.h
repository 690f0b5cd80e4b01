// Thread and global ids. Vulkan ties a subgroup's lanes to no ids, while the language gives consecutive
// invocations consecutive lanes. So a kernel that can tell takes its ids from its lane: the workgroup is laid
// out as one row, which full subgroups need, and where they are all full an invocation's place in it is
// `subgroup * size + lane`.
#pragma once

#include "compiler/passes/spirv/SpirvWriter.h"

namespace texel {

class InvocationIds {
public:
  /// Inserts at the start of the entry point.
  InvocationIds(func::FuncOp kernel, SpirvWriter &writer);

  Value thread(gpu::Dimension axis);
  Value block(gpu::Dimension axis) { return component(spirv::BuiltIn::WorkgroupId, axis); }
  Value blockCount(gpu::Dimension axis) { return component(spirv::BuiltIn::NumWorkgroups, axis); }
  Value global(gpu::Dimension axis);
  /// One of the builtins of subgroups.
  Value ofSubgroup(spirv::BuiltIn which);

private:
  Value component(spirv::BuiltIn which, gpu::Dimension axis);
  Value placeByLane();

  SpirvWriter &writer_;
  Dim3 size_;
  /// The invocation's place in the workgroup, x fastest; null if the hardware's ids serve.
  Value place_;
};

void requireSubgroups(SpirvWriter &writer, Capability capability);

} // namespace texel
