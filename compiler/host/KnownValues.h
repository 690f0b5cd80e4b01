// Integers of host code whose values the compiler can know.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

class KnownValues {
public:
  /// With `usualExtent`, which stands for each extent that is not known, the answers are only estimates.
  explicit KnownValues(func::FuncOp host, std::optional<int64_t> usualExtent = std::nullopt)
      : host_(host), usualExtent_(usualExtent) {}

  /// Lets `of` answer for values inside the launch's kernel, or inside `copy`, which has its arguments.
  void enter(DispatchOp launch, FunctionOpInterface copy = nullptr);

  /// From constants, static shapes, and what is known of the coming run.
  std::optional<int64_t> of(Value value);
  std::optional<int64_t> extent(Value memref, int64_t dimension);

  /// The arguments whose values or sizes went into the answers so far.
  const std::set<unsigned> &argumentsUsed() const { return used_; }

private:
  Attribute fold(Value value);
  Attribute compute(Value value);
  Attribute extentOf(Value memref, int64_t dimension);

  func::FuncOp host_;
  std::optional<int64_t> usualExtent_;
  IRMapping passed_;
  DenseMap<Value, Attribute> known_;
  std::set<unsigned> used_;
};

} // namespace texel
