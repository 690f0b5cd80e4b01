// What one point of a launch costs.
#include "compiler/frontend/Calls.h"
#include "compiler/host/KnownValues.h"
#include "compiler/host/fusion/Part.h"
#include "compiler/host/reductions/Survey.h"

namespace texel::fusion {

namespace {

/// For a loop whose length nothing tells.
constexpr double kUsualTrips = 16;

bool joinsASum(Operation *op) {
  auto product = dyn_cast<arith::MulFOp>(op);
  return product && bitEnumContainsAny(product.getFastmath(), arith::FastMathFlags::contract) &&
         product->hasOneUse() && isa<arith::AddFOp, arith::SubFOp>(*product->user_begin());
}

/// A GPU's instructions for one lane. Its unit for special functions takes several times as long as an
/// addition.
double instructionsOf(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  if (op->hasTrait<OpTrait::ConstantLike>() || joinsASum(op) ||
      isa<arith::NegFOp, math::AbsFOp, arith::IndexCastOp, arith::BitcastOp>(op))
    return 0;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return getConstantIntValue(op->getOperand(1)) ? 3 : 20;
  if (isa<arith::MinNumFOp, arith::MaxNumFOp, arith::MinimumFOp, arith::MaximumFOp, arith::SelectOp>(op))
    return 2;
  if (isa<math::FmaOp, vector::FMAOp>(op))
    return 1;
  if (dialect == "math" || isa<arith::DivFOp, arith::RemFOp>(op))
    return isa<math::PowFOp, math::Atan2Op, math::TanhOp, math::ErfOp>(op) ? 20 : 8;
  if (dialect == "texel")
    return 3;
  return dialect == "arith" || dialect == "index" ? 1 : 0;
}

class Scales {
public:
  explicit Scales(Part &part)
      : part_(part), values_(part.launch->getParentOfType<func::FuncOp>(), kUsualExtent) {
    values_.enter(part.launch, *part.body);
    for (Use &use : part.uses)
      for (Read &read : use.reads)
        reads_[read.load] = &read;
  }

  void weigh(Region &region, double times) {
    for (Operation &op : region.getOps()) {
      ++part_.size;
      part_.loops += isa<LoopLikeOpInterface>(op) ? 1 : 0;
      part_.allocations += isa<memref::AllocaOp>(op) ? 1 : 0;
      if (Read *read = reads_.lookup(&op))
        read->times = times;
      else if (isa<SampleOp, GatherOp, FetchOp>(op) || isAtomic(&op) ||
               (isa<memref::LoadOp>(op) && isa<BlockArgument>(rootOf(op.getOperand(0)))))
        part_.otherReads += times;
      else if (op.getNumResults() == 1 && steps_.of(op.getResult(0)).base == op.getResult(0))
        part_.operations += times * instructionsOf(&op) * lanesOf(op.getResult(0).getType());
      for (Region &inner : op.getRegions())
        weigh(inner, times * tripsOf(&op));
    }
  }

private:
  double tripsOf(Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!loop)
      return isa<scf::WhileOp>(op) ? kUsualTrips : 1;
    auto valueOf = [&](Value bound) {
      std::optional<int64_t> constant = steps_.constantOf(bound);
      return constant ? constant : values_.of(bound);
    };
    std::optional<int64_t> low = valueOf(loop.getLowerBound());
    std::optional<int64_t> high = valueOf(loop.getUpperBound());
    double step = std::max<int64_t>(valueOf(loop.getStep()).value_or(1), 1);
    return low && high ? std::max((static_cast<double>(*high) - *low) / step, 1.0) : kUsualTrips;
  }

  Part &part_;
  KnownValues values_;
  Steps steps_;
  DenseMap<Operation *, Read *> reads_;
};

} // namespace

void weigh(Part &part) {
  Scales(part).weigh(part.body->getBody(), 1);
  for (const Use &use : part.uses)
    part.isLong |=
        llvm::any_of(use.reads, [](const Read &read) { return !read.offset && read.times >= kUsualTrips; });
  if (part.isLong)
    part.sharers = sharersOf(part.launch);
}

} // namespace texel::fusion
