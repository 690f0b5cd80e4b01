// texel-unroll: see Passes.td.
#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"
#include "compiler/passes/contractions/Passes.h"
#include "compiler/passes/schedule/CostModel.h"

namespace texel {
namespace {

/// A loop's bounds may become constant only once the loop around it is unrolled.
constexpr int kRounds = 3;

/// Copies of an allocation would each take memory of their own.
bool allocates(scf::ForOp loop) {
  return loop
      .walk([](Operation *op) {
        return isa<memref::AllocaOp, memref::AllocOp>(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether unrolling the loops around it could make a value constant.
bool followsConstants(Value value, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 6;
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return depth < kMaxDepth && followsConstants(loop.getLowerBound(), depth + 1) &&
           followsConstants(loop.getUpperBound(), depth + 1);
  Operation *op = value.getDefiningOp();
  return op && depth < kMaxDepth && isa<arith::ArithDialect>(op->getDialect()) &&
         llvm::all_of(op->getOperands(), [&](Value operand) { return followsConstants(operand, depth + 1); });
}

/// The loops in `root` that no round will unroll.
uint64_t lastingLoopsIn(Operation *root) {
  return llvm::count_if(collect<LoopLikeOpInterface>(root), [](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    return !loop || tripCount(loop) > kMaxUnrolledTrips || !followsConstants(loop.getInductionVar());
  });
}

} // namespace

LogicalResult unrollLoops(func::FuncOp kernel, Lowering &lowering) {
  if (isTiled(kernel) || !wantsUnrolling(kernel, lowering))
    return success();
  uint64_t budget = std::min(kUnrollBudget, kBlockBudget / 4 / Launch::of(kernel).points());
  for (int round = 0; round < kRounds; ++round) {
    uint64_t size = sizeOf(kernel);
    uint64_t lasting = lastingLoopsIn(kernel);
    bool changed = false;
    for (scf::ForOp loop : collect<scf::ForOp>(kernel)) {
      std::optional<uint64_t> trips = tripCount(loop);
      if (!trips || *trips == 0 || *trips > kMaxUnrolledTrips || allocates(loop))
        continue;
      uint64_t growth = (*trips - 1) * sizeOf(loop);
      uint64_t copiedLoops = (*trips - 1) * lastingLoopsIn(loop);
      if (size + growth > budget || (copiedLoops != 0 && lasting + copiedLoops > kMaxCopiedLoops))
        continue;
      size += growth;
      lasting += copiedLoops;
      changed = true;
      lowering.note(NoteTopic::Schedule, loop.getLoc(), "this loop is unrolled");
      unroll(loop);
    }
    if (!changed || failed(simplify(kernel, lowering)))
      break;
  }
  return success();
}

} // namespace texel
