// texel-contract: see Passes.td.
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Passes.h"

namespace texel {
namespace {

bool mayContract(Operation *op) {
  return bitEnumContainsAny(cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
                            arith::FastMathFlags::contract);
}

arith::MulFOp productIn(Value value) {
  auto product = value.getDefiningOp<arith::MulFOp>();
  return product && mayContract(product) ? product : nullptr;
}

} // namespace

LogicalResult contractFloats(func::FuncOp kernel, Lowering &) {
  kernel.walk([](Operation *sum) {
    // Fusing would skip a narrow float's rounding on some targets and not on others.
    if (!isa<arith::AddFOp, arith::SubFOp>(sum) || !mayContract(sum) ||
        getElementTypeOrSelf(sum->getResult(0)).getIntOrFloatBitWidth() < 32)
      return;
    unsigned side = productIn(sum->getOperand(1)) ? 1 : 0;
    arith::MulFOp product = productIn(sum->getOperand(side));
    if (!product)
      return;
    Emitter emit(sum);
    arith::FastMathFlags flags =
        product.getFastmath() & cast<arith::ArithFastMathInterface>(sum).getFastMathFlagsAttr().getValue();
    Value factor = product.getRhs();
    Value addend = sum->getOperand(1 - side);
    if (isa<arith::SubFOp>(sum)) {
      Value &negated = side == 1 ? factor : addend;
      negated = arith::NegFOp::create(emit, negated, flags);
    }
    replaceOp(sum, math::FmaOp::create(emit, product.getLhs(), factor, addend, flags).getResult());
  });
  return success();
}

} // namespace texel
