// Turns a chain's groups into launches.
#pragma once

#include "compiler/host/fusion/FusedKernel.h"
#include "compiler/host/fusion/Grouping.h"

namespace texel::fusion {

class Rewriter {
public:
  explicit Rewriter(Context &context) : context_(context), choices_(context.choices) {}

  /// Replaces each group of several launches by one, and notes on the kernels what was fused and what was
  /// not.
  void rewrite(const Chain &chain, const Grouping &grouping);
  /// Erases the launches and the intermediates that are left over, and records the choices for the new
  /// kernels.
  void finish();

private:
  FunctionOpInterface launchFused(const Group &group, const Estimate &estimate);
  func::FuncOp insertOnce(func::FuncOp kernel);
  void carryChoices(const Group &group, const FusedKernel &fused, func::FuncOp kernel);
  Value memoryAt(Place place, Emitter &emit);
  void require(const Assumptions &assumed, DispatchOp launch);

  Context &context_;
  Choices choices_;
  SmallVector<func::FuncOp> kernels_;
  SmallVector<DispatchOp> replaced_;
  SetVector<Value> memories_;
  /// Of the present chain.
  SmallVector<std::pair<Place, Value>> temporaries_;
  Assumptions required_;
};

} // namespace texel::fusion
