// The passes that leave only the types and operations that the target has. They run in the order listed.
#pragma once

#include "compiler/passes/Lowering.h"

namespace texel {

/// Leaves subgroup operations on i32 and f32 alone. It needs `Shader::workgroup`, and may add workgroup
/// memory.
LogicalResult lowerCollectives(func::FuncOp kernel, Lowering &lowering);

/// Spells out operations of several steps. It comes before any type widens, so that each step rounds.
LogicalResult expandComposites(func::FuncOp kernel, Lowering &lowering);

/// Gives each memref elements that its storage class can hold, and leaves only integer atomics.
LogicalResult legalizeStorage(func::FuncOp kernel, Lowering &lowering);

/// Computes the floats that the target lacks in f32.
LogicalResult emulateFloats(func::FuncOp kernel, Lowering &lowering);

/// Leaves the arithmetic that SPIR-V defines as MLIR does. The integer passes then have few operations to
/// know.
LogicalResult expandMaths(func::FuncOp kernel, Lowering &lowering);

/// Computes integers in the next width that the target has, or in i64.
LogicalResult emulateIntegers(func::FuncOp kernel, Lowering &lowering);

/// Computes i64 in pairs of words, where the target lacks it.
LogicalResult emulateWideIntegers(func::FuncOp kernel, Lowering &lowering);

} // namespace texel
