#include "compiler/passes/contractions/Steps.h"

#include "compiler/frontend/Labels.h"
#include "compiler/passes/Loops.h"

namespace texel {

Steps::Steps(Emitter &emit, const Contraction &contraction, const IRMapping &uniform, uint32_t chunk)
    : chunk_(chunk) {
  Value one = emit.i32(1);
  Value total = one;
  Value runs = emit.boolean(true);
  for (scf::ForOp loop : contraction.loops) {
    Value first = uniform.lookupOrDefault(loop.getLowerBound());
    Value end = uniform.lookupOrDefault(loop.getUpperBound());
    Value stride = uniform.lookupOrDefault(loop.getStep());
    Value enters = emit.compare(arith::CmpIPredicate::slt, first, end);
    Value trips =
        emit.select(enters, emit.add(emit.divU(emit.sub(emit.sub(end, first), one), stride), one), one);
    loops_.push_back({loop.getInductionVar(), first, stride, trips});
    total = emit.mul(total, trips);
    runs = emit.both(runs, enters);
  }
  wholeChunks_ = emit.select(runs, emit.divU(emit.sub(total, one), emit.i32(chunk)), emit.i32(0));
  lastSteps_ = emit.select(runs, emit.sub(total, emit.mul(wholeChunks_, emit.i32(chunk))), emit.i32(0));
  nameValue(wholeChunks_, "whole_chunks");
  nameValue(lastSteps_, "last_steps");
  if (uint64_t trips = tripCount(contraction.innermost()).value_or(0); trips % chunk == 0)
    chunksInLoop_ = trips / chunk;
}

SmallVector<Value> Steps::counters(Emitter &emit, Value chunk, Value step) const {
  SmallVector<Value> counters(loops_.size());
  Value size = emit.i32(chunk_);
  Value rest = chunksInLoop_ != 0 ? chunk : emit.add(emit.mul(chunk, size), step);
  for (size_t depth = loops_.size(); depth-- > 0;) {
    const Loop &loop = loops_[depth];
    // A chunk that stays in one run of the innermost loop is placed once, for all its steps.
    bool byChunks = chunksInLoop_ != 0 && depth + 1 == loops_.size();
    Value count = byChunks ? emit.i32(static_cast<int64_t>(chunksInLoop_)) : loop.trips;
    Value trip = depth == 0 ? emit.minU(rest, emit.sub(count, emit.i32(1))) : emit.remU(rest, count);
    rest = emit.divU(rest, count);
    if (byChunks)
      trip = emit.add(emit.mul(trip, size), step);
    counters[depth] = emit.add(emit.mul(trip, loop.stride), loop.first);
  }
  return counters;
}

void Steps::map(IRMapping &point, ValueRange counters) const {
  for (auto [loop, counter] : llvm::zip(loops_, counters))
    point.map(loop.counter, counter);
}

} // namespace texel
