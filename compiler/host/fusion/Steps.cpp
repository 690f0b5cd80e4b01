#include "compiler/host/fusion/Steps.h"

namespace texel::fusion {

namespace {

/// Far from wrapping around, in any width.
constexpr int64_t kMaxConstant = 1 << 24;
constexpr unsigned kMaxDepth = 100;

bool holdsIndex(Type type) {
  return type.isIndex() || (type.isInteger() && type.getIntOrFloatBitWidth() >= 32);
}

} // namespace

Stepped Steps::of(Value integer) {
  if (auto found = known_.find(integer); found != known_.end())
    return found->second;
  Operation *op = integer.getDefiningOp();
  Stepped result{integer};
  if (op && op->getNumResults() == 1 && holdsIndex(integer.getType()) && depth_ < kMaxDepth) {
    ++depth_;
    result = compute(op);
    --depth_;
  }
  return known_[integer] =
             result.constant > kMaxConstant || result.constant < -kMaxConstant ? Stepped{integer} : result;
}

std::optional<int64_t> Steps::constantOf(Value integer) {
  Stepped stepped = of(integer);
  return stepped.base ? std::nullopt : std::optional(stepped.constant);
}

// By name, so that one case serves the arith and the index dialect.
Stepped Steps::compute(Operation *op) {
  Stepped opaque{op->getResult(0)};
  if (std::optional<int64_t> constant = getConstantIntValue(opaque.base))
    return {nullptr, *constant};
  if (!llvm::is_contained({"arith", "index"}, op->getName().getDialectNamespace()) ||
      op->getNumOperands() == 0 || !holdsIndex(op->getOperand(0).getType()))
    return opaque;
  auto is = [name = op->getName().stripDialect()](std::initializer_list<StringRef> names) {
    return llvm::is_contained(names, name);
  };
  Stepped a = of(op->getOperand(0));
  if (is({"index_cast", "casts", "extsi", "trunci"}) ||
      (is({"index_castui", "castu"}) && !opaque.base.getType().isInteger(64)))
    return a;
  if (op->getNumOperands() != 2)
    return opaque;
  Stepped b = of(op->getOperand(1));
  if (!a.base && is({"addi", "add", "muli", "mul"}))
    std::swap(a, b);
  if (b.base)
    return opaque;
  if (is({"addi", "add"}))
    return {a.base, a.constant + b.constant};
  if (is({"subi", "sub"}))
    return {a.base, a.constant - b.constant};
  if (is({"muli", "mul"}) && (!a.base || b.constant == 1))
    return {a.base, a.constant * b.constant};
  if (is({"divui", "divu"}) && b.constant == 1)
    return a;
  if (is({"remui", "remu"}) && b.constant == 1)
    return {};
  if (is({"divsi", "divs", "divui", "divu"}) && !a.base && a.constant >= 0 && b.constant > 0)
    return {nullptr, a.constant / b.constant};
  return opaque;
}

} // namespace texel::fusion
