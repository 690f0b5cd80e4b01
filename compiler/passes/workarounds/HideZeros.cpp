// texel-hide-zeros: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/workarounds/Passes.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {
namespace {

/// Whether a driver that unrolls every constant loop finds a constant: never, in some lane or iteration, or
/// in all.
enum class Known : uint8_t { Never, Sometimes, Always };

Known either(Known a, Known b) { return a == b ? a : Known::Sometimes; }

/// Whether it is a constant of which some lane passes `test`.
bool anyLane(Value value, function_ref<bool(const APFloat &)> test) {
  Attribute constant;
  if (!matchPattern(value, m_Constant(&constant)))
    return false;
  auto lanes = dyn_cast<DenseFPElementsAttr>(constant);
  return lanes ? llvm::any_of(lanes, test) : test(cast<FloatAttr>(constant).getValue());
}

bool isLiteral(Value value) { return matchPattern(value, m_Constant()); }
bool hasLiteralZero(Value value) {
  return anyLane(value, [](const APFloat &lane) { return lane.isZero(); });
}

/// To be given each operation after those that define its operands, and before those inside it.
class Constants {
public:
  Known of(Value value) const { return known_.lookup(value); }

  /// Whether the driver may find a constant zero in some lane of a float.
  bool mayBeZero(Value value) const { return of(value) != Known::Never && !nonzero_.contains(value); }

  void enter(Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      Known counter = all({loop.getLowerBound(), loop.getUpperBound(), loop.getStep()});
      known_[loop.getInductionVar()] = counter;
      carry(loop.getRegionIterArgs(), loop.getInitArgs(), counter);
    } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      carry(loop.getBeforeArguments(), loop.getInits(), Known::Always);
    } else if (auto test = dyn_cast<scf::ConditionOp>(op)) {
      carry(test.getParentOp().getAfterArguments(), test.getArgs(), of(test.getCondition()));
      carry(test->getParentOp()->getResults(), test.getArgs(), of(test.getCondition()));
    } else if (isa<scf::YieldOp>(op) && !isa<scf::WhileOp>(op->getParentOp())) {
      leave(op);
    } else if (op->getNumRegions() == 0) {
      for (Value result : op->getResults())
        known_[result] = resultOf(op);
      if (op->getNumResults() == 1 && keepsClearOfZero(op))
        nonzero_.insert(op->getResult(0));
    }
  }

private:
  Known all(ValueRange values) const {
    Known least = Known::Always;
    for (Value value : values)
      least = std::min(least, of(value));
    return least;
  }

  Known any(ValueRange values) const {
    Known found = of(values.front());
    for (Value value : values)
      found = either(found, of(value));
    return found;
  }

  void carry(ValueRange to, ValueRange from, Known control) {
    for (auto [target, source] : llvm::zip(to, from))
      known_[target] = std::min({Known::Sometimes, control, std::max(of(target), of(source))});
  }

  void leave(Operation *yield) {
    Operation *parent = yield->getParentOp();
    auto loop = dyn_cast<scf::ForOp>(parent);
    carry(parent->getResults(), yield->getOperands(),
          of(loop ? loop.getInductionVar() : parent->getOperand(0)));
  }

  Known resultOf(Operation *op) const {
    if (isa<memref::GetGlobalOp>(op) || op->hasTrait<OpTrait::ConstantLike>())
      return Known::Always;
    if (isa<memref::AllocaOp>(op))
      return Known::Sometimes;
    if (op->getNumOperands() == 0)
      return Known::Never;
    if (isa<arith::SelectOp>(op))
      return std::min(of(op->getOperand(0)), any(op->getOperands().drop_front()));
    if (auto insert = dyn_cast<vector::InsertOp>(op))
      return any({insert.getValueToStore(), insert.getDest()});
    return isa<vector::FromElementsOp, vector::ShuffleOp>(op) ? any(op->getOperands())
                                                              : all(op->getOperands());
  }

  /// A literal with no zero, or a rearrangement of floats in which there is none to find.
  bool keepsClearOfZero(Operation *op) const {
    auto isFloat = [](Value value) { return isa<FloatType>(getElementTypeOrSelf(value)); };
    Value result = op->getResult(0);
    if (!isFloat(result) || isLiteral(result))
      return isFloat(result) && !hasLiteralZero(result);
    return isa<vector::BroadcastOp, vector::FromElementsOp, vector::ShuffleOp, vector::InsertOp,
               vector::ExtractOp, arith::SelectOp>(op) &&
           llvm::none_of(op->getOperands(), [&](Value part) { return isFloat(part) && mayBeZero(part); });
  }

  DenseMap<Value, Known> known_;
  DenseSet<Value> nonzero_;
};

/// The operands in which a constant zero would mislead the driver.
SmallVector<OpOperand *, 2> suspectsOf(Operation *op, const Constants &constants, const Target &target) {
  bool scales = isa<arith::MulFOp, arith::DivFOp, math::FmaOp>(op);
  if (!scales && !isa<arith::AddFOp, arith::SubFOp>(op))
    return {};
  // A sum with zero loses only the sign of a zero.
  using enum arith::FastMathFlags;
  unsigned width = getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth();
  if (bitEnumContainsAll(cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
                         scales ? nnan | ninf : nsz) ||
      (!scales && !target.floatControls.signedZeroInfNan.contains(width)))
    return {};
  bool foldsWhole = constants.of(op->getResult(0)) == Known::Always;
  SmallVector<OpOperand *, 2> suspects;
  for (OpOperand &operand : op->getOpOperands().take_front(2)) {
    // Zero is the right product with an ordinary number, and the right quotient by one.
    Value other = op->getOperand(1 - operand.getOperandNumber());
    bool harmless = isLiteral(other) && !(isa<arith::DivFOp>(op) && operand.getOperandNumber() == 1) &&
                    !anyLane(other, [](const APFloat &lane) { return !lane.isFiniteNonZero(); });
    if (!harmless &&
        (hasLiteralZero(operand.get()) || (scales && !foldsWhole && constants.mayBeZero(operand.get()))))
      suspects.push_back(&operand);
  }
  return suspects;
}

} // namespace

LogicalResult hideZeros(func::FuncOp kernel, Lowering &lowering) {
  Constants constants;
  SmallVector<OpOperand *> suspects;
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
    constants.enter(op);
    suspects.append(suspectsOf(op, constants, lowering.target));
  });
  const HelperText text{
      "hide_zero", "Always the value, but never a constant: some drivers take 0 * x for 0, even if x is NaN.",
      "_ _ value"};
  Value never;
  DenseMap<Value, Value> hidden;
  for (OpOperand *suspect : suspects) {
    Formula emit(stepsOf(suspect->getOwner()->getLoc()), kernel.getContext());
    if (!worksAround(lowering, Workaround::ConstantZero, emit.getLoc()))
      continue;
    if (!never) {
      // No dispatch has that many workgroups.
      emit.setInsertionPointToStart(&kernel.front());
      never = named(equal(emit(idAlong<gpu::BlockIdOp>(emit, 2)), -1), "never");
    }
    Value operand = suspect->get();
    Value &twin = hidden[operand];
    if (!twin) {
      emit.setInsertionPointAfterValue(operand);
      HelperScope scope(emit);
      twin = scope.returning(select(emit(never), 3, emit(operand)), text);
    }
    suspect->set(twin);
  }
  return success();
}

} // namespace texel
