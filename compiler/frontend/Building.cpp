#include "compiler/frontend/Building.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace texel {
namespace {

SmallVector<SmallVector<int64_t>> positionsIn(ShapedType type) {
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  return llvm::map_to_vector(llvm::seq(type.getNumElements()),
                             [&](int64_t lane) { return delinearize(lane, strides); });
}

SmallVector<Value> constantsFor(ImplicitLocOpBuilder &builder, ArrayRef<int64_t> position) {
  return llvm::map_to_vector(
      position, [&](int64_t index) -> Value { return arith::ConstantIndexOp::create(builder, index); });
}

} // namespace

SmallVector<Value> extentsOf(ImplicitLocOpBuilder &builder, Value shaped) {
  SmallVector<Value> extents;
  for (auto [dimension, extent] : llvm::enumerate(cast<ShapedType>(shaped.getType()).getShape())) {
    auto position = static_cast<int64_t>(dimension);
    extents.push_back(ShapedType::isStatic(extent) ? Value(arith::ConstantIndexOp::create(builder, extent))
                      : isa<TensorType>(shaped.getType())
                          ? Value(tensor::DimOp::create(builder, shaped, position))
                          : Value(memref::DimOp::create(builder, shaped, position)));
  }
  return extents;
}

void fillMemory(ImplicitLocOpBuilder &builder, Value value, Value memref) {
  builder.getContext()->loadDialect<linalg::LinalgDialect>();
  // Its body is made with no place.
  linalg::FillOp::create(builder, value, memref)->walk([&](Operation *op) { op->setLoc(builder.getLoc()); });
}

Value copyToNewMemory(ImplicitLocOpBuilder &builder, Value memref, MemRefType type) {
  SmallVector<Value> sizes;
  for (int64_t dimension = 0; dimension < type.getRank(); ++dimension)
    if (type.isDynamicDim(dimension))
      sizes.push_back(memref::DimOp::create(builder, memref, dimension));
  Value memory = memref::AllocOp::create(builder, MemRefType(MemRefType::Builder(type).setLayout({})), sizes);
  memref::CopyOp::create(builder, memref, memory);
  return memory;
}

SmallVector<Value> scalarsOf(ImplicitLocOpBuilder &builder, Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type)
    return {value};
  return llvm::map_to_vector(positionsIn(type), [&](ArrayRef<int64_t> position) -> Value {
    return vector::ExtractOp::create(builder, value, position);
  });
}

MemRefType cellFor(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && !elementTypeOf(type) ? MemRefType::get(vector.getShape(), vector.getElementType())
                                        : MemRefType::get({}, type);
}

void storeToCell(ImplicitLocOpBuilder &builder, Value value, Value cell) {
  auto type = cast<MemRefType>(cell.getType());
  SmallVector<Value> elements =
      type.getElementType() == value.getType() ? SmallVector<Value>{value} : scalarsOf(builder, value);
  for (auto [element, position] : llvm::zip(elements, positionsIn(type)))
    memref::StoreOp::create(builder, element, cell, constantsFor(builder, position));
}

Value loadFromCell(ImplicitLocOpBuilder &builder, Type type, Value cell) {
  SmallVector<Value> elements;
  for (ArrayRef<int64_t> position : positionsIn(cast<MemRefType>(cell.getType())))
    elements.push_back(memref::LoadOp::create(builder, cell, constantsFor(builder, position)));
  return elements[0].getType() == type ? elements[0]
                                       : vector::FromElementsOp::create(builder, type, elements);
}

void replaceBesideToken(Operation *op, ValueRange results) {
  SmallVector<Value> all(results);
  // A token that something other than a gpu operation uses stays, to be refused for its type.
  if (OpBuilder builder(op); all.size() < op->getNumResults())
    all.push_back(
        op->getResults().back().use_empty()
            ? op->getResults().back()
            : ub::PoisonOp::create(builder, op->getLoc(), op->getResults().back().getType()).getResult());
  for (auto [old, replacement] : llvm::zip(op->getResults(), all))
    if (!old.use_empty())
      old.replaceAllUsesWith(replacement);
  op->erase();
}

void bringIn(OpBuilder &builder, Value value, IRMapping &inside, function_ref<bool(Operation *)> repeats,
             function_ref<Value(Value)> pass) {
  // Chains may be longer than the stack is deep.
  for (SmallVector<Value> pending = {value}; !pending.empty();) {
    Value next = pending.back();
    Operation *maker = next.getDefiningOp();
    if (inside.contains(next)) {
      pending.pop_back();
    } else if (!maker || !repeats(maker)) {
      inside.map(next, pass(next));
    } else if (llvm::all_of(maker->getOperands(), [&](Value operand) { return inside.contains(operand); })) {
      builder.clone(*maker, inside);
    } else {
      for (unsigned i = maker->getNumOperands(); i-- > 0;)
        pending.push_back(maker->getOperand(i));
    }
  }
}

void copySymbols(Operation *user, Operation *origin, SymbolTable &table) {
  for (SmallVector<Operation *> pending = {user}; !pending.empty();)
    pending.pop_back_val()->walk([&](Operation *op) {
      auto name = TypeSwitch<Operation *, StringAttr>(op)
                      .Case([](func::CallOp call) { return call.getCalleeAttr().getAttr(); })
                      .Case([](memref::GetGlobalOp global) { return global.getNameAttr().getAttr(); })
                      .Default(StringAttr());
      if (Operation *symbol =
              name && !table.lookup(name) ? SymbolTable::lookupNearestSymbolFrom(origin, name) : nullptr)
        table.insert(pending.emplace_back(symbol->clone()));
    });
}

} // namespace texel
