// Finds the control flow that a whole workgroup surely follows together.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

class Uniformity {
public:
  explicit Uniformity(func::FuncOp kernel);

  /// Whether every invocation of the workgroup comes to `op`, and as often as any other.
  bool allReach(Operation *op) const;

private:
  bool varies(ValueRange values) const;
  void mark(ValueRange values, bool varying);
  void pass(ValueRange from, ValueRange to);
  /// Whether invocations may take different ways through the regions of `op`.
  bool diverges(Operation *op) const;
  void visit(Operation *op);

  /// The values that may differ between the invocations that come to them together.
  DenseSet<Value> varying_;
};

} // namespace texel
