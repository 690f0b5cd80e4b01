// Makes kernels of the loops of a whole-image function.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

struct Outlined {
  func::FuncOp kernel;
  SmallVector<Value> operands;
  /// The grid's x, y and z, computed before the loop.
  SmallVector<Value, 3> grid;
};

/// Whether host code cannot compute this value, so that each kernel that needs it must: a view, a table, a
/// load from an input, or what is made of those.
class DeviceValues {
public:
  bool contains(Value value);

private:
  DenseMap<Value, bool> known_;
};

/// Where `op` computes from memory a value that the host cannot have, such as a sum, wraps it and all up to
/// that value's last use in an operation with no results, for one invocation to run. Returns that, or else
/// `op`.
Operation *groupWithUsers(Operation *op, DeviceValues &deviceValues);

/// Whether an operation of host code must run on the device, as a whole.
bool needsOutlining(Operation *op);

/// A new kernel beside `op`'s function that does what `op` does. Its grid is `op`'s parallel loops, if it is
/// one.
Outlined outline(Operation *op, DeviceValues &deviceValues, const std::string &name,
                 function_ref<std::string(Value)> nameOf);

} // namespace texel
