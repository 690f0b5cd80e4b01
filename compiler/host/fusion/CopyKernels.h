// Lets a copy to or from an intermediate be fused like any launch.
#pragma once

#include "compiler/host/fusion/Extents.h"

namespace texel::fusion {

class CopyKernels {
public:
  /// Replaces each such copy by a launch, where loading and storing its elements changes none.
  CopyKernels(func::FuncOp host, const Extents &extents);
  /// Makes copies again of the launches that were not fused.
  void restore();

private:
  func::FuncOp host_;
  DenseSet<StringAttr> kernels_;
};

} // namespace texel::fusion
