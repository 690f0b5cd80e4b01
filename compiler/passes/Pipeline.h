// The lowering as a whole.
#pragma once

#include "compiler/passes/Passes.h"

namespace texel {

struct PassInfo {
  /// Without `texel-`.
  std::string_view name;
  std::string_view summary;
  PassFunction *run;
};

/// In order; a pass may stand more than once.
std::span<const PassInfo> pipeline();

LogicalResult runPass(const PassInfo &pass, func::FuncOp kernel, Lowering &lowering);

/// A module of its own for a kernel, as a `func.func` with the helpers and tables that it uses. What
/// upstream's form says outside the function, `signature` carries into its attributes.
OwningOpRef<ModuleOp> extractKernel(FunctionOpInterface kernel, const Signature &signature);

/// The kernel of a module that `extractKernel` made.
func::FuncOp kernelIn(ModuleOp module);

/// Turns such a module into one that holds a `spirv.module`. `afterPass` sees each step.
LogicalResult lowerKernel(ModuleOp module, Lowering &lowering,
                          function_ref<LogicalResult(const PassInfo &)> afterPass);

} // namespace texel
