// Proofs that the turns of a loop do not depend on each other. Upstream's analysis takes two memref values
// for two memories, a view for one to one, and indices for in range and unbounded; none of that holds here.
#pragma once

#include "compiler/dialect/Texel.h"

namespace mlir::affine {
class AffineForOp;
} // namespace mlir::affine
namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace texel {

namespace attr {
/// On an `scf.if` between a nest with parallel loops and the same nest in order.
constexpr llvm::StringLiteral kVersions = "texel.versions";
} // namespace attr

/// The arguments and allocations that a memref may show, through views and control flow.
SetVector<Value> originsOf(Value memref);

/// Whether two memrefs may show the same element, through views and control flow. Arguments never do.
bool mayOverlap(Value a, Value b);

/// Whether anything but the operation's own output operand may touch that memory: another operand, or its
/// body.
bool isSeenElsewhere(linalg::LinalgOp op, OpOperand &output);

/// Whether its parallel iterators really are.
bool hasIndependentTurns(linalg::LinalgOp op);

/// A loop's turns are independent while these values lie within ±`limit`, so that no index wraps around.
struct Proviso {
  SetVector<Value> values;
  int64_t limit = INT32_MAX;
};

/// Nothing if they may not be. The proviso's values are defined outside `nest`, the outermost affine loop
/// around.
std::optional<Proviso> proveIndependent(affine::AffineForOp loop, affine::AffineForOp nest);

} // namespace texel
