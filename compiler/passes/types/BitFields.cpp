#include "compiler/passes/types/BitFields.h"

namespace texel {
namespace {

using spv::Op;

/// An offset and a count that stay inside the integer.
struct BitField {
  BitField(Term x, Term wantedOffset, Term wantedCount) {
    Formula &emit = x.formula();
    offset = emit(emit.minU(wantedOffset, emit.word(x.width())));
    count = emit(emit.minU(wantedCount, x.width() - offset));
  }

  /// A shift of a wide integer; an empty field may start at its end.
  static Term asShift(Term amount, Term x) { return convert(min(amount, x.width() - 1), x.scalar()); }
  Term mask(Term x) const {
    Term spare = asShift(x.width() - count, x);
    return select(equal(count, 0), spare.like(0), spare.like(-1) >> spare);
  }

  Term offset;
  Term count;
};

Term onWords(Op opcode, Term x, Terms others) {
  Term words = toWord(x, Sign::Unsigned);
  others.insert(others.begin(), words);
  return convert(x.formula().instruction(opcode, words.type(), others), x.scalar());
}

Term extract(Term x, const BitField &field, bool isSigned) {
  if (x.width() <= 32)
    return onWords(isSigned ? Op::OpBitFieldSExtract : Op::OpBitFieldUExtract, x,
                   {field.offset, field.count});
  Term mask = field.mask(x);
  Term bits = (x >> BitField::asShift(field.offset, x)) & mask;
  Term sign = mask ^ (mask >> 1);
  return isSigned ? (bits ^ sign) - sign : bits;
}

Term insert(Term x, Term bits, const BitField &field) {
  if (x.width() <= 32)
    return onWords(Op::OpBitFieldInsert, x, {toWord(bits, Sign::Unsigned), field.offset, field.count});
  Term shift = BitField::asShift(field.offset, x);
  return x ^ ((x ^ (bits << shift)) & (field.mask(x) << shift));
}

Term reverse(Term x) {
  Formula &emit = x.formula();
  auto reversed = [&](Term part) {
    Term word = toWord(part, Sign::Unsigned);
    return emit.instruction(Op::OpBitReverse, word.type(), word);
  };
  if (x.width() == 32)
    return reversed(x);
  if (x.width() < 32)
    return convert(reversed(x) >> (32 - x.width()), x.scalar());
  auto widened = [&](Term part) { return convert(reversed(part), emit.getI64Type(), Sign::Unsigned); };
  return convert(((widened(x) << 32) | widened(x >> 32)) >> (64 - x.width()), x.scalar());
}

} // namespace

Term expandBitField(Operation *op, Terms in) {
  if (auto field = dyn_cast<ExtractBitsOp>(op))
    return extract(in[0], {in[0], in[1], in[2]}, field.getIsSigned());
  if (isa<InsertBitsOp>(op))
    return insert(in[0], in[1], {in[0], in[2], in[3]});
  return isa<ReverseBitsOp>(op) ? reverse(in[0]) : Term();
}

} // namespace texel
