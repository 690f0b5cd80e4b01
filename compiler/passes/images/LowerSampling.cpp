// texel-lower-sampling: see Passes.td.
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/images/ImageLookup.h"
#include "compiler/passes/images/Passes.h"

namespace texel {
namespace {

/// Whether the view is the image itself, as it is bound.
bool isBoundImage(Value view) {
  return viewsWhole(view) &&
         viewOf(cast<MemRefType>(view.getType())).getKind() == imageOf(imageBehind(view)).getKind();
}

/// Why no sampler gives this result on any target; empty if one does.
std::string whyNoSampler(const ImageLookup &lookup, bool relaxed) {
  const FormatInfo &format = formatOf(lookup.image);
  Type element = lookup.type.getElementType();
  if (ImageMode mode = imageOf(lookup.image).getMode(); mode != ImageMode::Fetch)
    return cat(mode, " mode has no sampler");
  if (!isBoundImage(lookup.view))
    return "a sampler cannot see part of an image, or see it as another kind";
  bool readsAlpha = !lookup.compare && (lookup.gathers ? lookup.component == 3 : lanesOf(element) == 4);
  if (!lookup.cube && edgeOf(lookup.type) == Edge::Zero && readsAlpha && format.channels < 4)
    return cat("a sampler's border would have alpha 1 in ", format.format);
  if (lookup.compare && !format.depth)
    return "a sampler compares only depth formats";
  if (lookup.cube && lookup.gathers && !relaxed)
    return "devices differ in what they gather at a cube's corners";
  return {};
}

/// Null where the kernel has to do it.
FailureOr<Term> tryHardware(const ImageLookup &lookup, Lowering &lowering) {
  Location location = lookup.op->getLoc();
  std::string how = "the kernel loads and filters the texels";
  auto without = [&](const std::string &what, const std::string &missing) -> FailureOr<Term> {
    if (failed(lowering.emulate(location, what, missing, how)))
      return failure();
    return Term();
  };
  if (std::string why = whyNoSampler(lookup, lowering.choices.relaxed); !why.empty()) {
    lowering.note(NoteTopic::Emulation, location, cat(why, ": ", how));
    return Term();
  }
  Format format = formatOf(lookup.image).format;
  // The shader filtered whatever its engine binds.
  bool isVouchedFor =
      hasAttribute(lookup.image, attr::kBoundFor) && lowering.target.processor == Processor::Unknown;
  if (!lookup.gathers && lookup.filter == Filter::Linear && !isVouchedFor &&
      !lowering.target.featuresOf(format).linearFilter)
    return without(cat("a linear filter on ", format), "the format feature SAMPLED_IMAGE_FILTER_LINEAR");
  if (viewTypeOf(lookup.image, true) == ViewType::CubeArray &&
      !lowering.target.has(Capability::SampledCubeArray))
    return without("sampling an array of cubes", "SampledCubeArray");
  return sampleInHardware(lookup, lowering);
}

LogicalResult lowerLookup(Operation *op, Lowering &lowering) {
  Formula emit(op);
  HelperScope scope(emit);
  ImageLookup lookup(emit, op);
  if (int64_t lanes = lanesOf(lookup.type.getElementType()); lookup.component >= lanes)
    return op->emitOpError() << "gathers component " << lookup.component << " of an element that has "
                             << lanes << "; give the image a vector element with that channel";
  FailureOr<Term> result = tryHardware(lookup, lowering);
  if (failed(result))
    return failure();
  std::string name = argumentName(lookup.image);
  HelperText text{cat(lookup.gathers ? "gather_" : "sample_", name),
                  cat(lookup.gathers ? "Gathers from " : "Samples ", name,
                      *result ? " with the hardware's sampler." : " as a sampler would, from its texels.")};
  replaceOp(op, scope.returning(*result ? *result : sampleInSoftware(lookup), text).value());
  return success();
}

LogicalResult checkExtension(FetchOp op) {
  const FormatInfo &format = formatOf(imageBehind(op.getImage()));
  bool isSigned = format.numeric == Numeric::Sint;
  if (!(isSigned ? op.getZeroExtend() : op.getSignExtend()))
    return success();
  return op.emitOpError() << "asks for '" << (isSigned ? "zero_extend" : "sign_extend")
                          << "', but the format " << nameOf(format.format) << " is "
                          << (isSigned ? "signed" : "unsigned") << "; change the clause or the format";
}

/// The instruction that gives a dimension, or with none the count of levels; null if there is no such
/// instruction.
Term query(Formula &emit, BlockArgument image, std::optional<int64_t> dimension, Value level) {
  Type word = emit.getI32Type();
  int64_t rank = cast<MemRefType>(image.getType()).getRank();
  bool multisampled = imageOf(image).getKind() == ImageKind::Multisample;
  bool hasLevels = imageOf(image).getMode() == ImageMode::Fetch && !multisampled;
  auto levels = [&] { return ImageInstruction{spv::Op::OpImageQueryLevels, image, {}}.create(emit, word); };
  if (!hasLevels && (!dimension || level))
    return {};
  if (!dimension)
    return levels();
  if (multisampled && *dimension == 0)
    return ImageInstruction{spv::Op::OpImageQuerySamples, image, {}}.create(emit, word);
  ImageInstruction instruction{
      hasLevels ? spv::Op::OpImageQuerySizeLod : spv::Op::OpImageQuerySize, image, {}};
  if (hasLevels)
    instruction.arguments = {level ? clamp(emit(emit.cast(level, word)), 0, levels() - 1) : emit.word(0)};
  return instruction.create(emit, withLanes(word, multisampled ? 2 : rank))[rank - 1 - *dimension];
}

void lowerQuery(Operation *op, const Lowering &lowering) {
  Value view = op->getOperand(0);
  BlockArgument image = imageBehind(view);
  // Range guards are proven against the size that the host passes.
  if (!image || op->hasAttr(attr::kTestsEdge) || !isBoundImage(view) ||
      imageOf(image).getMode() == ImageMode::Buffer || !lowering.target.has(Capability::ImageQuery))
    return;
  std::optional<int64_t> dimension;
  Value level;
  if (auto size = dyn_cast<SizeOp>(op)) {
    dimension = size.getDimension();
    level = size.getLevel();
  } else if (auto dim = dyn_cast<memref::DimOp>(op)) {
    dimension = dim.getConstantIndex().value_or(-1);
  } else if (isa<SamplesOp>(op)) {
    dimension = 0;
  }
  auto type = cast<MemRefType>(image.getType());
  if (dimension && (*dimension < 0 || *dimension >= type.getRank()))
    return;
  // A shader's own tests and clamps are understood against that size too; texel-measure then asks for it.
  if (dimension && !level && lowering.kernel.signature.localSize)
    return;
  // A constant is better than any instruction.
  auto specializes = [&](const std::string &key) { return isNamed(key, image); };
  if (dimension && !level &&
      (!type.isDynamicDim(*dimension) || llvm::any_of(lowering.choices.specialize, specializes)))
    return;
  Formula emit(op);
  if (Term answer = query(emit, image, dimension, level))
    replaceOp(op, emit.cast(answer, emit.getIndexType()));
}

} // namespace

LogicalResult lowerSampling(func::FuncOp kernel, Lowering &lowering) {
  for (Operation *op : collect<Operation *>(kernel)) {
    if (isa<SampleOp, GatherOp, FetchOp>(op) && !imageBehind(op->getOperand(0)))
      return op->emitOpError("needs an image argument of the kernel, or a view of one");
    auto fetch = dyn_cast<FetchOp>(op);
    if (fetch && failed(checkExtension(fetch)))
      return failure();
    if (isa<SampleOp, GatherOp>(op)) {
      if (failed(lowerLookup(op, lowering)))
        return failure();
    } else if (isa<SizeOp, LevelsOp, SamplesOp, memref::DimOp>(op)) {
      lowerQuery(op, lowering);
    }
  }
  return success();
}

} // namespace texel
