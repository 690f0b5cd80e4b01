#include "compiler/host/reductions/Contests.h"

#include "compiler/passes/Emitter.h"

namespace texel {
namespace {

/// An `arith.select`, or a result of an `scf.if`.
struct Choice {
  Value condition;
  /// Where the condition is false, and true.
  std::array<Value, 2> sides;
};

std::optional<Choice> asChoice(Value value) {
  if (auto choice = value.getDefiningOp<arith::SelectOp>())
    return Choice{choice.getCondition(), {choice.getFalseValue(), choice.getTrueValue()}};
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (!branch)
    return std::nullopt;
  unsigned number = cast<OpResult>(value).getResultNumber();
  return Choice{branch.getCondition(),
                {branch.elseYield().getOperand(number), branch.thenYield().getOperand(number)}};
}

/// What a comparison says of its first operand where it holds.
struct Relation {
  bool greater = false;
  bool orEqual = false;
  bool orNan = false;
  bool isUnsigned = false;
};

std::optional<Relation> relationOf(Operation *test) {
  StringRef name;
  if (auto floats = dyn_cast<arith::CmpFOp>(test))
    name = stringifyEnum(floats.getPredicate());
  else if (std::optional<arith::CmpIPredicate> integers = integerPredicateOf(test))
    name = stringifyEnum(*integers);
  if (name.size() != 3 || !llvm::is_contained({"gt", "ge", "lt", "le"}, name.drop_front()))
    return std::nullopt;
  return Relation{name[1] == 'g', name[2] == 'e', name[0] == 'u', name[0] == 'u'};
}

/// The rules of a contest in which a term wins where `test` is `winsIf`. `best` is one of its operands.
std::optional<Contest> rulesOf(OpOperand &best, bool winsIf) {
  Operation *test = best.getOwner();
  Relation relation = *relationOf(test);
  bool greatest = relation.greater == ((best.getOperandNumber() == 1) == winsIf);
  Contest contest{{}, test->getResult(0), winsIf, {}, relation.orEqual == winsIf};
  if (isa<arith::CmpFOp>(test)) {
    // A NaN that wins is beaten by whatever comes next, so then the order counts.
    if (relation.orNan == winsIf && !allows(test, arith::FastMathFlags::nnan))
      return std::nullopt;
    contest.kind = greatest ? Kind::MAXNUMF : Kind::MINNUMF;
  } else if (relation.isUnsigned) {
    contest.kind = greatest ? Kind::MAXUI : Kind::MINUI;
  } else {
    contest.kind = greatest ? Kind::MAXSI : Kind::MINSI;
  }
  return contest;
}

/// Whether the best term is kept by a minimum or a maximum that does what the choice would.
bool keepsByExtremum(OpOperand &best, Value term, const Contest &contest, Value initial) {
  std::optional<Chain> step = stepAt(best);
  if (!step || !llvm::is_contained(best.getOwner()->getOperands(), term))
    return false;
  if (!isa<FloatType>(term.getType()))
    return step->kind == contest.kind;
  if (step->lacksNans && step->kind == (contest.kind == Kind::MAXNUMF ? Kind::MAXIMUMF : Kind::MINIMUMF))
    return true;
  APFloat first(0.0);
  return step->kind == contest.kind &&
         (step->lacksNans || (matchPattern(initial, m_ConstantFloat(&first)) && !first.isNaN()));
}

class ContestFinder {
public:
  ContestFinder(scf::ForOp loop, unsigned position, OpOperand &compared)
      : loop_(loop), position_(position), compared_(compared), test_(compared.getOwner()->getResult(0)) {}

  std::optional<Contest> run(bool winsIf) {
    std::optional<Contest> contest = rulesOf(compared_, winsIf);
    if (!contest || !keepsBest(*contest))
      return std::nullopt;
    contest->members = {position_};
    for (auto [other, carried] : llvm::enumerate(loop_.getRegionIterArgs()))
      if (other != position_ && carried.hasOneUse() && winnerAt(other, winsIf))
        contest->members.push_back(other);
    auto isMember = [&](Value result) {
      return llvm::any_of(contest->members,
                          [&](unsigned member) { return loop_.getYieldedValues()[member] == result; });
    };
    for (Operation *user : test_.getUsers())
      if (!llvm::all_of(user->getResults(), isMember))
        return std::nullopt;
    return contest;
  }

private:
  /// What the carried value becomes where the term wins, if it stays as it is elsewhere.
  Value winnerAt(unsigned position, bool winsIf) {
    Value next = loop_.getYieldedValues()[position];
    std::optional<Choice> choice = asChoice(next);
    bool suits = choice && next.hasOneUse() && choice->condition == test_ &&
                 choice->sides[winsIf ? 0 : 1] == loop_.getRegionIterArgs()[position];
    return suits ? choice->sides[winsIf ? 1 : 0] : nullptr;
  }

  bool keepsBest(const Contest &contest) {
    Value term = compared_.getOwner()->getOperand(1 - compared_.getOperandNumber());
    Value next = loop_.getYieldedValues()[position_];
    if (winnerAt(position_, contest.winsIf) == term)
      return true;
    Value initial = loop_.getInitArgs()[position_];
    while (auto outer = dyn_cast_if_present<scf::ForOp>(
               isa<BlockArgument>(initial) ? initial.getParentBlock()->getParentOp() : nullptr))
      initial = initial == outer.getInductionVar()
                    ? outer.getLowerBound()
                    : outer.getTiedLoopInit(cast<BlockArgument>(initial))->get();
    return next.hasOneUse() && llvm::any_of(compared_.get().getUses(), [&](OpOperand &use) {
             return use.getOwner() == next.getDefiningOp() && keepsByExtremum(use, term, contest, initial);
           });
  }

  scf::ForOp loop_;
  unsigned position_;
  OpOperand &compared_;
  Value test_;
};

} // namespace

std::optional<Contest> contestOf(scf::ForOp loop, unsigned position) {
  Value best = loop.getRegionIterArgs()[position];
  if (!best.hasNUses(2) || isa<VectorType>(best.getType()))
    return std::nullopt;
  for (OpOperand &use : best.getUses())
    if (use.getOwner()->getBlock() == loop.getBody() && relationOf(use.getOwner()))
      for (bool winsIf : {true, false})
        if (std::optional<Contest> contest = ContestFinder(loop, position, use).run(winsIf))
          return contest;
  return std::nullopt;
}

} // namespace texel
