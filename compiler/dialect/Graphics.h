// What the operations of TexelGraphics.td mean by their words.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

enum class Vote : uint8_t { All, Any, Equal };

Vote kindOf(SubgroupVoteOp vote);
gpu::AllReduceOperation kindOf(SubgroupScanOp scan);
/// What a lane's number and its neighbour's differ by, bit for bit: 1, 2 or 3.
uint32_t distanceOf(QuadSwapOp swap);

/// Whether the lanes of a subgroup meet at it.
inline bool meetsSubgroup(Operation *op) {
  return isa<gpu::SubgroupReduceOp, gpu::ShuffleOp, gpu::SubgroupBroadcastOp, SubgroupScanOp,
             SubgroupBallotOp, SubgroupVoteOp, SubgroupElectOp, QuadSwapOp>(op);
}

inline bool isMatrixOperation(Operation *op) { return isa<MatmulOp, DeterminantOp, InverseOp>(op); }

} // namespace texel
