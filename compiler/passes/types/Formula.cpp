#include "compiler/passes/types/Formula.h"

#include "compiler/frontend/Labels.h"
#include "compiler/passes/Lowering.h"

namespace texel {
namespace {

void unify(Term &a, Term &b) {
  if (!a || (b && b.lanes() > a.lanes()))
    a = b.like(a);
  else
    b = a.like(b);
}

template <class IntegerOp, class FloatOp = IntegerOp> Term binary(Term a, Term b) {
  unify(a, b);
  return a.isFloat() ? a.formula().make<FloatOp>(a, b) : a.formula().make<IntegerOp>(a, b);
}

Term compare(arith::CmpIPredicate integers, arith::CmpFPredicate floats, Term a, Term b) {
  unify(a, b);
  Formula &emit = a.formula();
  return emit(a.isFloat() ? arith::CmpFOp::create(emit, floats, a, b).getResult()
                          : emit.compare(integers, a, b));
}

template <class Op> Term castTo(Term x, Type scalar) {
  Formula &emit = x.formula();
  return emit(Op::create(emit, TypeRange(withLanes(scalar, x.lanes())), ValueRange(x.value())));
}

struct Recorder final : OpBuilder::Listener {
  SmallVector<Operation *> made;
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint /*previous*/) override {
    made.push_back(op);
  }
};

void expandOne(Operation *op, function_ref<Terms(Formula &, Operation *)> expand) {
  Recorder recorder;
  Formula emit(op);
  emit.setListener(&recorder);
  Terms results = expand(emit, op);
  if (results.empty())
    return;
  replaceOp(op, valuesOf(results));
  for (Operation *made : recorder.made)
    expandOne(made, expand);
}

} // namespace

Term Term::operator[](int64_t lane) const { return {*formula_, formula_->lane(value_, lane)}; }

Term Term::like(const Term &other) const {
  if (other)
    return {*formula_, formula_->splat(other, withLanes(other.scalar(), std::max(lanes(), other.lanes())))};
  return {*formula_,
          isFloat() ? formula_->real(type(), other.real_) : formula_->integer(type(), other.whole_)};
}

SmallVector<Value, 4> valuesOf(ArrayRef<Term> terms) { return {terms.begin(), terms.end()}; }

Terms Formula::termsOf(ValueRange values) {
  Terms terms;
  for (Value value : values)
    terms.emplace_back(*this, value);
  return terms;
}

Term Formula::instruction(spv::Op opcode, Type result, ArrayRef<Term> operands) {
  return {*this,
          InstructionOp::create(*this, result, static_cast<uint32_t>(opcode), false, valuesOf(operands))};
}

Term Formula::glsl(GLSLstd450 number, ArrayRef<Term> operands, Type result) {
  return {*this, InstructionOp::create(*this, result ? result : operands[0].type(),
                                       static_cast<uint32_t>(number), true, valuesOf(operands))};
}

Terms Formula::remake(Operation *op, ArrayRef<Term> operands, TypeRange results) {
  Operation *copy = op->cloneWithoutRegions();
  copy->setLoc(stepsOf(op->getLoc()));
  copy->setOperands(valuesOf(operands));
  for (auto [result, type] : llvm::zip(copy->getResults(), results))
    result.setType(type);
  return termsOf(insert(copy)->getResults());
}

Terms Formula::loop(ArrayRef<Term> state, function_ref<Term(ArrayRef<Term>)> condition,
                    function_ref<Terms(ArrayRef<Term>)> step) {
  SmallVector<Value, 4> initial = valuesOf(state);
  SmallVector<Type> types(ValueRange(initial).getTypes());
  SmallVector<Location> locations(types.size(), getLoc());
  auto op = scf::WhileOp::create(*this, TypeRange(types), ValueRange(initial));
  InsertionGuard restore(*this);
  Block *before = createBlock(&op.getBefore(), {}, types, locations);
  scf::ConditionOp::create(*this, condition(termsOf(before->getArguments())), before->getArguments());
  Block *after = createBlock(&op.getAfter(), {}, types, locations);
  scf::YieldOp::create(*this, valuesOf(step(termsOf(after->getArguments()))));
  return termsOf(op.getResults());
}

Terms Formula::when(Term condition, function_ref<Terms()> body, ArrayRef<Term> otherwise) {
  SmallVector<Value, 4> others = valuesOf(otherwise);
  auto op = scf::IfOp::create(*this, ValueRange(others).getTypes(), condition, true, !others.empty());
  InsertionGuard restore(*this);
  setInsertionPointToStart(op.thenBlock());
  scf::YieldOp::create(*this, valuesOf(body()));
  if (!others.empty()) {
    setInsertionPointToStart(op.elseBlock());
    scf::YieldOp::create(*this, others);
  }
  return termsOf(op.getResults());
}

