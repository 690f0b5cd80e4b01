#include "compiler/passes/schedule/GridTests.h"

#include "compiler/passes/Loops.h"

namespace texel {
namespace {

constexpr unsigned kMaxDepth = 6;

/// Whether it follows from parameters and sizes alone.
bool isSetByHost(Value value, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return isa<func::FuncOp>(value.getParentBlock()->getParentOp());
  return depth < kMaxDepth && isPure(op) &&
         (isa<FieldOp, ParameterOp, vector::ExtractOp>(op) || isa<arith::ArithDialect>(op->getDialect())) &&
         llvm::all_of(op->getOperands(), [&](Value operand) { return isSetByHost(operand, depth + 1); });
}

std::optional<GridLimit> asLimit(Value condition) {
  using enum arith::CmpIPredicate;
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  auto cast = test ? test.getLhs().getDefiningOp<arith::IndexCastOp>() : nullptr;
  auto id = cast ? cast.getIn().getDefiningOp<gpu::GlobalIdOp>() : nullptr;
  if (!id || (test.getPredicate() != slt && test.getPredicate() != ult) || !isSetByHost(test.getRhs()))
    return std::nullopt;
  return GridLimit{static_cast<unsigned>(id.getDimension()), test.getRhs(), test.getPredicate() == slt};
}

/// What is left of a condition without its limits; null for nothing.
Value withoutLimits(Emitter &emit, Value condition, SmallVector<GridLimit> &limits, unsigned depth = 0) {
  if (std::optional<GridLimit> limit = asLimit(condition)) {
    limits.push_back(*limit);
    return nullptr;
  }
  auto both = condition.getDefiningOp<arith::AndIOp>();
  if (!both || depth == kMaxDepth)
    return condition;
  Value first = withoutLimits(emit, both.getLhs(), limits, depth + 1);
  return emit.both(first, withoutLimits(emit, both.getRhs(), limits, depth + 1));
}

scf::IfOp outermostBranch(func::FuncOp kernel) {
  auto acting = llvm::make_filter_range(kernel.front().without_terminator(), [](Operation &op) {
    return !isa<memref::AllocaOp>(op) &&
           (op.getNumRegions() != 0 ? !isMemoryEffectFree(&op) : !wouldOpBeTriviallyDead(&op));
  });
  auto branch = llvm::hasSingleElement(acting) ? dyn_cast<scf::IfOp>(*acting.begin()) : nullptr;
  return branch && !branch.elseBlock() ? branch : nullptr;
}

Value copyOf(Emitter &emit, Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return value;
  IRMapping operands;
  for (Value operand : op->getOperands())
    operands.map(operand, copyOf(emit, operand));
  return emit.clone(*op, operands)->getResult(cast<OpResult>(value).getResultNumber());
}

} // namespace

SmallVector<GridLimit> takeGridTests(func::FuncOp kernel) {
  SmallVector<GridLimit> limits;
  while (scf::IfOp branch = outermostBranch(kernel)) {
    Emitter emit(branch);
    if (Value rest = withoutLimits(emit, branch.getCondition(), limits)) {
      branch.getConditionMutable().assign(rest);
      break;
    }
    replaceOp(branch, spliceBefore(branch, *branch.thenBlock()));
  }
  return limits;
}

Value applyLimit(Emitter &emit, Value extent, const GridLimit &limit) {
  Value end = copyOf(emit, limit.end);
  return emit.minU(extent, limit.isSigned ? emit.maxS(end, emit.i32(0)) : end);
}

} // namespace texel
