// A copy of a kernel to work on, which vanishes unless it is adopted.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

class Draft {
public:
  /// `launches` are all of the kernel's.
  Draft(FunctionOpInterface kernel, ArrayRef<DispatchOp> launches);
  Draft(const Draft &) = delete;
  ~Draft();

  /// Leaves one function of `scf`, in which equal values are one value.
  LogicalResult prepare();

  func::FuncOp function() const { return copy_; }
  FunctionOpInterface original() const { return original_; }
  ArrayRef<DispatchOp> launches() const { return launches_; }
  func::FuncOp host() const { return launches_[0]->getParentOfType<func::FuncOp>(); }
  const std::string &name() const { return name_; }
  /// By the kernel or by a launch.
  std::optional<Dim3> statedWorkgroup() const;

  /// Whether anything but a flag gives the grid.
  bool hasGrid() const;
  bool runsOnce();
  /// As x, y and z in host code.
  ArrayRef<Value> gridOf(DispatchOp launch);

  /// Adds another kernel, made of the copy, whose launches give its grid.
  SymbolRefAttr insertBeside(func::FuncOp kernel);
  /// Has the launches run the copy, under the kernel's name.
  void adopt();
  /// For a kernel that stood alone, and now has a launch before it or a grid that host code computes.
  void makePipeline() const;

private:
  FunctionOpInterface original_;
  SmallVector<DispatchOp> launches_;
  std::string name_;
  Signature signature_;
  func::FuncOp copy_;
  bool adopted_ = false;
  std::map<Operation *, SmallVector<Value, 3>> grids_;
  /// What was added to host code to compute those.
  SmallVector<Operation *> added_;
};

} // namespace texel
