// texel-decompose-linalg: see Passes.td.
#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Building.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Passes.h"
#include "compiler/passes/Emitter.h"
#include "compiler/passes/Lowering.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace texel {
namespace {

/// Upstream decomposes only a softmax of tensors.
linalg::SoftmaxOp onTensors(linalg::SoftmaxOp op) {
  op.getContext()->loadDialect<bufferization::BufferizationDialect>();
  Emitter emit(op);
  auto contentsOf = [&](Value memref, bool writable) -> Value {
    return bufferization::ToTensorOp::create(emit, memref::getTensorTypeFromMemRefType(memref.getType()),
                                             memref, true, writable);
  };
  // The output holds the exponentials for a while, which an image's format would round.
  Value output = contentsOf(op.getOutput(), !isImage(op.getOutput().getType()));
  auto softmax = linalg::SoftmaxOp::create(emit, output.getType(), contentsOf(op.getInput(), false), output,
                                           op.getDimension());
  bufferization::MaterializeInDestinationOp::create(emit, Type(), softmax->getResult(0), op.getOutput(),
                                                    false, true);
  op.erase();
  return softmax;
}

LogicalResult decompose(linalg::SoftmaxOp op) {
  if (!isa<FloatType>(op.getInputOperandType().getElementType()) ||
      op.getInputOperandType().getElementType() != op.getOutputOperandType().getElementType())
    return op.emitError("linalg.softmax takes floats, and gives the same type");
  if (op.hasPureBufferSemantics())
    op = onTensors(op);
  if (!op.hasPureTensorSemantics())
    return op.emitError("linalg.softmax takes two tensors or two memrefs");
  Emitter emit(op);
  SmallVector<Value> results = *op.decomposeOperation(emit);
  results[0].getDefiningOp()->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  replaceOp(op, results);
  return success();
}

/// Replaces `op` by a `linalg.generic` that computes each element of its destination from the indices.
void gather(Operation *op, Value destination, function_ref<Value(Emitter &, ArrayRef<Value>)> element) {
  Emitter emit(op);
  int64_t rank = cast<ShapedType>(destination.getType()).getRank();
  auto generic = linalg::GenericOp::create(
      emit, destination.getType(), ValueRange(), destination, emit.getMultiDimIdentityMap(rank),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &builder, Location location, ValueRange) {
        Emitter body(location, builder);
        SmallVector<Value> indices = llvm::map_to_vector(llvm::seq(rank), [&](int64_t dimension) -> Value {
          return linalg::IndexOp::create(body, dimension);
        });
        linalg::YieldOp::create(body, element(body, indices));
      });
  generic->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  replaceOp(op, generic.getResults());
}

Value valueOf(Emitter &emit, OpFoldResult size) {
  return getValueOrCreateConstantIndexOp(emit, emit.getLoc(), size);
}

// Upstream's lowerings of these two take static tiles alone, and copy the data up to three times.
void decompose(linalg::PackOp op) {
  Emitter emit(op);
  SmallVector<Value> extents = extentsOf(emit, op.getSource());
  gather(op, op.getDest(), [&](Emitter &body, ArrayRef<Value> packed) -> Value {
    SmallVector<Value> at(packed.take_front(extents.size()));
    for (auto [outer, dimension] : llvm::enumerate(op.getOuterDimsPerm()))
      at[dimension] = packed[outer];
    Value inside;
    for (auto [dimension, tile, inner] :
         llvm::zip(op.getInnerDimsPos(), op.getMixedTiles(), packed.drop_front(extents.size()))) {
      at[dimension] = body.add(body.mul(at[dimension], valueOf(body, tile)), inner);
      inside = body.both(inside, body.inRange(at[dimension], extents[dimension]));
    }
    Value element = tensor::ExtractOp::create(body, op.getSource(), at);
    if (!op.getPaddingValue() || !inside)
      return element;
    auto choice = scf::IfOp::create(body, element.getType(), inside, true, true);
    body.setInsertionPointToStart(choice.thenBlock());
    element.getDefiningOp()->moveBefore(scf::YieldOp::create(body, element));
    body.setInsertionPointToStart(choice.elseBlock());
    scf::YieldOp::create(body, op.getPaddingValue());
    body.setInsertionPointAfter(choice);
    return choice.getResult(0);
  });
}

