#include "compiler/host/reductions/Chains.h"

#include "compiler/passes/State.h"

#include "llvm/ADT/StringSwitch.h"

namespace texel {
namespace {

std::optional<Kind> kindAt(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (isa<math::FmaOp, vector::FMAOp>(op))
    return operand.getOperandNumber() == 2 ? std::optional(Kind::ADD) : std::nullopt;
  if (auto lanes = dyn_cast<vector::ReductionOp>(op))
    return operand.getOperandNumber() == 1 ? std::optional(lanes.getKind()) : std::nullopt;
  if (!llvm::is_contained({"arith", "index"}, op->getName().getDialectNamespace()))
    return std::nullopt;
  StringRef name = op->getName().stripDialect();
  if (llvm::is_contained({"subi", "subf", "sub"}, name))
    return operand.getOperandNumber() == 0 ? std::optional(Kind::ADD) : std::nullopt;
  return llvm::StringSwitch<std::optional<Kind>>(name)
      .Cases({"addi", "addf", "add"}, Kind::ADD)
      .Cases({"muli", "mulf", "mul"}, Kind::MUL)
      .Cases({"andi", "and"}, Kind::AND)
      .Cases({"ori", "or"}, Kind::OR)
      .Cases({"xori", "xor"}, Kind::XOR)
      .Cases({"minsi", "mins"}, Kind::MINSI)
      .Cases({"maxsi", "maxs"}, Kind::MAXSI)
      .Cases({"minui", "minu"}, Kind::MINUI)
      .Cases({"maxui", "maxu"}, Kind::MAXUI)
      .Case("minnumf", Kind::MINNUMF)
      .Case("maxnumf", Kind::MAXNUMF)
      .Case("minimumf", Kind::MINIMUMF)
      .Case("maximumf", Kind::MAXIMUMF)
      .Default(std::nullopt);
}

/// Finds the links: the values that are the carried one with some terms joined to it.
class ChainFinder {
public:
  ChainFinder(scf::ForOp loop, unsigned position) : loop_(loop), position_(position) {}

  std::optional<Chain> run() {
    links_.insert(loop_.getRegionIterArgs()[position_]);
    needed_.push_back(loop_.getYieldedValues()[position_]);
    for (size_t i = 0; i < links_.size(); ++i)
      for (OpOperand &use : links_[i].getUses())
        if (!follow(use))
          return std::nullopt;
    if (!llvm::all_of(needed_, [&](Value value) { return links_.contains(value); }))
      return std::nullopt;
    return chain_.value_or(Chain{});
  }

private:
  bool follow(OpOperand &use) {
    Operation *op = use.getOwner();
    unsigned number = use.getOperandNumber();
    if (auto choice = dyn_cast<arith::SelectOp>(op))
      return number != 0 && merge(choice, {choice.getTrueValue(), choice.getFalseValue()});
    if (auto inner = dyn_cast<scf::ForOp>(op))
      return number >= inner.getNumControlOperands() && enter(inner, number - inner.getNumControlOperands());
    if (!isa<scf::YieldOp>(op))
      return takeStep(use);
    if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp()))
      return merge(branch.getResult(number),
                   {branch.thenYield().getOperand(number), branch.elseYield().getOperand(number)});
    auto inner = dyn_cast<scf::ForOp>(op->getParentOp());
    return inner == loop_ ? number == position_ : inner && enter(inner, number);
  }

  bool merge(Value result, ArrayRef<Value> sources) {
    links_.insert(result);
    llvm::append_range(needed_, sources);
    return true;
  }

  bool enter(scf::ForOp inner, unsigned position) {
    links_.insert(inner.getRegionIterArgs()[position]);
    return merge(inner.getResult(position),
                 {inner.getInitArgs()[position], inner.getYieldedValues()[position]});
  }

  bool takeStep(OpOperand &use) {
    std::optional<Chain> step = stepAt(use);
    // A step that is met twice takes two links.
    if (!step || (chain_ && chain_->kind != step->kind) || !links_.insert(use.getOwner()->getResult(0)))
      return false;
    if (chain_) {
      step->ordered = chain_->ordered ? chain_->ordered : step->ordered;
      step->lacksNans |= chain_->lacksNans;
    }
    chain_ = step;
    return true;
  }

  scf::ForOp loop_;
  unsigned position_;
  SetVector<Value> links_;
  /// What must turn out to be links, since links are made of them.
  SmallVector<Value> needed_;
  std::optional<Chain> chain_;
};

APInt integerIdentity(Kind kind, unsigned width) {
  switch (kind) {
  case Kind::MUL:
    return {width, 1};
  case Kind::AND:
  case Kind::MINUI:
    return APInt::getAllOnes(width);
  case Kind::MINSI:
    return APInt::getSignedMaxValue(width);
  case Kind::MAXSI:
    return APInt::getSignedMinValue(width);
  default:
    return APInt::getZero(width);
  }
}

APFloat floatIdentity(const Chain &chain, const llvm::fltSemantics &format) {
  if (chain.kind == Kind::ADD || chain.kind == Kind::MUL)
    return chain.kind == Kind::ADD ? APFloat::getZero(format, true) : APFloat::getOne(format);
  if ((chain.kind == Kind::MINNUMF || chain.kind == Kind::MAXNUMF) && !chain.lacksNans)
    return APFloat::getQNaN(format);
  return APFloat::getInf(format, chain.kind == Kind::MAXNUMF || chain.kind == Kind::MAXIMUMF);
}

} // namespace

bool allows(Operation *op, arith::FastMathFlags flags) {
  auto given = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
  return choicesOf(op).relaxed || (given && bitEnumContainsAll(given.getValue(), flags));
}

std::optional<Chain> stepAt(OpOperand &operand) {
  std::optional<Kind> kind = kindAt(operand);
  if (!kind)
    return std::nullopt;
  Operation *op = operand.getOwner();
  bool rounds =
      isa<FloatType>(getElementTypeOrSelf(operand.get())) && (kind == Kind::ADD || kind == Kind::MUL);
  return Chain{*kind, rounds, rounds && !allows(op, arith::FastMathFlags::reassoc) ? op : nullptr,
               allows(op, arith::FastMathFlags::nnan)};
}

std::optional<Chain> chainOf(scf::ForOp loop, unsigned position) { return ChainFinder(loop, position).run(); }

TypedAttr identityOf(const Chain &chain, Type type) {
  Type scalar = getElementTypeOrSelf(type);
  TypedAttr lane;
  if (auto real = dyn_cast<FloatType>(scalar))
    lane = FloatAttr::get(real, floatIdentity(chain, real.getFloatSemantics()));
  else if (scalar.isIndex())
    lane = IntegerAttr::get(scalar, integerIdentity(chain.kind, 32).getSExtValue());
  else
    lane = IntegerAttr::get(scalar, integerIdentity(chain.kind, scalar.getIntOrFloatBitWidth()));
  auto vector = dyn_cast<VectorType>(type);
  return vector ? TypedAttr(DenseElementsAttr::get(vector, Attribute(lane))) : lane;
}

} // namespace texel
