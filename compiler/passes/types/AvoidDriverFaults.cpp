// texel-avoid-driver-faults: see Passes.td.
#include "compiler/passes/types/Passes.h"
#include "compiler/passes/types/WordPair.h"

namespace texel {
namespace {

bool isNarrow(Type scalar) { return scalar.isInteger(8) || scalar.isInteger(16); }

Term extractSigned(Term word, unsigned width) {
  Formula &emit = word.formula();
  return emit.instruction(spv::Op::OpBitFieldSExtract, word.type(), {word, emit.word(0), emit.word(width)});
}

/// Sign extension keeps the unsigned order too.
Term extendedForOrder(Term x) {
  return matchPattern(x.value(), m_Constant()) ? toWord(x)
                                               : extractSigned(toWord(x, Sign::Unsigned), x.width());
}

/// The same word, but NVIDIA's driver knows nothing of where it came from.
Term opaque(Term word) {
  Formula &emit = word.formula();
  return emit.instruction(spv::Op::OpBitFieldInsert, word.type(), {word, word, emit.word(0), emit.word(16)});
}

/// How a minimum, a maximum or a comparison orders integers.
std::optional<Sign> orderOf(Operation *op) {
  using enum arith::CmpIPredicate;
  auto test = dyn_cast_if_present<arith::CmpIOp>(op);
  if (test && test.getPredicate() != eq && test.getPredicate() != ne)
    return llvm::is_contained({slt, sle, sgt, sge}, test.getPredicate()) ? Sign::Signed : Sign::Unsigned;
  if (isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op))
    return Sign::Signed;
  return isa_and_present<arith::MinUIOp, arith::MaxUIOp>(op) ? std::optional(Sign::Unsigned) : std::nullopt;
}

/// A select between the two sides of a comparison counts too.
bool isUnsignedExtremum(Value value) {
  auto choice = value.getDefiningOp<arith::SelectOp>();
  Operation *order = choice ? choice.getCondition().getDefiningOp() : value.getDefiningOp();
  return orderOf(order) == Sign::Unsigned &&
         (!choice || (llvm::is_contained(order->getOperands(), choice.getTrueValue()) &&
                      llvm::is_contained(order->getOperands(), choice.getFalseValue())));
}

/// NVIDIA's driver takes the signed minimum of an unsigned maximum for a clamp, which cannot be negative.
void separateOrders(Operation *op) {
  Formula emit(op);
  for (OpOperand &operand : op->getOpOperands())
    if (getElementTypeOrSelf(operand.get()).isInteger(32) && isUnsignedExtremum(operand.get()))
      operand.set(opaque(emit(operand.get())));
}

/// Where NVIDIA's driver unrolls a loop into `(a | b) | b` of booleans, it makes that always true.
void separateIterations(scf::YieldOp next) {
  Formula emit(next);
  for (OpOperand &operand : next->getOpOperands())
    if (getElementTypeOrSelf(operand.get()).isInteger(1))
      operand.set(unequal(opaque(toWord(emit(operand.get()), Sign::Unsigned)), 0));
}

bool countsBits(Operation *op) {
  auto instruction = dyn_cast<InstructionOp>(op);
  return isa<math::CtPopOp>(op) ||
         (instruction && instruction.getGlsl() &&
          llvm::is_contained({GLSLstd450FindUMsb, GLSLstd450FindILsb}, instruction.getOpcode()));
}

/// NVIDIA's driver counts the bits of a narrow integer in its register, whose upper bits may be set. It
/// finds one behind a mask too.
void separateCount(Operation *op) {
  Formula emit(op);
  Value word = op->getOperand(0);
  if (isa_and_present<arith::ExtUIOp, arith::AndIOp>(word.getDefiningOp()) &&
      getElementTypeOrSelf(word).isInteger(32))
    op->setOperand(0, opaque(emit(word)));
}

bool negates(Operation *op) {
  APInt constant;
  if (isa<arith::SubIOp>(op))
    return matchPattern(op->getOperand(0), m_Constant());
  return isa<arith::MulIOp, arith::XOrIOp>(op) && matchPattern(op->getOperand(1), m_ConstantInt(&constant)) &&
         constant.isAllOnes();
}

/// NVIDIA's driver turns the constant of a fetch at `2 - y` into an offset, and then negates `y` as a float.
void separateCoordinates(func::FuncOp kernel) {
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
    if (negates(op)) {
      Formula emit(op->getNextNode());
      Term hidden = opaque(emit(part));
      part.replaceAllUsesExcept(hidden, hidden.value().getDefiningOp());
    } else if (orderOf(op) || isa<arith::AddIOp, arith::SubIOp, arith::SelectOp>(op) ||
               isa<vector::VectorDialect>(op->getDialect())) {
      parts.insert_range(op->getOperands());
    }
  }
}

