#include "compiler/passes/vectors/Matrices.h"

#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Vectors.h"
#include "compiler/passes/types/Formula.h"

#include <bit>

namespace texel {
namespace {

Term partOf(Term whole, int64_t index) {
  return whole.formula()(vector::ExtractOp::create(whole.formula(), whole, index));
}

/// A vector whose first dimension runs through what `part` gives.
Term stack(Formula &emit, Type type, function_ref<Term(int64_t)> part) {
  Value whole = ub::PoisonOp::create(emit, type);
  SmallVector<Value> parts;
  for (int64_t index = 0; index < vectorShapeOf(type)[0]; ++index)
    parts.push_back(part(index));
  if (!isa<VectorType>(parts[0].getType())) {
    whole.getDefiningOp()->erase();
    return emit(vector::FromElementsOp::create(emit, type, parts));
  }
  for (auto [index, row] : llvm::enumerate(parts))
    whole = vector::InsertOp::create(emit, row, whole, index);
  return emit(whole);
}

Term spread(Term scalar, Type type) {
  return scalar.formula()(vector::BroadcastOp::create(scalar.formula(), type, scalar));
}

Term rowTimes(Term row, Term y) {
  Formula &emit = row.formula();
  bool isVector = vectorShapeOf(y.type()).size() == 1;
  if (isVector && !isWide(y.type()))
    return emit(DotOp::create(emit, y.scalar(), row, y, emit.flags));
  Term sum;
  for (int64_t k = 0; k < row.lanes(); ++k) {
    Term factor = partOf(y, k);
    Term product =
        emit.make<arith::MulFOp>(isVector ? partOf(row, k) : spread(partOf(row, k), factor.type()), factor);
    sum = sum ? emit.make<arith::AddFOp>(sum, product) : product;
  }
  return sum;
}

/// Determinants of a matrix's parts, each expanded along its first row.
class Minors {
public:
  explicit Minors(Term matrix) : all_((1U << vectorShapeOf(matrix.type())[0]) - 1) {
    for (int64_t row = 0; row < std::popcount(all_); ++row)
      rows_.push_back(partOf(matrix, row));
  }

  Term determinant() { return of(all_, all_); }

  Term cofactor(int64_t row, int64_t column) {
    Term minor = of(all_ ^ (1U << row), all_ ^ (1U << column));
    return (row + column) % 2 == 0 ? minor : -minor;
  }

private:
  /// Each has a bit for each row or column that is kept.
  Term of(unsigned rows, unsigned columns) {
    Term &total = known_[{rows, columns}];
    if (total)
      return total;
    bool adds = true;
    for (unsigned left = columns; left != 0; left &= left - 1, adds = !adds) {
      int column = std::countr_zero(left);
      Term term = rows_[std::countr_zero(rows)][column];
      if (!std::has_single_bit(rows))
        term = term * of(rows & (rows - 1), columns ^ (1U << column));
      total = !total ? term : adds ? total + term : total - term;
    }
    if (std::popcount(rows) > 1 && rows != all_)
      nameValue(total, "minor");
    return total;
  }

  unsigned all_;
  Terms rows_;
  std::map<std::pair<unsigned, unsigned>, Term> known_;
};

Term inverse(Term matrix) {
  Minors minors(matrix);
  Term determinant = named(minors.determinant(), "determinant");
  int64_t size = vectorShapeOf(matrix.type())[0];
  return stack(matrix.formula(), matrix.type(), [&](int64_t row) {
    return eachLane(size, [&](int64_t column) { return minors.cofactor(column, row); }) / determinant;
  });
}

} // namespace

void expandMatrixOperation(Operation *op) {
  Formula emit(op);
  if (auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath"))
    emit.flags = flags.getValue();
  Terms in = emit.termsOf(op->getOperands());
  Term result;
  if (isa<DeterminantOp>(op))
    result = Minors(in[0]).determinant();
  else if (isa<InverseOp>(op))
    result = inverse(in[0]);
  else if (vectorShapeOf(in[0].type()).size() == 1)
    result = rowTimes(in[0], in[1]);
  else
    result = stack(emit, op->getResult(0).getType(),
                   [&](int64_t row) { return rowTimes(partOf(in[0], row), in[1]); });
  replaceOp(op, result.value());
}

} // namespace texel
