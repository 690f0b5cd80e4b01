// texel-relax: see Passes.td.
#include "compiler/passes/Passes.h"

namespace texel {

LogicalResult relaxFloats(func::FuncOp kernel, Lowering &lowering) {
  using enum arith::FastMathFlags;
  bool isShader = lowering.kernel.signature.localSize && lowering.target.processor == Processor::Gpu &&
                  lowering.choices.opt == OptLevel::Speed;
  if (!lowering.choices.relaxed && !isShader)
    return success();
  kernel.walk([&](Operation *op) {
    // On a conversion the flags would let upstream's folders drop a rounding that the source asks for.
    auto flags =
        dyn_cast_if_present<arith::FastMathFlagsAttr>(op->getInherentAttr("fastmath").value_or(nullptr));
    if (!op->getInherentAttr("fastmath") || isa<arith::TruncFOp, arith::ExtFOp>(op))
      return;
    if (lowering.choices.relaxed)
      op->setAttr("fastmath", arith::FastMathFlagsAttr::get(op->getContext(), fast));
    else if (flags && bitEnumContainsAll(flags.getValue(), contract) &&
             getElementTypeOrSelf(op->getResult(0)).isF32())
      op->setAttr("fastmath", arith::FastMathFlagsAttr::get(op->getContext(), flags.getValue() | reassoc));
  });
  return success();
}

} // namespace texel
