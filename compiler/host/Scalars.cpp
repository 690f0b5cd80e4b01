#include "compiler/host/Scalars.h"

#include "compiler/frontend/Attributes.h"
#include "compiler/passes/Emitter.h"

#include "llvm/ADT/StringMap.h"

namespace texel {
namespace {

using enum HostOpcode;

// By the name without its dialect: arith's, then index's, math's and vector's.
// clang-format off
const llvm::StringMap<HostOpcode> kOpcodes = {
    {"addi", Add}, {"subi", Sub}, {"muli", Mul}, {"divsi", DivS}, {"divui", DivU}, {"remsi", RemS}, {"remui", RemU},
    {"ceildivsi", CeilDivS}, {"floordivsi", FloorDivS}, {"minsi", MinS}, {"maxsi", MaxS},
    {"minui", MinU}, {"maxui", MaxU}, {"andi", And}, {"ori", Or}, {"xori", Xor}, {"shli", Shl}, {"shrsi", ShrS},
    {"shrui", ShrU}, {"addf", AddF}, {"subf", SubF}, {"mulf", MulF}, {"divf", DivF}, {"minnumf", MinF},
    {"maxnumf", MaxF}, {"negf", NegF}, {"select", Select},
    {"extsi", ConvertS}, {"extui", ConvertU}, {"trunci", ConvertU}, {"extf", ConvertS}, {"truncf", ConvertS},
    {"sitofp", ConvertS}, {"uitofp", ConvertU}, {"fptosi", ConvertS}, {"fptoui", ConvertU},
    {"index_cast", ConvertS}, {"index_castui", ConvertU},
    {"add", Add}, {"sub", Sub}, {"mul", Mul}, {"divs", DivS}, {"divu", DivU}, {"rems", RemS}, {"remu", RemU},
    {"ceildivs", CeilDivS}, {"floordivs", FloorDivS}, {"mins", MinS}, {"maxs", MaxS},
    {"minu", MinU}, {"maxu", MaxU}, {"and", And}, {"or", Or}, {"xor", Xor}, {"shl", Shl}, {"shrs", ShrS},
    {"shru", ShrU}, {"casts", ConvertS}, {"castu", ConvertU},
    {"powf", PowF}, {"absf", AbsF}, {"floor", Floor}, {"ceil", Ceil}, {"sqrt", Sqrt}, {"exp", Exp}, {"exp2", Exp2},
    {"log", Log}, {"log2", Log2}, {"sin", Sin}, {"cos", Cos}, {"from_elements", Pack}};

/// Each predicate as an opcode, and whether its operands swap.
const llvm::StringMap<std::pair<HostOpcode, bool>> kPredicates = {
    {"eq", {Equal, false}}, {"ne", {NotEqual, false}}, {"slt", {LessS, false}}, {"sle", {LessEqualS, false}},
    {"sgt", {LessS, true}}, {"sge", {LessEqualS, true}}, {"ult", {LessU, false}}, {"ule", {LessEqualU, false}},
    {"ugt", {LessU, true}}, {"uge", {LessEqualU, true}}, {"oeq", {EqualF, false}}, {"olt", {LessF, false}},
    {"ole", {LessEqualF, false}}, {"ogt", {LessF, true}}, {"oge", {LessEqualF, true}}};
// clang-format on

StringRef predicateOf(Operation *op) {
  if (std::optional<arith::CmpIPredicate> predicate = integerPredicateOf(op))
    return stringifyEnum(*predicate);
  auto test = dyn_cast<arith::CmpFOp>(op);
  StringRef name = test ? stringifyEnum(test.getPredicate()) : "";
  return name.starts_with("o") ? name : "";
}

} // namespace

std::optional<ScalarStep> scalarStepOf(Operation *op) {
  if (op->getNumResults() != 1)
    return std::nullopt;
  // The host rounds to the nearest value alone.
  constexpr auto kNearest = arith::RoundingMode::to_nearest_even;
  if (auto narrow = dyn_cast<arith::TruncFOp>(op);
      narrow && narrow.getRoundingmode().value_or(kNearest) != kNearest)
    return std::nullopt;
  ScalarStep step{{}, op->getOperands()};
  step.op.type = elementTypeOf(op->getResult(0).getType()).value_or(ElementType{});
  auto extract = dyn_cast<vector::ExtractOp>(op);
  if (Attribute constant; matchPattern(op, m_Constant(&constant))) {
    step.op.constant = valueOf(constant, step.op.type).value_or(zeroArray(step.op.type, {}));
  } else if (auto test = kPredicates.find(predicateOf(op)); test != kPredicates.end()) {
    step.op.opcode = test->second.first;
    if (test->second.second)
      std::swap(step.operands[0], step.operands[1]);
  } else if (extract && !extract.hasDynamicPosition() && extract.getNumIndices() == 1) {
    step.op.opcode = Extract;
    step.op.index = std::max<int64_t>(extract.getStaticPosition()[0], 0);
  } else if (isa<vector::BroadcastOp>(op) && lanesOf(step.operands[0].getType()) == 1) {
    step.op.opcode = Pack;
    step.operands.assign(step.op.type.lanes, op->getOperand(0));
  } else if (auto known = kOpcodes.find(op->getName().stripDialect());
             known != kOpcodes.end() && op->getNumRegions() == 0) {
    step.op.opcode = known->second;
  } else {
    return std::nullopt;
  }
  return step;
}

bool hasHostSpelling(Operation *op) {
  return isa<arith::CeilDivUIOp, arith::MinimumFOp, arith::MaximumFOp>(op) ||
         op->getName().getStringRef() == "index.ceildivu";
}

} // namespace texel
