#include "compiler/passes/Launch.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/vectors/Quads.h"

namespace texel {

std::optional<int64_t> constantGridExtent(func::FuncOp kernel, unsigned axis) {
  GridRule grid = Launch::of(kernel).grid;
  if (grid.indirect && grid.indirect->fixed[axis] != 0)
    return grid.indirect->fixed[axis];
  if (!grid.argument)
    return grid.size ? std::optional<int64_t>((*grid.size)[axis]) : std::nullopt;
  ArrayRef<int64_t> shape =
      cast<MemRefType>(kernel.getArgument(*grid.argument).getType()).getShape().drop_back(grid.laneRank);
  int64_t extent = axis < shape.size() ? shape[shape.size() - 1 - axis] : 1;
  return ShapedType::isDynamic(extent) ? std::nullopt : std::optional(extent);
}

Value gridExtent(Emitter &emit, func::FuncOp kernel, unsigned axis) {
  if (std::optional<int64_t> constant = constantGridExtent(kernel, axis))
    return emit.i32(*constant);
  GridRule grid = Launch::of(kernel).grid;
  if (!grid.argument)
    return FieldOp::create(emit, FieldSource::Grid, 0, axis);
  Value memref = kernel.getArgument(*grid.argument);
  return extentOf(emit, emit.getLoc(), memref,
                  cast<MemRefType>(memref.getType()).getRank() - grid.laneRank - 1 - axis);
}

Value blockOrigin(Emitter &emit, const Launch &launch, unsigned axis) {
  Value base = FieldOp::create(emit, FieldSource::Base, 0, axis);
  Value size = emit.i32(launch.size()[axis]);
  if (launch.points() == 1) {
    Value skipped = emit.mul(base, size);
    return emit.add(idAlong<gpu::GlobalIdOp>(emit, axis), skipped);
  }
  // Spelled with the thread's id, a test for the interior holds for whole workgroups, which then never
  // diverge.
  Value first = emit.mul(emit.add(idAlong<gpu::BlockIdOp>(emit, axis), base), size);
  Value id = emit.add(first, idAlong<gpu::ThreadIdOp>(emit, axis));
  return emit.mul(id, emit.i32(launch.block[axis]));
}

BlockArgument appendArgument(func::FuncOp kernel, Type type, ArrayRef<NamedAttribute> attributes) {
  unsigned position = kernel.getNumArguments();
  // A func.func takes any type, so this cannot fail.
  (void)kernel.insertArgument(position, type, DictionaryAttr::get(kernel.getContext(), attributes),
                              kernel.getLoc());
  return kernel.getArgument(position);
}

bool hasAttribute(BlockArgument argument, StringRef name) {
  return argument && kernelOf(argument).getArgAttr(argument.getArgNumber(), name);
}

bool isConstantMemory(Value memref) {
  BlockArgument argument = asArgument(memref);
  if (!argument)
    return memref.getDefiningOp<memref::GetGlobalOp>() != nullptr;
  return !hasAttribute(argument, attr::kVolatile) && !hasAttribute(argument, attr::kAliased) &&
         llvm::none_of(memref.getUsers(), [&](Operation *user) {
           return isAtomic(user) || hasEffect<MemoryEffects::Write>(user, memref);
         });
}

} // namespace texel
