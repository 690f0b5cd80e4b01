// Keeps NVIDIA's driver from rewrites that it gets wrong, by passing a word through a bit-field insert into
// itself.
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

/// The same word, but the driver knows nothing of where it came from.
Term opaque(Term word) {
  Formula &emit = word.formula();
  return emit.instruction(spv::Op::OpBitFieldInsert, word.type(), {word, word, emit.word(0), emit.word(16)});
}

/// A select between the two sides of a comparison counts too.
bool isUnsignedExtremum(Value value) {
  auto choice = value.getDefiningOp<arith::SelectOp>();
  Operation *order = choice ? choice.getCondition().getDefiningOp() : value.getDefiningOp();
  return orderOf(order) == Sign::Unsigned &&
         (!choice || (llvm::is_contained(order->getOperands(), choice.getTrueValue()) &&
                      llvm::is_contained(order->getOperands(), choice.getFalseValue())));
}

void separateOrders(Operation *op, Lowering &lowering) {
  Formula emit(op);
  for (OpOperand &operand : op->getOpOperands())
    if (getElementTypeOrSelf(operand.get()).isInteger(32) && isUnsignedExtremum(operand.get()) &&
        worksAround(lowering, Workaround::MixedClamp, op->getLoc()))
      operand.set(opaque(emit(operand.get())));
}

void separateIterations(scf::YieldOp next, Lowering &lowering) {
  Formula emit(next);
  for (OpOperand &operand : next->getOpOperands())
    if (getElementTypeOrSelf(operand.get()).isInteger(1) &&
        worksAround(lowering, Workaround::CarriedBoolean, next->getParentOp()->getLoc()))
      operand.set(unequal(opaque(toWord(emit(operand.get()), Sign::Unsigned)), 0));
}

bool countsBits(Operation *op) {
  auto instruction = dyn_cast<InstructionOp>(op);
  return isa<math::CtPopOp>(op) ||
         (instruction && instruction.getGlsl() &&
          llvm::is_contained({GLSLstd450FindUMsb, GLSLstd450FindILsb}, instruction.getOpcode()));
}

/// The driver finds a narrow integer behind masks and shifts too, so only a word from memory is safe.
void separateCount(Operation *op, Lowering &lowering) {
  Formula emit(op);
  Value word = op->getOperand(0);
  if (!isa_and_present<memref::LoadOp, arith::ConstantOp>(word.getDefiningOp()) &&
      getElementTypeOrSelf(word).isInteger(32) && worksAround(lowering, Workaround::BitCount, op->getLoc()))
    op->setOperand(0, opaque(emit(word)));
}

/// The sum whose carry the operation tests, if it does.
Operation *carriedSum(Operation *op) {
  if (isa<arith::AddUIExtendedOp>(op))
    return op;
  for (unsigned side = 0; isa<arith::CmpIOp>(op) && orderOf(op) == Sign::Unsigned && side < 2; ++side)
    if (auto sum = op->getOperand(side).getDefiningOp<arith::AddIOp>();
        sum && llvm::is_contained(sum->getOperands(), op->getOperand(1 - side)))
      return sum;
  return nullptr;
}

/// The driver turns the sum with a mask into a difference, whose carry is another.
void separateMasks(Operation *sum, Lowering &lowering) {
  Formula emit(sum);
  for (OpOperand &addend : sum->getOpOperands())
    if (getElementTypeOrSelf(addend.get()).isInteger(32) &&
        (isa<arith::AddUIExtendedOp>(sum) ? !matchPattern(addend.get(), m_Constant())
                                          : addend.get().getDefiningOp<arith::ExtSIOp>() != nullptr) &&
        worksAround(lowering, Workaround::MaskCarry, sum->getLoc()))
      addend.set(opaque(emit(addend.get())));
}

bool negates(Operation *op) {
  APInt constant;
  if (isa<arith::SubIOp>(op))
    return matchPattern(op->getOperand(0), m_Constant());
  return isa<arith::MulIOp, arith::XOrIOp>(op) && matchPattern(op->getOperand(1), m_ConstantInt(&constant)) &&
         constant.isAllOnes();
}

/// The driver turns the constant of a fetch at `2 - y` into an offset, and then negates `y`.
void separateCoordinates(func::FuncOp kernel, Lowering &lowering) {
  SetVector<Value> parts;
  kernel.walk([&](ImageInstructionOp instruction) {
    if (static_cast<spv::Op>(instruction.getOpcode()) == spv::Op::OpImageFetch)
      parts.insert(instruction.getArguments()[0]);
  });
  for (size_t next = 0; next < parts.size(); ++next) {
    Value part = parts[next];
    Operation *op = part.getDefiningOp();
    if (!op || !getElementTypeOrSelf(part).isInteger(32))
      continue;
    if (negates(op) && worksAround(lowering, Workaround::NegatedCoordinate, op->getLoc())) {
      Formula emit(op->getNextNode());
      Term hidden = opaque(emit(part));
      part.replaceAllUsesExcept(hidden, hidden.value().getDefiningOp());
    } else if (orderOf(op) || isa<arith::AddIOp, arith::SubIOp, arith::SelectOp>(op) ||
               isa<vector::VectorDialect>(op->getDialect())) {
      parts.insert_range(op->getOperands());
    }
  }
}

} // namespace

void hideOrigins(func::FuncOp kernel, Lowering &lowering) {
  for (Operation *op : collect<Operation *>(kernel)) {
    if (orderOf(op) == Sign::Signed)
      separateOrders(op, lowering);
    else if (Operation *sum = carriedSum(op))
      separateMasks(sum, lowering);
    else if (countsBits(op))
      separateCount(op, lowering);
    else if (isa<scf::YieldOp>(op) && isa<scf::ForOp, scf::WhileOp>(op->getParentOp()))
      separateIterations(cast<scf::YieldOp>(op), lowering);
  }
  separateCoordinates(kernel, lowering);
}

} // namespace texel