/// The operations whose results only leave the kernel, by way of others that cannot move upper bits down.
DenseSet<Operation *> onlyStored(func::FuncOp kernel) {
  DenseSet<Operation *> found;
  SmallVector<Operation *> ops = collect<Operation *>(kernel);
  // A driver may hand a stored value straight to a later load.
  DenseSet<Value> usedOtherwise;
  for (Operation *op : ops)
    for (Value operand : op->getOperands())
      if (isa<MemRefType>(operand.getType()) && !isa<memref::StoreOp>(op))
        usedOtherwise.insert(operand);
  for (Operation *op : llvm::reverse(ops))
    if ((isa<memref::StoreOp>(op) && !usedOtherwise.contains(op->getOperand(1))) ||
        (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp,
             vector::ExtractOp>(op) &&
         llvm::all_of(op->getUsers(), [&](Operation *user) { return found.contains(user); })))
      found.insert(op);
  return found;
}

/// NVIDIA's driver does not wrap the negation of an i8 or an i16, takes a wrong minimum or maximum with zero,
/// and folds a float to one with too many bits. It finds negations in sums and products, and minima in
/// comparisons.
Terms narrowInWords(Formula &emit, Operation *op, Terms in) {
  Type to = getElementTypeOrSelf(op->getResult(0));
  auto narrowed = [&](Term word) { return convert(extractSigned(word, to.getIntOrFloatBitWidth()), to); };
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op) && isNarrow(to))
    return {narrowed(toWord(in[0]))};
  bool mayNegate = isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp>(op);
  if (!(orderOf(op) || mayNegate) || !isNarrow(in[0].scalar()))
    return {};
  for (Term &operand : in)
    operand = orderOf(op) ? extendedForOrder(operand) : toWord(operand);
  if (isa<arith::CmpIOp>(op))
    return emit.remake(op, in, op->getResultTypes());
  return {narrowed(emit.remake(op, in, in[0].type())[0])};
}

/// In i64, NVIDIA's driver gives some divisions the quotient of another, converts some floats inexactly, and
/// loses the sign in a shift by 31, which it also finds in products. lavapipe wrongly compares a constant
/// with a word that OpSConvert extended.
Terms wideInWords(Formula &emit, Operation *op, Terms in) {
  Type wide = emit.getI64Type();
  auto widened = [&](Term word) { return convert(word, wide, Sign::Unsigned); };
  auto joined = [&](WordPair words) { return Terms{widened(words.low) | (widened(words.high) << 32)}; };
  auto split = [](Term x) { return WordPair{toWord(x), toWord(x >> 32)}; };
  if (isa<arith::ExtSIOp>(op) && in[0].width() == 32)
    return {signExtend(widened(in[0]), 32)};
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return joined(fromFloat(in[0].width() == 16 ? toF32(in[0]) : in[0]));
  // A shift by 32 only moves a word, and joins them here.
  if (APInt count;
      isa<arith::ShLIOp>(op) && !(matchPattern(in[1].value(), m_ConstantInt(&count)) && count == 32))
    return joined(split(in[0]) << toWord(in[1]));
  if (isa<arith::MulIOp>(op))
    return joined(split(in[0]) * split(in[1]));
  if (isa<arith::DivSIOp>(op))
    return joined(divideSigned(split(in[0]), split(in[1])));
  if (isa<arith::DivUIOp>(op))
    return joined(split(in[0]) / split(in[1]));
  if (isa<arith::RemUIOp>(op))
    return joined(split(in[0]) % split(in[1]));
  return {};
}

} // namespace

LogicalResult avoidDriverFaults(func::FuncOp kernel, Lowering &) {
  DenseSet<Operation *> harmless = onlyStored(kernel);
  expandAll(kernel, [&](Formula &emit, Operation *op) {
    if (harmless.contains(op))
      return Terms();
    Terms in = emit.termsOf(op->getOperands());
    return getElementTypeOrSelf(op->getResult(0)).isInteger(64) ? wideInWords(emit, op, in)
                                                                : narrowInWords(emit, op, in);
  });
  for (Operation *op : collect<Operation *>(kernel)) {
    if (orderOf(op) == Sign::Signed)
      separateOrders(op);
    else if (countsBits(op))
      separateCount(op);
    else if (isa<scf::YieldOp>(op) && isa<scf::ForOp, scf::WhileOp>(op->getParentOp()))
      separateIterations(cast<scf::YieldOp>(op));
  }
  separateCoordinates(kernel);
  return success();
}

} // namespace texel
