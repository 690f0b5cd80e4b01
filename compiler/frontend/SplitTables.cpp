// A network's weights outgrow a kernel's tables, so host code puts them together from several.
#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/HostSpellings.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace texel {
namespace {

/// Null unless it is too large for a table. A tensor of one value needs none.
DenseElementsAttr largeContentsOf(Operation *op) {
  Attribute value;
  if (auto constant = dyn_cast<arith::ConstantOp>(op); constant && isa<TensorType>(constant.getType()))
    value = constant.getValue();
  if (auto use = dyn_cast<memref::GetGlobalOp>(op); use && !use.getType().getMemorySpace())
    if (auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(op, use.getNameAttr());
        global.getConstant())
      value = global.getInitialValueAttr();
  auto contents = dyn_cast_if_present<DenseIntOrFPElementsAttr>(value);
  if (!contents || contents.size() <= kMaxTableElements || !contents.getElementType().isIntOrIndexOrFloat())
    return nullptr;
  return contents.isSplat() && isa<arith::ConstantOp>(op) ? nullptr : contents;
}

Value joinParts(ImplicitLocOpBuilder &builder, DenseElementsAttr contents) {
  if (contents.isSplat())
    return arith::ConstantOp::create(builder, contents);
  SmallVector<Value> parts;
  for (int64_t first = 0; first < contents.size(); first += kMaxTableElements) {
    int64_t count = std::min(kMaxTableElements, contents.size() - first);
    auto slice = [&](auto start) {
      return DenseElementsAttr::get(
          RankedTensorType::get({count}, contents.getElementType()),
          llvm::to_vector<0>(llvm::make_range(start + first, start + first + count)));
    };
    parts.push_back(arith::ConstantOp::create(builder, isa<FloatType>(contents.getElementType())
                                                           ? slice(contents.value_begin<APFloat>())
                                                           : slice(contents.value_begin<APInt>())));
  }
  Value whole = tensor::ConcatOp::create(builder, 0, parts);
  if (contents.getType().getRank() == 1)
    return whole;
  ReassociationIndices all = llvm::to_vector<2>(llvm::seq(contents.getType().getRank()));
  return tensor::ExpandShapeOp::create(builder, Type(contents.getType()), whole,
                                       ArrayRef<ReassociationIndices>(all));
}

} // namespace

void splitTables(FunctionOpInterface function) {
  function->walk([&](Operation *op) {
    DenseElementsAttr contents = largeContentsOf(op);
    if (!contents)
      return;
    op->getContext()->loadDialect<bufferization::BufferizationDialect>();
    auto builder = ImplicitLocOpBuilder::atBlockBegin(op->getLoc(), &function.front());
    Value whole = joinParts(builder, contents);
    if (Type type = op->getResult(0).getType(); isa<MemRefType>(type))
      whole = bufferization::ToBufferOp::create(builder, type, whole, true);
    op->getResult(0).replaceAllUsesWith(whole);
    op->erase();
  });
}

} // namespace texel
