#include "compiler/passes/Launch.h"

#include "compiler/frontend/Calls.h"
#include "compiler/passes/vectors/Quads.h"

namespace texel {

int64_t gridDimension(func::FuncOp kernel, unsigned axis) {
  Launch launch = Launch::of(kernel);
  return cast<MemRefType>(kernel.getArgument(*launch.grid.argument).getType()).getRank() -
         launch.grid.laneRank - 1 - axis;
}

std::optional<int64_t> constantGridExtent(func::FuncOp kernel, unsigned axis) {
  Launch launch = Launch::of(kernel);
  const GridRule &grid = launch.grid;
  if (grid.indirect && grid.indirect->fixed[axis] != 0)
    return grid.indirect->fixed[axis];
  int64_t extent = grid.size ? (*grid.size)[axis] : ShapedType::kDynamic;
  if (grid.argument) {
    int64_t dimension = gridDimension(kernel, axis);
    extent = dimension < 0
                 ? 1
                 : cast<MemRefType>(kernel.getArgument(*grid.argument).getType()).getDimSize(dimension);
  }
  if (ShapedType::isDynamic(extent))
    return std::nullopt;
  return launch.localSize ? llvm::alignTo(extent, (*launch.localSize)[axis]) : extent;
}

Value gridExtent(Emitter &emit, func::FuncOp kernel, unsigned axis) {
  if (std::optional<int64_t> constant = constantGridExtent(kernel, axis))
    return emit.i32(*constant);
  GridRule grid = Launch::of(kernel).grid;
  if (!grid.argument || Launch::of(kernel).localSize)
    return FieldOp::create(emit, FieldSource::Grid, 0, axis);
  return extentOf(emit, emit.getLoc(), kernel.getArgument(*grid.argument), gridDimension(kernel, axis));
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
