#include "compiler/passes/types/Retyper.h"

#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

bool isControlFlow(Operation *op) { return isa<scf::SCFDialect>(op->getDialect()); }

bool movesLanes(Operation *op) {
  return isa<arith::SelectOp, vector::BroadcastOp, vector::ExtractOp, vector::InsertOp, vector::ShuffleOp,
             vector::FromElementsOp>(op);
}

} // namespace

LogicalResult Retyper::run(func::FuncOp kernel) {
  auto changed = [&](Type type) { return changes(type); };
  SmallVector<Operation *> ops;
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::any_of(op->getResultTypes(), changed) || llvm::any_of(op->getOperandTypes(), changed))
      ops.push_back(op);
  });
  for (Operation *op : ops)
    if (failed(visit(op)))
      return failure();
  // The old operations use only each other and the old block arguments.
  for (Operation *op : llvm::reverse(ops))
    op->erase();
  for (auto [block, count] : blocks_)
    block->eraseArguments(0, count);
  return success();
}

SmallVector<Type> Retyper::convertTypes(TypeRange types) const {
  SmallVector<Type> converted;
  for (Type type : types) {
    if (!changes(type)) {
      converted.push_back(type);
      continue;
    }
    for (Type part : partsOf(getElementTypeOrSelf(type)))
      converted.push_back(withLanes(part, lanesOf(type)));
  }
  return converted;
}

LogicalResult Retyper::visit(Operation *op) {
  Formula emit(op);
  if (isControlFlow(op)) {
    rebuildControlFlow(emit, op);
    return success();
  }
  if (op->use_empty() && isMemoryEffectFree(op))
    return success();
  // Folding moves constants away from their lines, so their users speak for them.
  if (!isa<arith::ConstantOp>(op)) {
    SmallVector<Type> types(op->getResultTypes());
    llvm::append_range(types, op->getOperandTypes());
    Type type = *llvm::find_if(types, [&](Type candidate) { return changes(candidate); });
    if (failed(announce(op, getElementTypeOrSelf(type))))
      return failure();
  }
  std::optional<Terms> results =
      movesLanes(op) ? moveLanes(emit, op) : rewrite(emit, op, lookUp(emit, op->getOperands()));
  if (!results)
    return op->emitOpError() << "cannot be emulated on the target '" << lowering_.target.name
                             << "'; choose a target that has its types";
  record(op->getResults(), valuesOf(*results));
  return success();
}

Terms Retyper::lookUp(Formula &emit, ValueRange values) const {
  Terms terms;
  for (Value value : values) {
    auto found = parts_.find(value);
    terms.append(emit.termsOf(found == parts_.end() ? ValueRange(value) : ValueRange(found->second)));
  }
  return terms;
}

void Retyper::record(ValueRange originals, ValueRange parts) {
  for (Value original : originals) {
    size_t count = convertTypes(original.getType()).size();
    if (count == 1)
      passLabel(original, parts.front());
    for (size_t i = 0; count == 2 && i < count && !nameOr(original, "").empty(); ++i)
      nameValue(parts[i], nameOr(original, "") + (i == 0 ? "_low" : "_high"));
    if (!changes(original.getType()))
      original.replaceAllUsesWith(parts.front());
    else
      parts_[original] = parts.take_front(count);
    parts = parts.drop_front(count);
  }
}

Terms Retyper::moveLanes(Formula &emit, Operation *op) const {
  Terms results;
  for (auto [part, type] : llvm::enumerate(convertTypes(op->getResultTypes()))) {
    Terms operands;
    for (Value operand : op->getOperands())
      operands.push_back(lookUp(emit, operand)[changes(operand.getType()) ? part : 0]);
    results.append(emit.remake(op, operands, type));
  }
  return results;
}

void Retyper::rebuildControlFlow(Formula &emit, Operation *op) {
  OperationState state(emit.getLoc(), op->getName(), valuesOf(lookUp(emit, op->getOperands())),
                       convertTypes(op->getResultTypes()), op->getAttrDictionary().getValue());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *rebuilt = emit.create(state);
  record(op->getResults(), rebuilt->getResults());
  for (Region &region : rebuilt->getRegions()) {
    for (Block &block : region) {
      unsigned count = block.getNumArguments();
      for (Type type : convertTypes(block.getArgumentTypes()))
        block.addArgument(type, emit.getLoc());
      record(block.getArguments().take_front(count), block.getArguments().drop_front(count));
      blocks_.emplace_back(&block, count);
    }
  }
}

Term mapConstant(Formula &emit, arith::ConstantOp op, Type type, function_ref<Attribute(Attribute)> convert) {
  auto lanes = dyn_cast<DenseElementsAttr>(op.getValue());
  Attribute value = lanes ? DenseElementsAttr::get(cast<ShapedType>(type),
                                                   llvm::map_to_vector(lanes.getValues<Attribute>(), convert))
                          : convert(op.getValue());
  return emit(arith::ConstantOp::create(emit, cast<TypedAttr>(value)));
}

bool isNative(Type scalar, const Target &target) {
  if (scalar.isF16() || scalar.isF64())
    return target.has(scalar.isF16() ? Capability::Float16 : Capability::Float64);
  if (!isa<IntegerType>(scalar))
    return !scalar.isBF16();
  switch (scalar.getIntOrFloatBitWidth()) {
  case 1:
  case 32:
    return true;
  case 8:
    return target.has(Capability::Int8);
  case 16:
    return target.has(Capability::Int16);
  case 64:
    return target.has(Capability::Int64);
  default:
    return false;
  }
}

} // namespace texel
