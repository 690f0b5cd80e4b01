// texel-emulate-floats: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/types/Floats.h"
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/Retyper.h"

namespace texel {
namespace {

/// Whether the result is always a value of the operands' type.
bool isExact(Operation *op) {
  return isa<arith::NegFOp, arith::RemFOp, arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
             arith::MinNumFOp, math::AbsFOp, math::CopySignOp, math::ClampFOp, math::FloorOp, math::CeilOp,
             math::TruncOp, math::RoundOp, math::RoundEvenOp>(op);
}

/// Whether it only carries a value between memory and a wider type, which needs no narrow arithmetic.
bool isTransport(Operation *op) {
  if (isa<arith::ExtFOp>(op))
    return op->getOperand(0).getDefiningOp<arith::BitcastOp>();
  if (isa<arith::TruncFOp>(op))
    return llvm::all_of(op->getUsers(), llvm::IsaPred<arith::BitcastOp>);
  return isa<arith::BitcastOp>(op);
}

class FloatRetyper final : public Retyper {
public:
  using Retyper::Retyper;

private:
  bool relaxed() const { return lowering().choices.relaxed; }

  SmallVector<Type, 2> partsOf(Type scalar) const override {
    if (!isa<FloatType>(scalar) || isNative(scalar, lowering().target))
      return {};
    return {Float32Type::get(scalar.getContext())};
  }

  LogicalResult announce(Operation *op, Type scalar) override {
    auto isDouble = [&](Type type) { return getElementTypeOrSelf(type).isF64() && changes(type); };
    if (llvm::any_of(op->getOperandTypes(), isDouble))
      scalar = Float64Type::get(op->getContext());
    if (scalar.isF64() && !relaxed())
      return emitError(op->getLoc())
             << "f64 needs Float64, which the target '" << lowering().target.name
             << "' lacks; choose a target that has it, or --relaxed to compute in f32";
    if (scalar.isF16() && isTransport(op))
      return success();
    std::string missing = scalar.isF64() ? "Float64" : scalar.isF16() ? "Float16" : "native bfloat16";
    return lowering().emulate(op->getLoc(), spelling(scalar) + " arithmetic", missing,
                              relaxed() ? "computed in f32, as --relaxed allows"
                                        : "computed in f32 and rounded after each operation");
  }

  /// An f32 or an f64 as the value that stands for `scalar`.
  Term narrow(Term x, Type scalar) const {
    if (!changes(scalar))
      return convert(x, scalar);
    return relaxed() ? toF32(x) : roundTo(x, scalar);
  }

  Term bitcast(arith::BitcastOp op, Term in) const {
    Type from = getElementTypeOrSelf(op.getIn());
    Type to = getElementTypeOrSelf(op.getType());
    if (from == to)
      return in;
    if (from.isF64() || to.isF64())
      return from.isF64() ? doubleBits(in) : doubleValue(in);
    // The bits go straight to and from words where they can, which spares a note about i16.
    Term bits;
    auto cut = op.getIn().getDefiningOp<arith::TruncIOp>();
    if (changes(from))
      bits = narrowBits(relaxed() ? roundTo(in, from) : in, from);
    else
      bits = toWord(cut ? in.formula()(cut.getIn()) : bitsOf(in), Sign::Unsigned);
    if (changes(to))
      return narrowValue(bits, to);
    for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
      if (isa<arith::ExtUIOp>(user) && user->getResult(0).getType() == bits.type())
        replaceOp(user, bits.value());
    return fromBits(convert(bits, in.formula().getI16Type()), to);
  }

  std::optional<Terms> rewrite(Formula &emit, Operation *op, ArrayRef<Term> in) override {
    if (!isa<arith::ArithDialect, math::MathDialect>(op->getDialect()))
      return std::nullopt;
    Type result = getElementTypeOrSelf(op->getResult(0));
    Type converted = convertTypes(op->getResultTypes())[0];
    if (auto constant = dyn_cast<arith::ConstantOp>(op))
      return Terms{mapConstant(emit, constant, converted, [&](Attribute lane) {
        return emit.getFloatAttr(emit.getF32Type(), cast<FloatAttr>(lane).getValueAsDouble());
      })};
    if (auto cast = dyn_cast<arith::BitcastOp>(op))
      return Terms{bitcast(cast, in[0])};
    if (isa<arith::ExtFOp>(op))
      return Terms{convert(in[0], getElementTypeOrSelf(converted))};
    if (isa<arith::TruncFOp>(op))
      return Terms{narrow(in[0], result)};
    if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) && result.isBF16())
      return Terms{
          narrow(integerToF32Odd(in[0], isa<arith::SIToFPOp>(op) ? Sign::Signed : Sign::Unsigned), result)};
    HelperScope scope(emit);
    Term value = emit.remake(op, in, converted)[0];
    if (!changes(result) || isExact(op))
      return Terms{value};
    HelperText text = helperFor(op, "which the target lacks: computed in f32, and rounded");
    text.parameters = StringRef("a b c").take_front((2 * in.size()) - 1);
    return Terms{scope.returning(narrow(value, result), text)};
  }
};

} // namespace

LogicalResult emulateFloats(func::FuncOp kernel, Lowering &lowering) {
  return FloatRetyper(lowering).run(kernel);
}

} // namespace texel
