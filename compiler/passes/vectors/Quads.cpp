#include "compiler/passes/vectors/Quads.h"

namespace texel {
namespace {

constexpr unsigned kMaxDepth = 8;

bool isTested(FieldOp extent, Operation *user) {
  for (Region *region = user->getParentRegion(); region; region = region->getParentRegion())
    if (auto buffers = region->getParentOp()->getAttrOfType<DenseI32ArrayAttr>(attr::kAlignedRows);
        buffers && region->getRegionNumber() == 0)
      for (ArrayRef<int32_t> pairs = buffers; !pairs.empty(); pairs = pairs.drop_front(2))
        if (std::cmp_equal(extent.getArgument(), pairs[0]) && std::cmp_equal(extent.getIndex(), pairs[1]))
          return true;
  return false;
}

/// How many of the two lowest bits are certain to be zero.
int64_t lowZeros(Value value, Operation *user, unsigned depth) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return llvm::countr_zero(static_cast<uint64_t>(*constant | kQuad));
  if (auto field = value.getDefiningOp<FieldOp>())
    return field.getSource() == FieldSource::Extent && isTested(field, user) ? 2 : 0;
  if (depth == kMaxDepth)
    return 0;
  auto of = [&](Value operand) { return lowZeros(operand, user, depth + 1); };
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return std::min(of(loop.getLowerBound()), of(loop.getStep()));
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumOperands() < 2)
    return 0;
  Value a = op->getOperand(op->getNumOperands() - 2);
  Value b = op->getOperands().back();
  if (isa<arith::MulIOp, arith::ShLIOp>(op))
    return std::clamp<int64_t>(of(a) + (isa<arith::MulIOp>(op) ? of(b) : getConstantIntValue(b).value_or(0)),
                               0, 2);
  if (isa<arith::AndIOp>(op))
    return std::max(of(a), of(b));
  bool keeps =
      isa<arith::AddIOp, arith::SubIOp, arith::SelectOp, arith::MinSIOp, arith::MaxSIOp, arith::RemUIOp>(op);
  return keeps ? std::min(of(a), of(b)) : 0;
}

} // namespace

bool isMultipleOfFour(Value value, Operation *user) { return lowZeros(value, user, 0) == 2; }

std::optional<int32_t> laneInQuad(const Linear &index, Operation *user) {
  auto isAligned = [&](const Linear::Term &term) {
    return term.factor % kQuad == 0 || lowZeros(term.value, user, 0) + (term.factor % 2 == 0 ? 1 : 0) >= 2;
  };
  return llvm::all_of(index.terms, isAligned) ? std::optional<int32_t>(index.constant & (kQuad - 1))
                                              : std::nullopt;
}

} // namespace texel