Terms Formula::absorb(Block &block, ArrayRef<Term> arguments) {
  for (auto [argument, value] : llvm::zip(block.getArguments(), arguments))
    argument.replaceAllUsesWith(value);
  getInsertionBlock()->getOperations().splice(getInsertionPoint(), block.getOperations(), block.begin(),
                                              std::prev(block.end()));
  return termsOf(block.getTerminator()->getOperands());
}

Term Formula::pinned(Value index) {
  auto source = index.getDefiningOp<arith::IndexCastOp>();
  if (source && source.getIn().getType().isInteger(32))
    return {*this, source.getIn()};
  APInt constant;
  return matchPattern(index, m_ConstantInt(&constant)) ? word(constant.getSExtValue())
                                                       : Term(*this, cast(index, getI32Type()));
}

SmallVector<Value, 1> Formula::indices(Value memref, Term index) {
  if (llvm::cast<MemRefType>(memref.getType()).getRank() == 0)
    return {};
  return {cast(index, getIndexType())};
}

Term Formula::load(Value memref, Term index) {
  return {*this, memref::LoadOp::create(*this, memref, indices(memref, index))};
}

memref::StoreOp Formula::store(Term value, Value memref, Term index) {
  return memref::StoreOp::create(*this, value, memref, indices(memref, index));
}

Term operator+(Term a, Term b) { return binary<arith::AddIOp, arith::AddFOp>(a, b); }
Term operator-(Term a, Term b) { return binary<arith::SubIOp, arith::SubFOp>(a, b); }
Term operator*(Term a, Term b) { return binary<arith::MulIOp, arith::MulFOp>(a, b); }
Term operator/(Term a, Term b) { return binary<arith::DivUIOp, arith::DivFOp>(a, b); }
Term operator%(Term a, Term b) { return binary<arith::RemUIOp>(a, b); }
Term operator&(Term a, Term b) { return binary<arith::AndIOp>(a, b); }
Term operator|(Term a, Term b) { return binary<arith::OrIOp>(a, b); }
Term operator^(Term a, Term b) { return binary<arith::XOrIOp>(a, b); }
Term operator<<(Term a, Term b) { return binary<arith::ShLIOp>(a, b); }
Term operator>>(Term a, Term b) { return binary<arith::ShRUIOp>(a, b); }
Term shiftSigned(Term a, Term b) { return binary<arith::ShRSIOp>(a, b); }
Term operator-(Term a) { return a.isFloat() ? a.formula().make<arith::NegFOp>(a) : 0 - a; }
Term operator~(Term a) { return a ^ -1; }

Term operator<(Term a, Term b) { return compare(arith::CmpIPredicate::slt, arith::CmpFPredicate::OLT, a, b); }
Term operator<=(Term a, Term b) {
  return compare(arith::CmpIPredicate::sle, arith::CmpFPredicate::OLE, a, b);
}
Term operator>(Term a, Term b) { return compare(arith::CmpIPredicate::sgt, arith::CmpFPredicate::OGT, a, b); }
Term operator>=(Term a, Term b) {
  return compare(arith::CmpIPredicate::sge, arith::CmpFPredicate::OGE, a, b);
}
Term equal(Term a, Term b) { return compare(arith::CmpIPredicate::eq, arith::CmpFPredicate::OEQ, a, b); }
Term unequal(Term a, Term b) { return compare(arith::CmpIPredicate::ne, arith::CmpFPredicate::UNE, a, b); }
Term below(Term a, Term b) { return compare(arith::CmpIPredicate::ult, arith::CmpFPredicate::OLT, a, b); }

Term signExtend(Term a, unsigned width) {
  unsigned spare = a.width() - width;
  return spare == 0 ? a : shiftSigned(a << spare, spare);
}

Term signExtendByMasks(Term a, unsigned width) {
  if (width > 32)
    return lowBits(a, 32) |
           (convert(signExtend(toWord(a >> 32), width - 32), a.scalar(), Sign::Unsigned) << 32);
  uint64_t sign = uint64_t{1} << (width - 1);
  return (lowBits(a, width) ^ sign) - sign;
}

Term lowBits(Term a, unsigned width) {
  return width >= a.width() ? a : a & llvm::maskTrailingOnes<uint64_t>(width);
}

Term select(Term condition, Term a, Term b) {
  unify(a, b);
  a = condition.like(a);
  b = condition.like(b);
  return a.formula()(a.formula().select(a.like(condition), a, b));
}