void decompose(linalg::UnPackOp op) {
  gather(op, op.getDest(), [&](Emitter &body, ArrayRef<Value> plain) -> Value {
    SmallVector<Value> outers(plain);
    SmallVector<Value> inners;
    for (auto [dimension, tile] : llvm::zip(op.getInnerDimsPos(), op.getMixedTiles())) {
      outers[dimension] = body.divU(plain[dimension], valueOf(body, tile));
      inners.push_back(body.remU(plain[dimension], valueOf(body, tile)));
    }
    SmallVector<Value> at = outers;
    for (auto [outer, dimension] : llvm::enumerate(op.getOuterDimsPerm()))
      at[outer] = outers[dimension];
    at.append(inners);
    return tensor::ExtractOp::create(body, op.getSource(), at);
  });
}

/// In memory, the new shape would be out of the host's sight.
void spellShape(tensor::ReshapeOp op) {
  auto shape = op.getShape().getDefiningOp<tensor::FromElementsOp>();
  int64_t rank = op.getSource().getType().getRank();
  if (!shape || op.getType().hasStaticShape() || rank == 0)
    return;
  Emitter emit(op);
  auto allOf = [](int64_t count) {
    return SmallVector<ReassociationIndices>{llvm::to_vector<2>(llvm::seq(count))};
  };
  Value flat = op.getSource();
  if (rank > 1)
    flat = tensor::CollapseShapeOp::create(emit, flat, allOf(rank));
  Value result = tensor::CastOp::create(
      emit, RankedTensorType::get({ShapedType::kDynamic}, op.getType().getElementType()), flat);
  SmallVector<OpFoldResult> sizes;
  for (auto [extent, size] : llvm::zip(op.getType().getShape(), shape.getElements()))
    sizes.push_back(ShapedType::isStatic(extent) ? OpFoldResult(emit.getIndexAttr(extent))
                                                 : emit.cast(size, emit.getIndexType()));
  if (sizes.size() > 1)
    result =
        tensor::ExpandShapeOp::create(emit, Type(op.getType()), result, allOf(op.getType().getRank()), sizes);
  replaceOp(op, result);
}

/// A constant of one value would otherwise be a table of its whole size.
void fillInPlaceOf(arith::ConstantOp constant) {
  auto splat = dyn_cast<SplatElementsAttr>(constant.getValue());
  auto readsTable = [](Operation *user) { return isa<tensor::ExtractOp, tensor::DimOp>(user); };
  if (!splat || !isa<TensorType>(constant.getType()) ||
      (splat.size() <= kMaxTableElements && llvm::all_of(constant->getUsers(), readsTable)))
    return;
  constant.getContext()->loadDialect<linalg::LinalgDialect>();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(constant.getLoc(),
                                                    &constant->getParentOfType<func::FuncOp>().front());
  Value empty = tensor::EmptyOp::create(builder, splat.getType().getShape(), splat.getElementType());
  Value value = arith::ConstantOp::create(builder, cast<TypedAttr>(splat.getSplatValue<Attribute>()));
  replaceOp(constant, linalg::FillOp::create(builder, value, empty).getResults());
}

bool isElementwiseOnTensors(Operation *op) {
  return OpTrait::hasElementwiseMappableTraits(op) &&
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

} // namespace

LogicalResult decomposeLinalg(ModuleOp module) {
  func::FuncOp host = hostOf(module);
  for (linalg::SoftmaxOp softmax : collect<linalg::SoftmaxOp>(host))
    if (failed(decompose(softmax)))
      return failure();
  for (Operation *op : collect<Operation *>(host))
    TypeSwitch<Operation *>(op)
        .Case<linalg::PackOp, linalg::UnPackOp>([](auto relayout) { decompose(relayout); })
        .Case<tensor::ReshapeOp>(spellShape)
        .Case<arith::ConstantOp>(fillInPlaceOf);
  if (llvm::any_of(collect<Operation *>(host), isElementwiseOnTensors)) {
    module.getContext()->loadDialect<linalg::LinalgDialect>();
    RewritePatternSet patterns(module.getContext());
    linalg::populateElementwiseToLinalgConversionPatterns(patterns);
    walkAndApplyPatterns(host, std::move(patterns));
  }
  return success();
}

} // namespace texel
