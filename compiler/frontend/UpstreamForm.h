// Files in upstream's form: kernels in a `gpu.module`, and host functions that launch them.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Whether it is a `func.func` that launches a `gpu.func`, itself or through what it calls.
bool launchesKernels(FunctionOpInterface function);

/// The public functions that launch kernels, and that no other of them calls. A pipeline is not one.
SmallVector<func::FuncOp> hostFunctionsOf(ModuleOp module);

/// Whether one launch, made once, is all that a host function does to memory.
bool onlyLaunches(func::FuncOp host);

/// Whether running its kernel alone is the same: it only launches, with constants and whole memrefs, and each
/// name means the same in both.
bool isPlainHost(func::FuncOp host);

/// The size that `spirv.entry_point_abi` or `known_block_size` gives. As in upstream's Vulkan runner, it
/// beats the launch's; in a `texel.pipeline` it does not.
std::optional<Dim3> statedWorkgroup(FunctionOpInterface kernel);

/// Readies a host function to be the entry, keeping the `names` typed for its memrefs. Beside a `gpu.module`,
/// its arguments gain the names that the kernels have for them; and if it has none, its allocations of
/// constant size become its arguments.
void openHostFunction(FunctionOpInterface entry, const DenseMap<Value, std::string> &names);

} // namespace texel
