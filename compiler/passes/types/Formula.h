// Arithmetic written as C++ expressions, for the passes that emit long formulas.
#pragma once

#include "compiler/passes/Emitter.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp11>

namespace texel {

class Formula;

/// A value, or a literal that takes the type of the value that it meets. A scalar that meets a vector is
/// broadcast.
class Term {
public:
  Term() = default;
  Term(Formula &formula, Value value) : formula_(&formula), value_(value) {}
  template <std::integral N> Term(N literal) : real_(static_cast<double>(literal)), whole_(literal) {}
  Term(double literal) : real_(literal) {}

  operator Value() const { return value_; }
  explicit operator bool() const { return static_cast<bool>(value_); }
  Value value() const { return value_; }
  Formula &formula() const { return *formula_; }

  Type type() const { return value_.getType(); }
  Type scalar() const { return getElementTypeOrSelf(type()); }
  int64_t lanes() const { return lanesOf(type()); }
  unsigned width() const { return scalar().getIntOrFloatBitWidth(); }
  bool isFloat() const { return isa<FloatType>(scalar()); }

  Term operator[](int64_t lane) const;
  /// `other` as a value with this one's lanes; a literal also takes its scalar type.
  Term like(const Term &other) const;

private:
  Formula *formula_ = nullptr;
  Value value_;
  double real_ = 0;
  int64_t whole_ = 0;
};

using Terms = SmallVector<Term, 4>;

/// An emitter of terms.
class Formula : public Emitter {
public:
  using Emitter::Emitter;

  /// The flags of the float operations that it makes.
  arith::FastMathFlags flags = arith::FastMathFlags::none;

  Term operator()(Value value) { return {*this, value}; }
  Term word(int64_t value) { return {*this, i32(value)}; }

  template <class Op, class... Operands> Term make(Operands... operands) {
    auto op = Op::create(*this, operands.value()...);
    if constexpr (requires { op.setFastmath(flags); })
      op.setFastmath(flags);
    return {*this, op.getResult()};
  }

  Term instruction(spv::Op opcode, Type result, ArrayRef<Term> operands);
  /// An instruction of GLSL.std.450, whose result has the first operand's type unless one is given.
  Term glsl(GLSLstd450 number, ArrayRef<Term> operands, Type result = {});
  /// A copy of an operation without regions, with other operands and result types.
  Terms remake(Operation *op, ArrayRef<Term> operands, TypeRange results);

  /// `while (condition(state)) state = step(state)`
  Terms loop(ArrayRef<Term> state, function_ref<Term(ArrayRef<Term>)> condition,
             function_ref<Terms(ArrayRef<Term>)> step);
  /// The results of `body` where `condition` holds, else `otherwise`.
  Terms when(Term condition, function_ref<Terms()> body, ArrayRef<Term> otherwise = {});

  /// Moves a block's operations to the insertion point, and gives what its terminator yields.
  Terms absorb(Block &block, ArrayRef<Term> arguments);

  Terms termsOf(ValueRange values);
  /// An `index` that was cast from an i32, as that i32.
  Term pinned(Value index);
  Term load(Value memref, Term index);
  memref::StoreOp store(Term value, Value memref, Term index);
  /// No index for rank 0.
  SmallVector<Value, 1> indices(Value memref, Term index);
};

SmallVector<Value, 4> valuesOf(ArrayRef<Term> terms);

// Integer division and `>>` are unsigned; integer comparisons are signed, and float ones ordered.
Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator/(Term a, Term b);
Term operator%(Term a, Term b);
Term operator&(Term a, Term b);
Term operator|(Term a, Term b);
Term operator^(Term a, Term b);
Term operator<<(Term a, Term b);
Term operator>>(Term a, Term b);
Term operator<(Term a, Term b);
Term operator<=(Term a, Term b);
Term operator>(Term a, Term b);
Term operator>=(Term a, Term b);
Term operator-(Term a);
Term operator~(Term a);
Term equal(Term a, Term b);
/// True for NaN.
Term unequal(Term a, Term b);
/// Unsigned `<`.
Term below(Term a, Term b);
Term shiftSigned(Term a, Term b);
/// The low `width` bits of each lane, extended by their sign.
Term signExtend(Term a, unsigned width);
/// The same for an i64, with no bit shifted from one word to the other.
Term signExtendByMasks(Term a, unsigned width);
Term lowBits(Term a, unsigned width);

Term select(Term condition, Term a, Term b);
/// Signed; of floats, the one that is not NaN.
Term min(Term a, Term b);
Term max(Term a, Term b);
Term clamp(Term x, Term low, Term high);
/// The least integer is its own magnitude.
Term abs(Term x);
Term absByShifts(Term x);
Term floor(Term x);
Term roundEven(Term x);
Term sqrt(Term x);
/// `promises` are fastmath flags that hold of the operand and the result.
Term exp2(Term x, arith::FastMathFlags promises = {});
Term log2(Term x, arith::FastMathFlags promises = {});
Term isNan(Term x);

enum class Sign : uint8_t { Signed, Unsigned };
/// The same number in another scalar type, lane by lane.
Term convert(Term x, Type scalar, Sign sign = Sign::Signed);
Term toWord(Term x, Sign sign = Sign::Signed);
Term toF32(Term x, Sign sign = Sign::Signed);
/// The same bits as integers.
Term bitsOf(Term x);
Term fromBits(Term bits, Type scalar);

/// A vector, or the only term.
Term pack(ArrayRef<Term> lanes);
Terms unpack(Term x);
/// `function` of each lane's number.
Term eachLane(int64_t lanes, function_ref<Term(int64_t)> function);
/// The lane at an i32 position.
Term laneAt(Term x, Term position);

/// Two terms, joined as an atomic or a reduction of this kind would.
Term combine(arith::AtomicRMWKind kind, Term a, Term b);
Term combine(vector::CombiningKind kind, Term a, Term b);

/// Replaces each operation for which `expand` gives results, and then those that it made.
void expandAll(Operation *root, function_ref<Terms(Formula &, Operation *)> expand);

/// As MLIR spells it.
std::string spelling(Type type);

} // namespace texel
