// The plain data that the attributes of TexelState.td hold.
#pragma once

#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Facts.h"
#include "compiler/core/program/Kernel.h"
#include "compiler/dialect/Mlir.h"

namespace texel {

/// How a kernel is launched.
struct Launch {
  GridRule grid;
  bool observesWorkgroup = false;
  /// Before texel-choose-schedule: the source's, if it has one.
  std::optional<Dim3> workgroup;
  Dim3 block = {1, 1, 1};
  /// See Signature.
  std::optional<Dim3> localSize;

  static Launch of(mlir::func::FuncOp kernel);
  void attachTo(mlir::func::FuncOp kernel) const;

  Dim3 size() const { return workgroup.value_or(Dim3{1, 1, 1}); }
  uint32_t points() const { return block[0] * block[1]; }
  bool operator==(const Launch &) const = default;
};

/// Such an attribute stands under its own name: `texel.launch = #texel.launch<...>`. Null if it is not there.
template <class State> State stateOf(mlir::Operation *op) { return op->getAttrOfType<State>(State::name); }

template <class State, class Value> void setState(mlir::Operation *op, Value value) {
  op->setAttr(State::name, State::get(op->getContext(), std::move(value)));
}

} // namespace texel
