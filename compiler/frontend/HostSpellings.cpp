#include "compiler/frontend/HostSpellings.h"

#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Building.h"
#include "compiler/frontend/Calls.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Iterators.h"

namespace texel {
namespace {

Attribute withoutResource(Attribute value) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  const AsmResourceBlob *blob = resource ? resource.getRawHandle().getBlob() : nullptr;
  bool isSplat = false;
  // A resource has a byte for each i1, and `dense` a bit.
  if (!blob || !resource.getType().getElementType().isIntOrIndexOrFloat() ||
      resource.getType().getElementType().isInteger(1) ||
      !DenseElementsAttr::isValidRawBuffer(resource.getType(), blob->getData(), isSplat))
    return value;
  return DenseElementsAttr::getFromRawBuffer(resource.getType(), blob->getData());
}

Value growMemory(ImplicitLocOpBuilder &builder, memref::ReallocOp op) {
  Value grown = memref::AllocOp::create(builder, op.getType(), op->getOperands().drop_front());
  Value kept =
      arith::MinSIOp::create(builder, extentsOf(builder, op.getSource())[0], extentsOf(builder, grown)[0]);
  auto start = [&](Value memref) -> Value {
    OpFoldResult zero = builder.getIndexAttr(0);
    OpFoldResult one = builder.getIndexAttr(1);
    return memref::SubViewOp::create(builder, memref, ArrayRef(zero), ArrayRef<OpFoldResult>(kept),
                                     ArrayRef(one));
  };
  Value from = start(op.getSource());
  memref::CopyOp::create(builder, from, start(grown));
  return grown;
}

void launchInOrder(ImplicitLocOpBuilder &builder, gpu::LaunchFuncOp launch) {
  OperationState state(launch.getLoc(), launch->getName(), launch->getOperands(), {}, launch->getAttrs());
  builder.create(state);
}

/// What stands for the results other than a token; nothing if the operation stays.
std::optional<SmallVector<Value>> respell(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  SmallVector<Value> results;
  if (auto allocation = dyn_cast<gpu::AllocOp>(op)) {
    auto memory = memref::AllocOp::create(builder, allocation.getType(), allocation.getDynamicSizes(),
                                          allocation.getSymbolOperands());
    memory->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    results = {memory};
  } else if (auto copy = dyn_cast<gpu::MemcpyOp>(op)) {
    memref::CopyOp::create(builder, copy.getSrc(), copy.getDst());
  } else if (auto fill = dyn_cast<gpu::MemsetOp>(op)) {
    fillMemory(builder, fill.getValue(), fill.getDst());
  } else if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op); launch && launch.getAsyncToken()) {
    launchInOrder(builder, launch);
  } else if (auto growth = dyn_cast<memref::ReallocOp>(op)) {
    results = {growMemory(builder, growth)};
  } else if (auto clone = dyn_cast<bufferization::CloneOp>(op); clone && isa<MemRefType>(clone.getType())) {
    Value memory = copyToNewMemory(builder, clone.getInput(), cast<MemRefType>(clone.getType()));
    results = {memref::CastOp::create(builder, clone.getType(), memory)};
  } else if (isa<bufferization::DeallocOp>(op)) {
    // The runtime frees memory, so nothing else owns any.
    results.assign(op->getNumResults(), arith::ConstantOp::create(builder, builder.getBoolAttr(false)));
  } else if (!isa<gpu::WaitOp, gpu::DeallocOp, gpu::HostRegisterOp, gpu::HostUnregisterOp,
                  bufferization::DeallocTensorOp>(op)) {
    return std::nullopt;
  }
  return results;
}

/// Upstream's deallocation guards each release by comparisons of pointers, which nothing else can use.
void eraseGuardedReleases(FunctionOpInterface function) {
  DenseSet<Operation *> helped;
  function->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (!isa<memref::DeallocOp>(op) && !(helped.contains(op) && isOpTriviallyDead(op)))
      return;
    if (isa<scf::IfOp>(op->getParentOp()))
      helped.insert(op->getParentOp());
    for (Value operand : op->getOperands())
      if (!operand.getDefiningOp<memref::AllocOp>())
        helped.insert(operand.getDefiningOp());
    op->erase();
  });
}

