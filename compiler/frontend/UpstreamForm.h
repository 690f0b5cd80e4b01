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

/// Whether it launches kernels and is no `texel.pipeline`, so that upstream's rules hold for it.
bool isUpstreamHost(FunctionOpInterface function);

/// Lets flags reach the memory of an entry that is no `texel.pipeline`. If it takes and returns nothing, its
/// allocations of constant size become its arguments; and its arguments gain the names that the kernels of a
/// `gpu.module` have for them.
void exposeMemory(func::FuncOp host);

} // namespace texel
