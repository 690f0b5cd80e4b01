// What host code cannot compute.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Whether each kernel that needs a value must compute it: a view, a table, a load from an input, or what is
/// made of those.
class DeviceValues {
public:
  bool contains(Value value);

private:
  DenseMap<Value, bool> known_;
};

} // namespace texel
