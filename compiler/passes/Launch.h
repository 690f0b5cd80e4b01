// A kernel's grid, ids and arguments, as passes use them.
#pragma once

#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"

namespace texel {

namespace attr {
/// On the `scf.if` that holds all that an invocation inside the grid does.
constexpr llvm::StringLiteral kInGrid = "texel.in_grid";
/// On a `texel.load` whose indices may be out of range, where the hardware gives zero.
constexpr llvm::StringLiteral kLeftToHardware = "texel.left_to_hardware";
/// On an `scf.if`: pairs of an argument and a dimension, whose extent is a multiple of four where it holds.
constexpr llvm::StringLiteral kAlignedRows = "texel.aligned_rows";
/// On a range test that the compiler made, which holds in the interior of the grid.
constexpr llvm::StringLiteral kTestsEdge = "texel.tests_edge";
/// On an index: neighbouring invocations have neighbouring values of it.
constexpr llvm::StringLiteral kFollowsX = "texel.follows_x";
/// On a `gpu.grid_dim`: it counts the grid's invocations, and not its workgroups.
constexpr llvm::StringLiteral kInInvocations = "texel.in_invocations";
/// On a `texel.field` that is a buffer's extent: the shader takes it from the buffer's range.
constexpr llvm::StringLiteral kMeasured = "texel.measured";
/// On an appended buffer: the position of the argument whose memory it shows with other elements.
constexpr llvm::StringLiteral kViewOf = "texel.view_of";
} // namespace attr

/// The grid's size along an axis, as an i32.
Value gridExtent(Emitter &emit, func::FuncOp kernel, unsigned axis);
/// The same, where the compiler knows it.
std::optional<int64_t> constantGridExtent(func::FuncOp kernel, unsigned axis);

/// The dimension of the grid's argument that runs along an axis; negative if it has none.
int64_t gridDimension(func::FuncOp kernel, unsigned axis);

/// A gpu id operation's value along an axis, as an i32.
template <class IdOp> Value idAlong(Emitter &emit, unsigned axis) {
  return emit.cast(IdOp::create(emit, static_cast<gpu::Dimension>(axis)), emit.getI32Type());
}

/// Whether a shader runs in the workgroups that its source states, so that its engine's dispatch is the grid.
inline bool keepsDispatch(const Launch &launch) {
  return launch.localSize && launch.localSize == launch.workgroup && launch.points() == 1;
}

/// The first grid point of this invocation's block, from the hardware's ids.
Value blockOrigin(Emitter &emit, const Launch &launch, unsigned axis);

/// Adds an argument to a kernel.
BlockArgument appendArgument(func::FuncOp kernel, Type type, ArrayRef<NamedAttribute> attributes);

/// The kernel's argument that a memref is, or null.
inline BlockArgument asArgument(Value memref) { return dyn_cast<BlockArgument>(memref); }
bool hasAttribute(BlockArgument argument, StringRef name);

/// Whether nothing writes this whole memref, so that loads from it depend on their indices alone.
bool isConstantMemory(Value memref);

} // namespace texel
