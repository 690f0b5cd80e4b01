#include "compiler/dialect/Graphics.h"

namespace texel {
namespace {

constexpr std::array<StringRef, 3> kVotes = {"all", "any", "equal"};
constexpr std::array<StringRef, 3> kDirections = {"horizontal", "vertical", "diagonal"};

LogicalResult verifyWord(Operation *op, StringRef word, ArrayRef<StringRef> known) {
  if (llvm::is_contained(known, word))
    return success();
  return op->emitOpError() << "has no kind '" << word << "'; use one of " << llvm::join(known, ", ");
}

LogicalResult verifyShared(Operation *op, Type type) {
  if (elementTypeOf(type) && !getElementTypeOrSelf(type).isIndex())
    return success();
  return op->emitOpError() << "needs an integer, a float, or a vector of 2 to 4 of them, not " << type;
}

LogicalResult verifySquare(Operation *op, VectorType matrix) {
  int64_t size = matrix.getDimSize(0);
  if (size >= 2 && size <= 4 && size == matrix.getDimSize(1))
    return success();
  return op->emitOpError() << "needs a matrix of 2x2, 3x3 or 4x4, not " << matrix;
}

LogicalResult verifyPacking(Operation *op, Type type, Format packed) {
  const FormatInfo &format = infoOf(packed);
  if (format.compressed || format.bytes != 4 || format.numeric == Numeric::Srgb)
    return op->emitOpError()
           << "needs a format of 32 bits without sRGB, such as rgba8, rg16_snorm or rg16f, not "
           << nameOf(packed);
  Builder builder(op->getContext());
  Type wanted =
      withLanes(format.isInteger() ? Type(builder.getI32Type()) : builder.getF32Type(), format.channels);
  if (type != wanted)
    return op->emitOpError() << "needs the type " << wanted << " for " << nameOf(packed) << ", not " << type;
  return success();
}

} // namespace

Vote kindOf(SubgroupVoteOp vote) {
  return static_cast<Vote>(llvm::find(kVotes, vote.getKind()) - kVotes.begin());
}

gpu::AllReduceOperation kindOf(SubgroupScanOp scan) {
  return *gpu::symbolizeAllReduceOperation(scan.getKind());
}

uint32_t distanceOf(QuadSwapOp swap) {
  return 1 + (llvm::find(kDirections, swap.getDirection()) - kDirections.begin());
}

LogicalResult MatmulOp::inferReturnTypes(MLIRContext *, std::optional<Location> location, ValueRange operands,
                                         DictionaryAttr, OpaqueProperties, RegionRange,
                                         SmallVectorImpl<Type> &types) {
  auto x = dyn_cast<VectorType>(operands[0].getType());
  auto y = dyn_cast<VectorType>(operands[1].getType());
  if (!x || !y || x.getRank() == 0 || y.getRank() == 0 || x.getRank() + y.getRank() < 3)
    return emitOptionalError(location, "'texel.matmul' needs a matrix, and a matrix or a vector; texel.dot ",
                             "takes two vectors");
  if (x.getShape().back() != y.getShape().front() || x.getElementType() != y.getElementType())
    return emitOptionalError(location, "'texel.matmul' cannot multiply ", x, " by ", y,
                             ": the first needs a column for each row of the second, of the same type");
  SmallVector<int64_t> shape(x.getShape().drop_back());
  llvm::append_range(shape, y.getShape().drop_front());
  types.push_back(VectorType::get(shape, x.getElementType()));
  return success();
}

LogicalResult DeterminantOp::verify() { return verifySquare(*this, getX().getType()); }
LogicalResult InverseOp::verify() { return verifySquare(*this, getX().getType()); }
LogicalResult PackOp::verify() { return verifyPacking(*this, getValue().getType(), getFormat()); }
LogicalResult UnpackOp::verify() { return verifyPacking(*this, getType(), getFormat()); }

LogicalResult SubgroupScanOp::verify() {
  if (failed(verifyShared(*this, getType())))
    return failure();
  if (isa<FloatType>(getElementTypeOrSelf(getType())))
    return verifyWord(*this, getKind(), {"add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"});
  return verifyWord(*this, getKind(), {"add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor"});
}

LogicalResult SubgroupVoteOp::verify() {
  if (failed(verifyWord(*this, getKind(), kVotes)))
    return failure();
  if (kindOf(*this) != Vote::Equal && !getValue().getType().isInteger(1))
    return emitOpError() << "needs an i1 for '" << getKind() << "', not " << getValue().getType();
  return verifyShared(*this, getValue().getType());
}

LogicalResult QuadSwapOp::verify() {
  return failure(failed(verifyWord(*this, getDirection(), kDirections)) ||
                 failed(verifyShared(*this, getType())));
}

} // namespace texel
