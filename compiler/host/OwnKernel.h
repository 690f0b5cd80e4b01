#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Has the launch run a copy of its kernel, and returns that.
FunctionOpInterface copyKernel(DispatchOp launch);

/// The same, but the copy takes over the kernel's name if no other launch runs the original.
FunctionOpInterface ownKernel(DispatchOp launch);

/// Passes one more value to a launch's own kernel. The name may be empty.
BlockArgument passToKernel(DispatchOp launch, FunctionOpInterface kernel, Value value,
                           const std::string &name);

} // namespace texel