Term min(Term a, Term b) { return binary<arith::MinSIOp, arith::MinNumFOp>(a, b); }
Term max(Term a, Term b) { return binary<arith::MaxSIOp, arith::MaxNumFOp>(a, b); }
Term clamp(Term x, Term low, Term high) { return min(max(x, low), high); }
Term abs(Term x) {
  if (x.isFloat())
    return x.formula().make<math::AbsFOp>(x);
  return x.width() == 1 ? x : x.formula().make<math::AbsIOp>(x);
}
Term absByShifts(Term x) { return (x ^ shiftSigned(x, x.width() - 1)) + (x >> (x.width() - 1)); }
Term floor(Term x) { return x.formula().make<math::FloorOp>(x); }
Term roundEven(Term x) { return x.formula().make<math::RoundEvenOp>(x); }
Term sqrt(Term x) { return x.formula().make<math::SqrtOp>(x); }
Term exp2(Term x, arith::FastMathFlags promises) {
  return x.formula()(math::Exp2Op::create(x.formula(), x.value(), x.formula().flags | promises));
}
Term log2(Term x, arith::FastMathFlags promises) {
  return x.formula()(math::Log2Op::create(x.formula(), x.value(), x.formula().flags | promises));
}
Term isNan(Term x) { return x.formula().make<math::IsNaNOp>(x); }

Term convert(Term x, Type scalar, Sign sign) {
  if (x.scalar() == scalar)
    return x;
  bool isSigned = sign == Sign::Signed;
  bool narrows = scalar.getIntOrFloatBitWidth() < x.width();
  if (x.isFloat() && isa<FloatType>(scalar))
    return narrows ? castTo<arith::TruncFOp>(x, scalar) : castTo<arith::ExtFOp>(x, scalar);
  if (x.isFloat())
    return isSigned ? castTo<arith::FPToSIOp>(x, scalar) : castTo<arith::FPToUIOp>(x, scalar);
  if (isa<FloatType>(scalar))
    return isSigned ? castTo<arith::SIToFPOp>(x, scalar) : castTo<arith::UIToFPOp>(x, scalar);
  if (narrows)
    return castTo<arith::TruncIOp>(x, scalar);
  return isSigned ? castTo<arith::ExtSIOp>(x, scalar) : castTo<arith::ExtUIOp>(x, scalar);
}

Term toWord(Term x, Sign sign) { return convert(x, x.formula().getI32Type(), sign); }
Term toF32(Term x, Sign sign) { return convert(x, x.formula().getF32Type(), sign); }
Term bitsOf(Term x) { return fromBits(x, x.formula().getIntegerType(x.width())); }

Term fromBits(Term bits, Type scalar) {
  return bits.scalar() == scalar ? bits : castTo<arith::BitcastOp>(bits, scalar);
}

Term pack(ArrayRef<Term> lanes) { return lanes[0].formula()(lanes[0].formula().pack(valuesOf(lanes))); }

Terms unpack(Term x) {
  Terms lanes;
  for (int64_t lane = 0; lane < x.lanes(); ++lane)
    lanes.push_back(x[lane]);
  return lanes;
}

Term eachLane(int64_t lanes, function_ref<Term(int64_t)> function) {
  Terms results;
  for (int64_t lane = 0; lane < lanes; ++lane)
    results.push_back(function(lane));
  return pack(results);
}

Term laneAt(Term x, Term position) {
  Term found = x[0];
  for (int64_t lane = 1; lane < x.lanes(); ++lane)
    found = select(equal(position, lane), x[lane], found);
  return found;
}

Term combine(arith::AtomicRMWKind kind, Term a, Term b) {
  using enum arith::AtomicRMWKind;
  switch (kind) {
  case addf:
  case addi:
    return a + b;
  case mulf:
  case muli:
    return a * b;
  case andi:
    return a & b;
  case ori:
    return a | b;
  case xori:
    return a ^ b;
  case maxs:
  case maxnumf:
    return max(a, b);
  case mins:
  case minnumf:
    return min(a, b);
  case maxu:
  case maximumf:
    return binary<arith::MaxUIOp, arith::MaximumFOp>(a, b);
  case minu:
  case minimumf:
    return binary<arith::MinUIOp, arith::MinimumFOp>(a, b);
  case assign:
    break;
  }
  return b;
}

Term combine(vector::CombiningKind kind, Term a, Term b) {
  using enum arith::AtomicRMWKind;
  // In CombiningKind's order.
  constexpr arith::AtomicRMWKind kKinds[] = {addi,    muli, minu, mins, minnumf,  maxu,    maxs,
                                             maxnumf, andi, ori,  xori, minimumf, maximumf};
  return combine(kKinds[static_cast<size_t>(kind)], a, b);
}

void expandAll(Operation *root, function_ref<Terms(Formula &, Operation *)> expand) {
  for (Operation *op : collect<Operation *>(root))
    if (op->getNumResults() != 0 && op->getNumRegions() == 0)
      expandOne(op, expand);
}

std::string spelling(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

} // namespace texel
