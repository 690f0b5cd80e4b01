// A kernel in a module of its own, which is what the passes over a kernel take.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// The kernel as a `func.func`, with the helpers and tables that it uses. What upstream's form says outside
/// the function, `signature` carries into its attributes.
OwningOpRef<ModuleOp> extractKernel(FunctionOpInterface kernel, const Signature &signature);

/// The kernel of such a module.
func::FuncOp kernelIn(ModuleOp module);

} // namespace texel
