// The rules of SPIR-V and Vulkan for image instructions that hold on every target, checked at the user's
// line.
#include "compiler/dialect/Texel.h"

namespace texel {
namespace {

ImageKind kindOf(MemRefType image) { return viewOf(image).getKind(); }

LogicalResult verifyImage(Operation *op, MemRefType image) {
  if (!isImage(image) || image.getRank() < 1 || image.getRank() > 3)
    return op->emitOpError("needs an image: a memref of rank 1 to 3 in #texel.image");
  return success();
}

LogicalResult verifyType(Operation *op, StringRef what, Value value, Type expected) {
  if (value && value.getType() != expected)
    return op->emitOpError() << "needs " << what << " of type " << expected << ", not " << value.getType();
  return success();
}

LogicalResult verifyOffset(Operation *op, MemRefType image, Value offset) {
  return verifyType(op, "an offset", offset,
                    withLanes(IntegerType::get(op->getContext(), 32), spatialRank(image)));
}

template <class Op> LogicalResult verifyLookup(Op op) {
  MemRefType image = op.getImage().getType();
  if (failed(verifyImage(op, image)))
    return failure();
  ImageKind kind = kindOf(image);
  if (kind == ImageKind::Multisample)
    return op.emitOpError("cannot filter a multisampled image; load its samples by their index in z");
  if (kind != ImageKind::Plain && image.getRank() < (kind == ImageKind::Array ? 2 : 3))
    return op.emitOpError() << "needs all the dimensions of an image of kind " << nameOf(kind)
                            << "; cast this view to a plain image first";
  bool layered = kind == ImageKind::Array || kind == ImageKind::CubeArray;
  if (layered != static_cast<bool>(op.getLayer()))
    return op.emitOpError(layered ? "needs a 'layer' for an array image"
                                  : "takes a 'layer' only for an array image");
  if (op.getOffset() && isCube(image))
    return op.emitOpError("takes no offset on a cube: its faces share no texel grid");
  if (op.getCompare().has_value() != static_cast<bool>(op.getReference()))
    return op.emitOpError("needs both a comparison and a reference, or neither");
  if (op.getCompare() && !isa<FloatType>(getElementTypeOrSelf(image.getElementType())))
    return op.emitOpError("compares depths, so it needs an image of floats");
  if (op.getCompare() && kind == ImageKind::Plain && image.getRank() == 3)
    return op.emitOpError("cannot compare depths in a 3D image; use 'kind = array'");
  Type point = withLanes(Float32Type::get(op.getContext()), coordinateLanes(image));
  return failure(failed(verifyType(op, "a coordinate", op.getCoordinate(), point)) ||
                 failed(verifyOffset(op, image, op.getOffset())));
}

template <class Op> Type valueTypeOf(Op op) {
  return op.getCompare() ? Float32Type::get(op.getContext()) : op.getImage().getType().getElementType();
}

} // namespace

LogicalResult SampleOp::verify() {
  if (failed(verifyLookup(*this)))
    return failure();
  MemRefType image = getImage().getType();
  if (!isa<FloatType>(getElementTypeOrSelf(image.getElementType())) && filterOf(image) == Filter::Linear)
    return emitOpError("cannot filter integers; give the image 'filter = nearest'");
  if (static_cast<bool>(getGradX()) != static_cast<bool>(getGradY()))
    return emitOpError("needs both gradients, or neither");
  if (getLod() && getGradX())
    return emitOpError("takes 'lod' or 'grad', not both");
  Type point = getCoordinate().getType();
  return failure(failed(verifyType(*this, "a gradient", getGradX(), point)) ||
                 failed(verifyType(*this, "a gradient", getGradY(), point)) ||
                 failed(verifyType(*this, "a result", getResult(), valueTypeOf(*this))));
}

LogicalResult GatherOp::verify() {
  if (failed(verifyLookup(*this)))
    return failure();
  MemRefType image = getImage().getType();
  if (spatialRank(image) != 2)
    return emitOpError("needs a 2D image, an array of them, or a cube");
  if (getComponent() > 3)
    return emitOpError("needs a component from 0 to 3");
  if (getComponent() != 0 && getCompare())
    return emitOpError("takes no component with 'compare': depth is the first");
  if (getOffsets() && getOffset())
    return emitOpError("takes 'offset' or 'offsets', not both");
  if (getOffsets() && isCube(image))
    return emitOpError("takes no offsets on a cube: its faces share no texel grid");
  if (getOffsets() && getOffsets()->size() != 8)
    return emitOpError("needs exactly four offsets");
  return verifyType(*this, "a result", getResult(), withLanes(getElementTypeOrSelf(valueTypeOf(*this)), 4));
}

LogicalResult FetchOp::verify() {
  MemRefType image = getImage().getType();
  if (failed(verifyImage(*this, image)))
    return failure();
  if (std::ssize(getIndices()) != image.getRank())
    return emitOpError() << "needs " << image.getRank() << " indices, not " << getIndices().size();
  if (getLevel() && kindOf(image) == ImageKind::Multisample)
    return emitOpError("takes no level on a multisampled image, which has only one");
  if (getSignExtend() && getZeroExtend())
    return emitOpError("takes 'sign_extend' or 'zero_extend', not both");
  if ((getSignExtend() || getZeroExtend()) && isa<FloatType>(getElementTypeOrSelf(image.getElementType())))
    return emitOpError("can extend only integers");
  return failure(failed(verifyOffset(*this, image, getOffset())) ||
                 failed(verifyType(*this, "a result", getResult(), image.getElementType())));
}

LogicalResult QuantizeOp::verify() {
  std::optional<ElementType> element = elementTypeOf(getType());
  if (!element || !losslessFormat(*element))
    return emitOpError() << "needs what an image can hold, not " << getType();
  const FormatInfo &format = infoOf(getFormat());
  if (format.compressed || format.isInteger() == element->isFloat())
    return emitOpError() << "cannot store " << getType() << " as " << nameOf(getFormat());
  return success();
}

LogicalResult SizeOp::verify() {
  MemRefType image = getImage().getType();
  if (failed(verifyImage(*this, image)))
    return failure();
  if (getDimension() >= image.getRank())
    return emitOpError() << "needs a dimension from 0 to " << image.getRank() - 1;
  if (getLevel() && kindOf(image) == ImageKind::Multisample)
    return emitOpError("takes no level on a multisampled image, which has only one");
  return success();
}

LogicalResult LevelsOp::verify() { return verifyImage(*this, getImage().getType()); }

LogicalResult LevelOp::verify() {
  MemRefType image = getImage().getType();
  if (failed(verifyImage(*this, image)))
    return failure();
  if (kindOf(image) == ImageKind::Multisample)
    return emitOpError("takes no multisampled image, which has only one level");
  return success();
}

LogicalResult SamplesOp::verify() {
  MemRefType image = getImage().getType();
  if (kindOf(image) != ImageKind::Multisample || image.getRank() != 3)
    return emitOpError("needs an image of rank 3 with 'kind = multisample'");
  return success();
}

} // namespace texel
