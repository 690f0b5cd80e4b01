#include "compiler/host/InnerAllocations.h"

#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"
#include "compiler/host/DeviceValues.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Lowering.h"

namespace texel {
namespace {

bool runsOnce(Operation *op, Operation *work) {
  auto loop = op->getParentOfType<LoopLikeOpInterface>();
  return !loop || !work->isAncestor(loop);
}

bool isHandedOn(Value memref) {
  return llvm::any_of(memref.getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>() || isa<LoopLikeOpInterface, arith::SelectOp>(user) ||
           (makesView(user) && isHandedOn(user->getResult(0)));
  });
}

/// A tile's size is the least of a constant and what is left.
std::optional<int64_t> upperBound(Value size) {
  auto least = size.getDefiningOp<arith::MinSIOp>();
  if (!least)
    return getConstantIntValue(size);
  std::optional<int64_t> first = getConstantIntValue(least.getLhs());
  std::optional<int64_t> second = first ? first : getConstantIntValue(least.getRhs());
  return second ? second : upperBound(least.getLhs());
}

/// The first elements of `memory`, as a row-major memref.
Value viewAs(Emitter &emit, Value memory, memref::AllocOp allocation) {
  MemRefType type = allocation.getType();
  SmallVector<OpFoldResult> sizes = allocation.getMixedSizes();
  SmallVector<OpFoldResult> strides(sizes.size());
  SmallVector<int64_t> known = type.getStridesAndOffset().first;
  Value stride = emit.integer(emit.getIndexType(), 1);
  for (size_t i = sizes.size(); i-- > 0;) {
    strides[i] = ShapedType::isStatic(known[i]) ? OpFoldResult(emit.getIndexAttr(known[i])) : stride;
    stride = emit.mul(stride,
                      isa<Value>(sizes[i]) ? cast<Value>(sizes[i]) : emit.like(stride, type.getDimSize(i)));
  }
  return memref::ReinterpretCastOp::create(emit, type, memory, emit.getIndexAttr(0), sizes, strides);
}

LogicalResult makePrivate(memref::AllocOp allocation) {
  MemRefType type = allocation.getType();
  int64_t count = 1;
  for (OpFoldResult size : allocation.getMixedSizes()) {
    std::optional<int64_t> bound =
        isa<Value>(size) ? upperBound(cast<Value>(size)) : getConstantIntValue(size);
    count = bound ? elementCount({count, std::max<int64_t>(*bound, 1)}) : INT64_MAX;
  }
  if (count > INT32_MAX || isImage(type) || isHandedOn(allocation))
    return allocation.emitError(
        "this needs new memory in each turn of a loop that runs on the device, where only a buffer of "
        "bounded "
        "size that stays in its turn can be had; allocate outside the loop, and update that in place");
  Emitter emit(allocation);
  Value memory = memref::AllocaOp::create(
      emit, type.hasStaticShape() ? type : MemRefType::get({count}, type.getElementType()));
  // What the host allocates starts as zero.
  SmallVector<Value> ends = extentsOf(emit, memory);
  SmallVector<Value> zeros(ends.size(), emit.integer(emit.getIndexType(), 0));
  SmallVector<Value> ones(ends.size(), emit.integer(emit.getIndexType(), 1));
  Value zero = emit.zero(type.getElementType());
  scf::buildLoopNest(emit, emit.getLoc(), zeros, ends, ones,
                     [&](OpBuilder &body, Location place, ValueRange at) {
                       memref::StoreOp::create(body, place, zero, memory, at);
                     });
  replaceOp(allocation, type.hasStaticShape() ? memory : viewAs(emit, memory, allocation));
  return success();
}

} // namespace

LogicalResult removeInnerAllocations(Operation *work) {
  for (memref::AllocOp allocation : collect<memref::AllocOp>(work)) {
    auto hostHas = [&](Value size) { return !isDeviceValue(size) && hoistBefore(work, size); };
    if (spaceOf(allocation.getType()) == Space::Workgroup)
      continue;
    if (runsOnce(allocation, work) && llvm::all_of(allocation.getOperands(), hostHas))
      allocation->moveBefore(work);
    else if (failed(makePrivate(allocation)))
      return failure();
  }
  return success();
}

} // namespace texel
