// texel-align-quads: see Passes.td.
#include "compiler/passes/Loops.h"
#include "compiler/passes/vectors/Passes.h"
#include "compiler/passes/vectors/Quads.h"

namespace texel {
namespace {

/// Past this size a second copy costs more than narrow accesses do.
constexpr uint64_t kMaxCopiedOperations = 30'000;

/// The last dimension of a buffer of words, if `access` needs its size to be a multiple of four to share a
/// quad.
std::optional<std::pair<int32_t, int32_t>> rowOf(Operation *access) {
  auto load = dyn_cast<LoadOp>(access);
  auto store = dyn_cast<StoreOp>(access);
  BlockArgument buffer = asArgument(load ? load.getMemref() : store.getMemref());
  ValueRange indices = load ? load.getIndices() : store.getIndices();
  if (!buffer || indices.empty() || isImage(buffer.getType()) || !holdsWords(buffer) ||
      !cast<MemRefType>(buffer.getType()).isDynamicDim(indices.size() - 1) ||
      laneInQuad(Linear::of(indices.back()), access) != kQuad - 1)
    return std::nullopt;
  return std::pair<int32_t, int32_t>(buffer.getArgNumber(), indices.size() - 1);
}

} // namespace

LogicalResult alignQuads(func::FuncOp kernel, Lowering &lowering) {
  if (!wantsQuads(kernel, lowering) || sizeOf(kernel) > kMaxCopiedOperations)
    return success();
  std::set<std::pair<int32_t, int32_t>> rows;
  kernel.walk([&](Operation *op) {
    if (auto row = isa<LoadOp, StoreOp>(op) ? rowOf(op) : std::nullopt)
      rows.insert(*row);
  });
  if (rows.empty())
    return success();

  Operation *first = &kernel.front().front();
  Emitter emit(kernel.getLoc(), OpBuilder(first));
  Value extents = emit.i32(0);
  SmallVector<int32_t> pairs;
  for (auto [buffer, dimension] : rows) {
    extents = emit.bitOr(extents, extentOf(emit, emit.getLoc(), kernel.getArgument(buffer), dimension));
    pairs.append({buffer, dimension});
  }
  Value aligned =
      emit.compare(arith::CmpIPredicate::eq, emit.bitAnd(extents, emit.i32(kQuad - 1)), emit.i32(0));
  auto versions = scf::IfOp::create(emit, aligned, false);
  versions->setAttr(attr::kAlignedRows, emit.getDenseI32ArrayAttr(pairs));
  Block *body = versions.thenBlock();
  body->getOperations().splice(body->begin(), kernel.front().getOperations(), first->getIterator(),
                               kernel.front().getTerminator()->getIterator());
  // Both copies share the memory.
  for (Operation *op : collect<Operation *>(versions))
    if (isa<memref::AllocOp, memref::AllocaOp>(op))
      op->moveBefore(versions);
  IRMapping values;
  versions.getThenRegion().cloneInto(&versions.getElseRegion(), values);
  lowering.note(NoteTopic::Schedule, kernel.getLoc(),
                "a copy of the kernel with narrow accesses serves rows whose length is no multiple of four");
  return success();
}

} // namespace texel
