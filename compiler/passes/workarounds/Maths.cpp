// The instructions of GLSL that a driver gets wrong.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/types/Floats.h"
#include "compiler/passes/types/Functions.h"
#include "compiler/passes/types/Retyper.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

using Flags = arith::FastMathFlags;

bool isGlsl(Operation *op, GLSLstd450 number) {
  auto instruction = dyn_cast<InstructionOp>(op);
  return instruction && instruction.getGlsl() && instruction.getOpcode() == number;
}

bool hasFlag(Operation *op, Flags flag) {
  return bitEnumContainsAll(cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(), flag);
}

Term roundEvenByFloor(Term x) {
  Term whole = floor(abs(x));
  Term rest = abs(x) - whole;
  Term up = (rest > 0.5) | (equal(rest, 0.5) & unequal(floor(whole * 0.5) * 2, whole));
  return copySign(select(up, whole + 1, whole), x);
}

Term hyperbolicFormula(Operation *op, Term x) {
  return isa<math::CoshOp>(op)    ? functions::cosh(x)
         : isa<math::AsinhOp>(op) ? functions::asinh(x)
         : isa<math::AcoshOp>(op) ? functions::acosh(x)
                                  : functions::atanh(x);
}

/// Gives the operation's users `mend` of its result, from which it may be worked out.
void mendResult(Operation *op, function_ref<Term(Term x, Term result)> mend) {
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(op->getUses()));
  Formula emit(op);
  HelperScope scope(emit);
  emit.setInsertionPointAfter(op);
  Value mended = mend(emit(op->getOperand(0)), emit(op->getResult(0)));
  moveLabel(op->getResult(0), mended);
  HelperText text = helperFor(op, "with the special cases that some drivers get wrong");
  text.parameters = "value";
  scope.close(mended, text);
  for (OpOperand *use : uses)
    use->set(mended);
}

} // namespace

Terms workAroundMaths(Formula &emit, Operation *op, Lowering &lowering) {
  if (op->getNumOperands() == 0)
    return {};
  Term x = emit(op->getOperand(0));
  auto uses = [&](Workaround workaround) { return worksAround(lowering, workaround, op->getLoc()); };
  if (isa<math::AbsIOp>(op) && x.width() > 1 && isNative(x.scalar(), lowering.target) &&
      uses(Workaround::IntegerMagnitude))
    return {absByShifts(x)};
  if (isa<math::CoshOp, math::AsinhOp, math::AcoshOp, math::AtanhOp>(op) && x.scalar().isF32() &&
      (lowering.choices.relaxed || hasFlag(op, Flags::afn)) && uses(Workaround::FastHyperbolics))
    return {hyperbolicFormula(op, x)};
  if (!x.scalar().isF64())
    return {};
  if (bool greatest = isGlsl(op, GLSLstd450FMax);
      (greatest || isGlsl(op, GLSLstd450FMin)) && uses(Workaround::DoubleExtremum)) {
    Term y = emit(op->getOperand(1));
    return {greatest ? select(x < y, y, x) : select(x < y, x, y)};
  }
  if (isa<math::TruncOp, math::RoundEvenOp>(op) && uses(Workaround::DoubleRounding))
    return {isa<math::TruncOp>(op) ? copySign(floor(abs(x)), x) : roundEvenByFloor(x)};
  return {};
}

void mendFunctionEdges(func::FuncOp kernel, Lowering &lowering) {
  // From here on, tanh is 1 in f32.
  constexpr double kFlat = 10;
  for (Operation *op : collect<Operation *>(kernel)) {
    auto uses = [&](Workaround workaround) { return worksAround(lowering, workaround, op->getLoc()); };
    if (isa<math::TanhOp>(op) && uses(Workaround::FastHyperbolics))
      mendResult(op, [](Term x, Term tanh) { return select(x > kFlat, 1, select(x < -kFlat, -1, tanh)); });
    if (isa<math::ExpOp, math::Exp2Op>(op) && !hasFlag(op, Flags::nnan) && uses(Workaround::ExpLogEdges))
      mendResult(op, [](Term x, Term power) { return select(isNan(x), x, power); });
    if (!isa<math::LogOp, math::Log2Op>(op) || hasFlag(op, Flags::nnan | Flags::ninf) ||
        !uses(Workaround::ExpLogEdges))
      continue;
    mendResult(op, [&](Term x, Term log) {
      return select(x > 0, log,
                    hasFlag(op, Flags::nnan) ? x.like(-kInfinity)
                                             : select(equal(x, 0), x.like(-kInfinity), kNan));
    });
  }
}

} // namespace texel
