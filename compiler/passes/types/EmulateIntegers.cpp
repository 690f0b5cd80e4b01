// texel-emulate-integers: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/Retyper.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

/// Whether it only carries a value between memory or a float and a wider type.
bool isTransport(Operation *op) {
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op))
    return isa_and_present<memref::LoadOp, arith::BitcastOp>(op->getOperand(0).getDefiningOp());
  if (isa<arith::TruncIOp>(op))
    return llvm::all_of(op->getUsers(), llvm::IsaPred<memref::StoreOp, arith::BitcastOp>);
  return isa<memref::LoadOp, memref::StoreOp, arith::BitcastOp>(op);
}

unsigned widthOf(Value value) { return getElementTypeOrSelf(value).getIntOrFloatBitWidth(); }

class IntegerRetyper final : public Retyper {
public:
  using Retyper::Retyper;

private:
  SmallVector<Type, 2> partsOf(Type scalar) const override {
    if (!isa<IntegerType>(scalar) || scalar.isInteger(64) || isNative(scalar, lowering().target))
      return {};
    for (unsigned width : {8, 16, 32}) {
      auto wider = IntegerType::get(scalar.getContext(), width);
      if (width > scalar.getIntOrFloatBitWidth() && isNative(wider, lowering().target))
        return {wider};
    }
    return {IntegerType::get(scalar.getContext(), 64)};
  }

  LogicalResult announce(Operation *op, Type scalar) override {
    unsigned width = scalar.getIntOrFloatBitWidth();
    bool standard = width == 8 || width == 16;
    if (standard && isTransport(op))
      return success();
    return lowering().emulate(
        op->getLoc(), spelling(scalar) + " arithmetic",
        standard ? cat("Int", width) : cat("native ", width, "-bit integers"),
        cat("computed in ", spelling(partsOf(scalar)[0]), " and wrapped to ", width, " bits"));
  }

  Term extend(Term raw, unsigned width) {
    // Masks are also the cheaper where i64 is a pair of words.
    bool masks =
        raw.width() == 64 && (!lowering().target.has(Capability::Int64) ||
                              worksAround(lowering(), Workaround::WideShift, raw.formula().getLoc()));
    HelperScope scope(raw.formula());
    Term extended = scope.returning(
        masks ? signExtendByMasks(raw, width) : signExtend(raw, width),
        {cat("wrap_to_i", width), cat("The low ", width, " bits, extended by their sign."), "value"});
    raw_[extended] = raw;
    return extended;
  }

  /// The value before its extension, for the uses that ignore the upper bits.
  Term raw(Term x) const {
    Value found = raw_.lookup(x);
    return found ? x.formula()(inPlaceOf(x, found)) : x;
  }

  /// The only float of a width that is emulated here is a native f16.
  Term bitcast(Formula &emit, Term in, Type to) {
    Type pair = withLanes(emit.getF16Type(), 2);
    if (in.isFloat())
      return extend(eachLane(in.lanes(),
                             [&](int64_t lane) {
                               return emit.instruction(spv::Op::OpBitcast, emit.getI32Type(),
                                                       emit(emit.splat(in[lane], pair)));
                             }),
                    16);
    if (!isa<FloatType>(to))
      return in;
    return eachLane(in.lanes(), [&](int64_t lane) {
      return emit.instruction(spv::Op::OpBitcast, pair, raw(in)[lane])[0];
    });
  }

  Term conversion(Operation *op, Term in, Type converted) {
    Type to = getElementTypeOrSelf(converted);
    unsigned width = widthOf(op->getResult(0));
    if (isa<arith::ExtUIOp, arith::UIToFPOp>(op))
      return convert(lowBits(raw(in), widthOf(op->getOperand(0))), to, Sign::Unsigned);
    if (isa<arith::TruncIOp>(op))
      return extend(convert(raw(in), to), width);
    if (isa<arith::FPToUIOp>(op))
      return extend(convert(in, to, Sign::Unsigned), width);
    // The result may be the operand itself, whose raw form has too few right bits for the wider type.
    raw_.erase(in);
    return convert(in, to);
  }

  std::optional<Terms> rewrite(Formula &emit, Operation *op, ArrayRef<Term> in) override {
    if (auto store = dyn_cast<memref::StoreOp>(op)) {
      Terms operands(in);
      operands[0] = emit.instruction(spv::Op::OpSConvert, store.getValueToStore().getType(), raw(in[0]));
      return emit.remake(op, operands, {});
    }
    if (!isa<arith::ArithDialect>(op->getDialect()) && !isa<memref::LoadOp>(op))
      return std::nullopt;
    Type converted = convertTypes(op->getResultTypes())[0];
    Type scalar = getElementTypeOrSelf(converted);
    if (isa<memref::LoadOp>(op))
      return Terms{
          emit.instruction(spv::Op::OpSConvert, converted, emit.remake(op, in, op->getResultTypes()))};
    if (auto constant = dyn_cast<arith::ConstantOp>(op))
      return Terms{mapConstant(emit, constant, converted, [&](Attribute lane) {
        return emit.getIntegerAttr(scalar, cast<IntegerAttr>(lane).getValue().getSExtValue());
      })};
    if (isa<arith::BitcastOp>(op))
      return Terms{bitcast(emit, in[0], scalar)};
    if (in.size() == 1)
      return Terms{conversion(op, in[0], converted)};

    unsigned width = widthOf(op->getOperand(0));
    // New operations are made, since the old ones' overflow flags do not hold for raw operands.
    if (isa<arith::AddIOp>(op))
      return Terms{extend(raw(in[0]) + raw(in[1]), width)};
    if (isa<arith::SubIOp>(op))
      return Terms{extend(raw(in[0]) - raw(in[1]), width)};
    if (isa<arith::MulIOp>(op))
      return Terms{extend(raw(in[0]) * raw(in[1]), width)};
    if (isa<arith::ShLIOp>(op))
      return Terms{extend(raw(in[0]) << in[1], width)};
    if (isa<arith::DivUIOp, arith::RemUIOp, arith::ShRUIOp>(op)) {
      Terms masked = {lowBits(raw(in[0]), width), lowBits(raw(in[1]), width)};
      return Terms{extend(emit.remake(op, masked, converted)[0], width)};
    }
    return emit.remake(op, in, converted);
  }

  DenseMap<Value, Value> raw_;
};

} // namespace

LogicalResult emulateIntegers(func::FuncOp kernel, Lowering &lowering) {
  return IntegerRetyper(lowering).run(kernel);
}

} // namespace texel