MemRefType memrefFor(RankedTensorType tensor) {
  return MemRefType::get(tensor.getShape(), tensor.getElementType());
}

Value asMemref(ImplicitLocOpBuilder &builder, Value value) {
  if (auto tensor = dyn_cast<RankedTensorType>(value.getType()))
    return bufferization::ToBufferOp::create(builder, memrefFor(tensor), value, true);
  if (isa<MemRefType>(value.getType()))
    return value;
  Value cell = memref::AllocOp::create(builder, cellFor(value.getType()));
  storeToCell(builder, value, cell);
  return cell;
}

bool canBeReturned(Type type) {
  return isa<MemRefType, RankedTensorType>(type) ||
         (!isa<BaseMemRefType, TensorType>(type) && elementTypeOf(getElementTypeOrSelf(type)));
}

} // namespace

void inlineResources(FunctionOpInterface entry) {
  SymbolTableCollection symbols;
  for (FunctionOpInterface function : reachableFunctions(entry))
    function->walk([&](Operation *op) {
      if (auto constant = dyn_cast<arith::ConstantOp>(op))
        constant.setValueAttr(cast<TypedAttr>(withoutResource(constant.getValue())));
      auto table = dyn_cast<memref::GetGlobalOp>(op);
      auto global =
          table ? symbols.lookupNearestSymbolFrom<memref::GlobalOp>(op, table.getNameAttr()) : nullptr;
      if (global && global.getInitialValue())
        global.setInitialValueAttr(withoutResource(global.getInitialValueAttr()));
    });
}

void respellHostOperations(FunctionOpInterface function) {
  function->walk([](gpu::AsyncOpInterface op) {
    TypeSwitch<Operation *>(op)
        .Case<gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp, gpu::MemsetOp, gpu::WaitOp, gpu::LaunchOp,
              gpu::LaunchFuncOp>([](auto waiter) { waiter.getAsyncDependenciesMutable().clear(); });
  });
  function->walk([](Operation *op) {
    if (std::optional<SmallVector<Value>> results = respell(op))
      replaceBesideToken(op, *results);
  });
  eraseGuardedReleases(function);
}

void nameTensors(FunctionOpInterface function, const DenseMap<Value, std::string> &names) {
  function->walk([&](DestinationStyleOpInterface op) {
    if (op->getNumResults() == 1 && isa<linalg::LinalgDialect>(op->getDialect()) &&
        names.contains(op->getResult(0)))
      op->setAttr(attr::kTensor, StringAttr::get(op->getContext(), names.lookup(op->getResult(0))));
  });
}

LogicalResult passByMemref(func::FuncOp entry) {
  if (const auto *type = llvm::find_if_not(entry.getResultTypes(), canBeReturned);
      type != entry.getResultTypes().end())
    return entry.emitError() << "a result cannot be " << *type
                             << "; return a scalar, a vector, or a memref or tensor that has a rank";
  if (llvm::any_of(llvm::concat<const Type>(entry.getArgumentTypes(), entry.getResultTypes()),
                   llvm::IsaPred<TensorType>))
    entry.getContext()->loadDialect<bufferization::BufferizationDialect>();
  for (BlockArgument argument : entry.getArguments())
    if (auto tensor = dyn_cast<RankedTensorType>(argument.getType())) {
      auto builder = ImplicitLocOpBuilder::atBlockBegin(argument.getLoc(), &entry.front());
      argument.setType(memrefFor(tensor));
      Value contents = bufferization::ToTensorOp::create(builder, tensor, argument, true, false);
      argument.replaceAllUsesExcept(contents, contents.getDefiningOp());
    }
  SmallVector<Type> results(entry.getResultTypes());
  for (func::ReturnOp end : entry.getOps<func::ReturnOp>()) {
    ImplicitLocOpBuilder builder(end.getLoc(), end);
    for (OpOperand &returned : end->getOpOperands())
      returned.set(asMemref(builder, returned.get()));
    results = llvm::to_vector(end->getOperandTypes());
  }
  entry.setType(FunctionType::get(entry.getContext(), entry.front().getArgumentTypes(), results));
  return success();
}

} // namespace texel
