// texel-pin-index: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Loops.h"
#include "compiler/passes/Passes.h"

#include "llvm/ADT/StringMap.h"

namespace texel {
namespace {

Type pinned(Type type) {
  if (!getElementTypeOrSelf(getElementTypeOrSelf(type)).isIndex())
    return type;
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? Type(shaped.clone(pinned(shaped.getElementType())))
                : IntegerType::get(type.getContext(), 32);
}

TypedAttr pinned(TypedAttr constant) {
  Type type = pinned(constant.getType());
  if (type == constant.getType())
    return constant;
  if (auto scalar = dyn_cast<IntegerAttr>(constant))
    return IntegerAttr::get(type, scalar.getValue().trunc(32));
  return cast<DenseIntElementsAttr>(constant).mapValues(getElementTypeOrSelf(type),
                                                        [](const APInt &v) { return v.trunc(32); });
}

Value resize(Emitter &emit, Value value, Type type, bool isSigned) {
  unsigned from = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  unsigned to = getElementTypeOrSelf(type).getIntOrFloatBitWidth();
  if (from == to)
    return value;
  if (from > to)
    return arith::TruncIOp::create(emit, type, value);
  return isSigned ? Value(arith::ExtSIOp::create(emit, type, value))
                  : arith::ExtUIOp::create(emit, type, value);
}

/// By name, which spares this file the index dialect's large header.
Value lowerIndexOperation(Emitter &emit, Operation *op) {
  static const llvm::StringMap<StringRef> twins = {
      {"add", "addi"},   {"sub", "subi"},   {"mul", "muli"},   {"divs", "divsi"},           {"divu", "divui"},
      {"rems", "remsi"}, {"remu", "remui"}, {"maxs", "maxsi"}, {"ceildivs", "ceildivsi"},   {"maxu", "maxui"},
      {"mins", "minsi"}, {"minu", "minui"}, {"shl", "shli"},   {"ceildivu", "ceildivui"},   {"shrs", "shrsi"},
      {"shru", "shrui"}, {"and", "andi"},   {"or", "ori"},     {"floordivs", "floordivsi"}, {"xor", "xori"}};
  StringRef name = op->getName().stripDialect();
  if (auto twin = twins.find(name); twin != twins.end())
    return emit
        .OpBuilder::create(op->getLoc(), emit.getStringAttr("arith." + twin->second), op->getOperands(),
                           op->getResultTypes())
        ->getResult(0);
  if (name == "sizeof")
    return emit.i32(32);
  if (name == "casts" || name == "castu")
    return resize(emit, op->getOperand(0), op->getResult(0).getType(), name == "casts");
  if (name != "cmp")
    return arith::ConstantOp::create(emit, pinned(op->getAttrOfType<TypedAttr>("value")));
  return emit.compare(*integerPredicateOf(op), op->getOperand(0), op->getOperand(1));
}

bool isId(Operation *op) {
  return isa<gpu::GPUDialect>(op->getDialect()) && op->getNumOperands() == 0 && op->getNumResults() == 1;
}

void rewrite(Operation *op) {
  Emitter emit(op);
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    constant.setValueAttr(pinned(constant.getValue()));
  } else if (op->getName().getDialectNamespace() == "index") {
    replaceOp(op, lowerIndexOperation(emit, op));
  } else if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
    replaceOp(op, resize(emit, op->getOperand(0), op->getResult(0).getType(), isa<arith::IndexCastOp>(op)));
  } else if (auto step = dyn_cast<vector::StepOp>(op)) {
    replaceOp(op, emit.pack(llvm::map_to_vector(llvm::seq(lanesOf(step.getType())),
                                                [&](int64_t i) { return emit.i32(i); })));
  } else if (isa<ub::PoisonOp>(op)) {
    replaceOp(op, emit.zero(op->getResult(0).getType()));
  }
}

void castAtBorders(Operation *op) {
  Emitter emit(op);
  auto toIndex = [&](MutableOperandRange operands) {
    for (OpOperand &operand : operands)
      operand.set(emit.cast(operand.get(), emit.getIndexType()));
  };
  TypeSwitch<Operation *>(op)
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          [&](auto atomic) { toIndex(atomic.getIndicesMutable()); })
      .Case<vector::ExtractOp, vector::InsertOp>(
          [&](auto lane) { toIndex(lane.getDynamicPositionMutable()); });
  if (!isId(op))
    return;
  op->getResult(0).setType(emit.getIndexType());
  emit.setInsertionPointAfter(op);
  Value word = emit.cast(op->getResult(0), emit.getI32Type());
  moveLabel(op->getResult(0), word);
  op->getResult(0).replaceAllUsesExcept(word, word.getDefiningOp());
}

/// Whether the counter could wrap around past the bound, or is of a type that the target may lack.
bool needsCare(scf::ForOp loop) {
  std::optional<int64_t> high = getConstantIntValue(loop.getUpperBound());
  std::optional<int64_t> step = getConstantIntValue(loop.getStep());
  return !loop.getInductionVar().getType().isInteger(32) ||
         (step != 1 && (loop.getUnsignedCmp() || high.value_or(0) + step.value_or(0) > INT32_MAX));
}

} // namespace

LogicalResult pinIndex(func::FuncOp kernel, Lowering &) {
  for (memref::GlobalOp table : kernel->getBlock()->getOps<memref::GlobalOp>()) {
    table.setType(cast<MemRefType>(pinned(table.getType())));
    if (auto contents = dyn_cast_if_present<DenseElementsAttr>(table.getInitialValueAttr()))
      table.setInitialValueAttr(pinned(TypedAttr(contents)));
  }
  kernel.walk([](Block *block) {
    for (BlockArgument argument : block->getArguments())
      argument.setType(pinned(argument.getType()));
    for (Operation &op : *block)
      for (Value result : op.getResults())
        result.setType(pinned(result.getType()));
  });
  kernel.setFunctionType(FunctionType::get(kernel.getContext(), kernel.front().getArgumentTypes(), {}));
  for (Operation *op : collect<Operation *>(kernel))
    rewrite(op);
  for (Operation *op : collect<Operation *>(kernel))
    castAtBorders(op);
  for (scf::ForOp loop : collect<scf::ForOp>(kernel))
    if (needsCare(loop))
      toWhile(loop);
  return success();
}

} // namespace texel
