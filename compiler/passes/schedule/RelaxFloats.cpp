// texel-relax: see Passes.td.
#include "compiler/passes/Passes.h"

namespace texel {

LogicalResult relaxFloats(func::FuncOp kernel, Lowering &lowering) {
  if (!lowering.choices.relaxed)
    return success();
  auto fast = arith::FastMathFlagsAttr::get(kernel.getContext(), arith::FastMathFlags::fast);
  kernel.walk([&](Operation *op) {
    // On a conversion the flags would let upstream's folders drop a rounding that the source asks for.
    if (op->getInherentAttr("fastmath") && !isa<arith::TruncFOp, arith::ExtFOp>(op))
      op->setAttr("fastmath", fast);
  });
  return success();
}

} // namespace texel
