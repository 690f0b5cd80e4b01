// The function of a fused kernel, and its arguments.
#pragma once

#include "compiler/host/fusion/Group.h"

namespace texel::fusion {

/// What a launch of it passes: a memref, a value of host code, or a size.
using Passed = std::variant<Place, Value, Extent>;

/// `across_down`; `step_x6` for a repeat. A long one has only its ends.
std::string fusedName(const Group &group);

class FusedKernel {
public:
  /// With an empty body, an argument for each memref that the group binds, and in no module yet.
  FusedKernel(const Group &group, const Context &context);

  func::FuncOp function() const { return *function_; }
  func::FuncOp release() { return function_.release(); }
  const Extents &extents() const { return context_.extents; }
  ArrayRef<Passed> passed() const { return passed_; }

  /// The position of the argument that stands for a launch's memref, if there is one.
  std::optional<size_t> positionOf(Slot slot) const;
  /// The same, with the type that the launch's kernel gives it.
  Value viewFor(Slot slot);
  Value parameterFor(Slot slot);
  /// An argument's own size where one has it, since range guards are hoisted by those; else a parameter.
  Value valueOf(Extent extent);
  /// An argument with an element for each point of `domain`; null if there is none.
  BlockArgument argumentOver(const Domain &domain) const;

private:
  BlockArgument add(Passed passed, Type type, Location location, const std::string &name);
  MemRefType typeFor(Place place) const;
  /// Inserts at the top of the body.
  Emitter top(Location location);

  const Group &group_;
  const Context &context_;
  OwningOpRef<func::FuncOp> function_;
  SmallVector<Passed> passed_;
  std::set<std::string> names_;
  std::map<Slot, Value> views_;
  SmallVector<std::pair<Extent, Value>> sizes_;
};

/// A size for range tests.
Value sizeAlong(Emitter &emit, Value memref, int64_t dimension);

/// `view` as another type of the same memory.
Value viewAs(Emitter &emit, Value view, MemRefType type);

} // namespace texel::fusion
