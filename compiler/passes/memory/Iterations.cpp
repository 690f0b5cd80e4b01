#include "compiler/passes/memory/Iterations.h"

#include "compiler/passes/Launch.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/types/Atomics.h"

namespace texel {
namespace {

/// Kernels known to stay under this many iterations need no guards.
constexpr uint64_t kHarmlessIterations = 60'000;

bool comparesAndSwaps(Operation *op) {
  auto simple = dyn_cast<memref::AtomicRMWOp>(op);
  return isAtomic(op) && !(simple && atomicOpcode(simple.getKind()) && simple.getType().isInteger(32));
}

uint64_t iterationsIn(Region &region) {
  uint64_t total = 0;
  for (Operation &op : region.getOps()) {
    uint64_t inner = 0;
    for (Region &nested : op.getRegions())
      inner += iterationsIn(nested);
    if (isa<LoopLikeOpInterface>(op)) {
      auto loop = dyn_cast<scf::ForOp>(op);
      inner = (inner + 1) *
              (std::min(loop ? tripCount(loop).value_or(UINT32_MAX) : UINT32_MAX, kHarmlessIterations) + 1);
    } else if (uint64_t hidden = hiddenIterations(&op)) {
      inner = (inner + 1) * hidden;
    }
    total = std::min(total + inner, kHarmlessIterations + 1);
  }
  return total;
}

} // namespace

uint64_t hiddenIterations(Operation *op) {
  auto lanes = [&] { return static_cast<uint64_t>(lanesOf(op->getResult(0).getType())); };
  // A power takes one for each bit; a remainder crosses the range of exponents 11 or 8 at a time.
  if (isa<math::IPowIOp, math::FPowIOp>(op))
    return 66 * lanes();
  if (isa<arith::RemFOp>(op))
    return (getElementTypeOrSelf(op->getResult(0)).isF64() ? 188 : 34) * lanes();
  // One for each mip level, each lane of a subgroup, or each other invocation that gets there first.
  auto load = dyn_cast<LoadOp>(op);
  if ((load && load.getLevel()) ||
      isa<gpu::AllReduceOp, gpu::SubgroupReduceOp, SubgroupScanOp, SubgroupBallotOp, SubgroupVoteOp>(op) ||
      comparesAndSwaps(op))
    return 64;
  return 0;
}

bool mayLoopLong(func::FuncOp kernel) {
  return iterationsIn(kernel.getBody()) * Launch::of(kernel).points() > kHarmlessIterations;
}

Operation *suspectAround(Operation *loop) {
  auto suspicion = [](Operation *op) {
    auto counted = dyn_cast<scf::ForOp>(op);
    return !counted ? 2 : tripCount(counted) ? 0 : 1;
  };
  Operation *suspect = loop;
  for (Operation *outer = loop; outer; outer = outer->getParentOfType<LoopLikeOpInterface>())
    if (suspicion(outer) >= suspicion(suspect))
      suspect = outer;
  return suspect;
}

} // namespace texel
