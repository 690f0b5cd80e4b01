#include "compiler/frontend/Vectors.h"

#include "compiler/dialect/Graphics.h"
#include "compiler/frontend/Budgets.h"

namespace texel {
namespace {

/// The memref that an operation of `vector` or `affine` loads a vector from or stores one to, or null.
MemRefType accessedBy(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (isa<vector::TypeCastOp>(op) || !(name.starts_with("vector.") || name.starts_with("affine.vector_")))
    return {};
  auto found = llvm::find_if(op->getOperandTypes(), llvm::IsaPred<MemRefType>);
  return found == op->getOperandTypes().end() ? MemRefType() : cast<MemRefType>(*found);
}

LogicalResult checkAccess(Operation *op, MemRefType memref) {
  // What is stored is the last of the vectors.
  Type moved = op->getNumResults() != 0 ? op->getResult(0).getType()
               : isa<vector::TransferWriteOp>(op)
                   ? op->getOperand(0).getType()
                   : llvm::filter_to_vector(op->getOperandTypes(), llvm::IsaPred<VectorType>).back();
  Type element = memref.getElementType();
  ArrayRef<int64_t> shape = vectorShapeOf(moved);
  ArrayRef<int64_t> inner = vectorShapeOf(element);
  if (getElementTypeOrSelf(moved) != getElementTypeOrSelf(element) || shape.take_back(inner.size()) != inner)
    return op->emitError() << moved << " is not made of this memref's elements, " << element
                           << "; access those, and use vector.bitcast or vector.shape_cast";
  if (isa<VectorTransferOpInterface>(op))
    return success();
  size_t needed = isa<vector::GatherOp, vector::ScatterOp>(op) ? 1 : shape.size() - inner.size();
  if (std::cmp_less(memref.getRank(), needed))
    return op->emitError() << "this needs a memref of rank " << needed << " or more";
  for (Type type : op->getOperandTypes())
    if (isa<VectorType>(type) && vectorShapeOf(type) != shape)
      return op->emitError("the mask needs the shape of the vector");
  return success();
}

LogicalResult checkKind(Operation *op, vector::CombiningKind kind) {
  using enum vector::CombiningKind;
  Type scalar = getElementTypeOrSelf(op->getResult(0).getType());
  if (kind == ADD || kind == MUL ||
      llvm::is_contained({MINNUMF, MAXNUMF, MINIMUMF, MAXIMUMF}, kind) == isa<FloatType>(scalar))
    return success();
  return op->emitError() << "the kind '" << stringifyCombiningKind(kind) << "' cannot combine " << scalar;
}

LogicalResult checkContraction(vector::ContractionOp op) {
  Type sum = getElementTypeOrSelf(op.getAccType());
  for (Type factor : {op.getLhsType().getElementType(), op.getRhsType().getElementType()})
    if (factor != sum &&
        (factor.isIndex() || sum.isIndex() || isa<FloatType>(factor) != isa<FloatType>(sum) ||
         factor.getIntOrFloatBitWidth() >= sum.getIntOrFloatBitWidth()))
      return op.emitError() << factor << " does not widen to the accumulator's " << sum
                            << "; convert it first";
  return checkKind(op, op.getKind());
}

LogicalResult checkAxes(vector::MultiDimReductionOp op) {
  for (int64_t axis : op.getReductionDims())
    if (axis < 0 || axis >= op.getSourceVectorType().getRank())
      return op.emitError() << op.getSourceVectorType() << " has no dimension " << axis;
  return checkKind(op, op.getKind());
}

LogicalResult checkPassthru(vector::MaskOp op) {
  if (!op.getPassthru() || (op.getNumResults() == 1 && op.getPassthru().getType() == op.getType(0) &&
                            vectorShapeOf(op.getType(0)) == op.getMask().getType().getShape()))
    return success();
  return op.emitError("the mask and the passthru need the shape of the one result");
}

} // namespace

bool isWide(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && (vector.getRank() != 1 || vector.getDimSize(0) < 2 || vector.getDimSize(0) > 4);
}

bool usesWide(Operation *op) {
  return llvm::any_of(op->getResultTypes(), isWide) || llvm::any_of(op->getOperandTypes(), isWide);
}

bool isCompositeVectorOperation(Operation *op) {
  using namespace vector;
  return isa_and_present<VectorDialect>(op->getDialect()) &&
         (usesWide(op) ||
          !isa<BroadcastOp, ExtractOp, InsertOp, ShuffleOp, FromElementsOp, ToElementsOp, ReductionOp, FMAOp,
               BitCastOp, StepOp, ExtractStridedSliceOp, InsertStridedSliceOp>(op));
}

ArrayRef<int64_t> vectorShapeOf(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

Position positionOf(int64_t lane, ArrayRef<int64_t> shape) {
  Position position(shape.size());
  for (size_t i = shape.size(); i-- > 0; lane /= shape[i])
    position[i] = lane % shape[i];
  return position;
}

int64_t laneOf(ArrayRef<int64_t> position, ArrayRef<int64_t> shape) {
  int64_t lane = 0;
  for (auto [index, size] : llvm::zip(position, shape))
    lane = (lane * size) + index;
  return lane;
}

Type withoutSign(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.clone(withoutSign(vector.getElementType()));
  return type.isInteger() ? IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth()) : type;
}

MemRefType asStored(MemRefType type) {
  if (!isWide(type.getElementType()))
    return type;
  Position shape(type.getShape());
  llvm::append_range(shape, vectorShapeOf(type.getElementType()));
  return MemRefType::get(shape, getElementTypeOrSelf(type.getElementType()), AffineMap(),
                         type.getMemorySpace());
}

LogicalResult checkValueType(Location location, Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (vector && vector.isScalable())
    return emitError(location) << "a GPU has no scalable vectors; give " << type << " a fixed size";
  if (!elementTypeOf(withoutSign(vector ? vector.getElementType() : type)))
    return emitError(location)
           << "the type " << type
           << " is not supported; use i1 to i64, index, f16, bf16, f32, f64, or a vector of these";
  if (vector && (vector.getRank() > kMaxVectorRank ||
                 elementCount({vector.getShape().begin(), vector.getShape().end()}) > kMaxVectorLanes))
    return emitError(location) << "a vector may have " << kMaxVectorLanes << " lanes in " << kMaxVectorRank
                               << " dimensions; work on smaller tiles in a loop";
  return success();
}

LogicalResult checkVectorOperation(Operation *op) {
  if ((isa<gpu::PrintfOp>(op) || op->getName().getDialectNamespace() == "texel") && usesWide(op) &&
      !isMatrixOperation(op))
    return op->emitError() << "'" << op->getName() << "' takes vectors of 2 to 4 lanes; give it a slice";
  if (MemRefType memref = accessedBy(op))
    return checkAccess(op, memref);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<vector::ContractionOp>(checkContraction)
      .Case<vector::MultiDimReductionOp>(checkAxes)
      .Case<vector::MaskOp>(checkPassthru)
      .Case<vector::OuterProductOp, vector::ScanOp>(
          [](auto combining) { return checkKind(combining, combining.getKind()); })
      .Case([](vector::BitCastOp cast) -> LogicalResult {
        if (cast.getSourceVectorType().getElementType().isIndex() ==
            cast.getType().getElementType().isIndex())
          return success();
        return cast.emitError("an index has 32 bits here, and 64 to MLIR; use arith.index_cast");
      })
      .Default([](Operation *) { return success(); });
}

uint64_t expandedSizeOf(Operation *op) {
  if (!usesWide(op))
    return 1;
  if (auto contraction = dyn_cast<vector::ContractionOp>(op)) {
    Position bounds;
    contraction.getIterationBounds(bounds);
    return elementCount({bounds.begin(), bounds.end()});
  }
  if (isMatrixOperation(op))
    return lanesOf(op->getOperand(0).getType()) *
           (isa<MatmulOp>(op) ? vectorShapeOf(op->getResult(0).getType()).back() : 16);
  int64_t lanes = 1;
  for (Type type : op->getOperandTypes())
    lanes = std::max(lanes, lanesOf(type));
  for (Type type : op->getResultTypes())
    lanes = std::max(lanes, lanesOf(type));
  // Upstream's pattern rebuilds the whole result at each step.
  if (auto scan = dyn_cast<vector::ScanOp>(op))
    return lanes * (1 + (scan.getSourceType().getDimSize(scan.getReductionDim()) / 16));
  if (!isMemoryEffectFree(op))
    return 4 * lanes;
  // These only rename lanes, unless a position is computed.
  if (isa<vector::InsertOp, vector::ExtractOp, vector::ShapeCastOp>(op) &&
      !op->getOperands().back().getType().isIndex())
    return 1 + (lanes / 64);
  return op->hasTrait<OpTrait::Elementwise>() ? llvm::divideCeil(lanes, 4) : lanes;
}

} // namespace texel
