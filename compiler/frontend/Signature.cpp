// What a kernel or a pipeline takes.
#include "compiler/frontend/Attributes.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Chains.h"
#include "compiler/frontend/Check.h"
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Indirect.h"
#include "compiler/frontend/Parse.h"
#include "compiler/frontend/UpstreamForm.h"
#include "compiler/frontend/Vectors.h"

namespace texel {
namespace {

LogicalResult checkImageShape(Location location, const Argument &image) {
  size_t rank = image.shape.size();
  size_t least = image.imageKind == ImageKind::Plain ? 1 : image.imageKind == ImageKind::Array ? 2 : 3;
  if (rank < least || rank > 3)
    return emitError(location) << "an image of kind " << nameOf(image.imageKind) << " needs rank "
                               << (least == 3 ? "3" : cat(least, " to 3")) << ", not " << rank
                               << "; leave the memory space out to make a buffer";
  if (llvm::is_contained(image.shape, 0))
    return emitError(location, "an image cannot be empty; give each dimension a size of at least 1, or '?'");
  if (image.imageKind != ImageKind::Cube && image.imageKind != ImageKind::CubeArray)
    return success();
  int64_t faces = image.shape[0];
  if (faces != kDynamic && (image.imageKind == ImageKind::Cube ? faces != 6 : faces % 6 != 0))
    return emitError(location, "a cube has 6 faces in its first dimension, and a cube array a multiple of 6");
  if (image.shape[1] != image.shape[2] && image.shape[1] != kDynamic && image.shape[2] != kDynamic)
    return emitError(location, "a cube's faces are square; give both dimensions one size");
  return success();
}

FailureOr<Argument> describeArgument(FunctionOpInterface function, unsigned position,
                                     const std::map<std::string, Format> &formats) {
  BlockArgument value = function.getArgument(position);
  std::string name = argumentName(function, position);
  Argument argument;
  if (auto type = dyn_cast<MemRefType>(value.getType())) {
    std::optional<Format> format;
    for (const auto &[key, chosen] : formats)
      if (namesArgument(key, function, position))
        format = chosen;
    FailureOr<Argument> described = describeMemref(value.getLoc(), type, format);
    if (failed(described))
      return failure();
    argument = *described;
    Access access = accessOf(value);
    argument.read = isHostFunction(function) ? access.readFirst : access.read;
    argument.written = access.written();
    argument.sampled = access.sampled;
    if (argument.written && argument.kind == ArgumentKind::Image && infoOf(argument.format).compressed)
      return emitError(value.getLoc()) << "'" << name << "' is written, but " << nameOf(argument.format)
                                       << " is compressed; give it an uncompressed format";
    if (argument.written && (spaceOf(type) == Space::Uniform || spaceOf(type) == Space::PushConstant))
      return emitError(value.getLoc())
             << "'" << name << "' is written, but its memory space is read-only; leave the space out";
  } else {
    Type element = value.getType();
    if (isWide(element) && !vectorShapeOf(element).empty()) {
      argument.shape = vectorShapeOf(element).vec();
      element = getElementTypeOrSelf(element);
    }
    if (!elementTypeOf(element))
      return emitError(value.getLoc()) << "a parameter is a signless scalar, or a vector of them; pass "
                                       << value.getType() << " in a memref";
    argument.location = locate(value.getLoc());
    argument.element = *elementTypeOf(element);
    argument.read = !value.use_empty();
  }
  argument.name = name;
  return argument;
}

/// `openEntry` has made each result a memref.
LogicalResult describeResults(FunctionOpInterface entry, const std::map<std::string, Format> &formats,
                              Signature &signature) {
  for (auto [position, type] : llvm::enumerate(entry.getResultTypes())) {
    auto log = entry.getResultAttrOfType<StringAttr>(position, attr::kLog);
    std::string name = log ? log.str() : cat("result", position);
    if (std::optional<uint32_t> taken = findArgument(signature, name))
      return emitError(entry.getArgument(*taken).getLoc())
             << "'" << name << "' is the name of one of the program's results; rename this argument";
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref)
      return entry.emitError("run texel-select-entry on the whole file, which makes each result a memref");
    auto format = formats.find(name);
    FailureOr<Argument> result =
        describeMemref(entry.getLoc(), MemRefType::Builder(memref).setLayout({}),
                       format == formats.end() ? std::nullopt : std::optional(format->second));
    if (failed(result))
      return failure();
    result->name = name;
    result->written = true;
    result->mips = entry.getResultAttr(position, attr::kMips) != nullptr;
    if (result->mips && (result->kind != ArgumentKind::Image || result->imageKind == ImageKind::Multisample))
      return entry.emitError() << "texel.mips on '" << name << "' needs an image that is not multisampled";
    result->role = log ? ArgumentRole::Log : ArgumentRole::Result;
    signature.arguments.push_back(*result);
  }
  if (auto prints = entry->getAttrOfType<ArrayAttr>(attr::kPrints))
    for (Attribute print : llvm::make_filter_range(prints, llvm::IsaPred<PrintAttr>))
      signature.prints.push_back(cast<PrintAttr>(print).getValue());
  return success();
}

bool isRunnerMain(FunctionOpInterface entry) {
  return isUpstreamHost(entry) && llvm::all_of(llvm::seq(entry.getNumArguments()), [&](unsigned position) {
           return entry.getArgAttr(position, attr::kAllocated);
         });
}

/// As typed: the lanes of a wide element are not counted.
size_t rankOf(FunctionOpInterface kernel, uint32_t memref) {
  return cast<MemRefType>(kernel.getArgument(memref).getType()).getRank();
}

GridRule defaultGrid(FunctionOpInterface kernel, const Signature &signature) {
  if (!signature.observesWorkgroup && !reachesOperation(kernel, llvm::IsaPred<gpu::GlobalIdOp>))
    return {.size = Dim3{1, 1, 1}};
  for (auto [position, argument] : llvm::enumerate(signature.arguments))
    if (argument.written) {
      bool usable = rankOf(kernel, position) <= 3 && accessOf(kernel.getArgument(position)).stored;
      return usable ? GridRule{position, {}} : GridRule{};
    }
  return {};
}

/// It depends on the source alone, so that no flag can change it.
Dim3 defaultWorkgroup(FunctionOpInterface kernel, const Signature &signature) {
  const GridRule &grid = signature.grid;
  bool flat = grid.argument ? rankOf(kernel, *grid.argument) <= 1
                            : !grid.size || ((*grid.size)[1] == 1 && (*grid.size)[2] == 1);
  bool usesRows = reachesOperation(kernel, [](Operation *op) {
    auto axis = op->getAttrOfType<gpu::DimensionAttr>("dimension");
    return axis && axis.getValue() != gpu::Dimension::x;
  });
  return flat && !usesRows ? Dim3{64, 1, 1} : Dim3{16, 8, 1};
}

} // namespace

bool isRowMajor(MemRefType type) {
  auto strided = dyn_cast<StridedLayoutAttr>(type.getLayout());
  if (!strided)
    return type.getLayout().isIdentity();
  int64_t stride = 1;
  bool fits = ShapedType::isDynamic(strided.getOffset()) || strided.getOffset() == 0;
  for (auto [given, size] : llvm::reverse(llvm::zip(strided.getStrides(), type.getShape()))) {
    fits &= ShapedType::isDynamic(given) || given == stride;
    stride =
        ShapedType::isDynamic(size) || ShapedType::isDynamic(stride) ? ShapedType::kDynamic : stride * size;
  }
  return fits;
}

FailureOr<Argument> describeMemref(Location location, MemRefType type, std::optional<Format> format) {
  if (failed(checkMemrefType(location, type)))
    return failure();
  Argument argument;
  argument.location = locate(location);
  argument.kind = isImage(type) ? ArgumentKind::Image : ArgumentKind::Buffer;
  argument.element = *elementTypeOf(asStored(type).getElementType());
  for (int64_t size : asStored(type).getShape())
    argument.shape.push_back(ShapedType::isDynamic(size) ? kDynamic : size);
  if (llvm::is_contained({Space::Workgroup, Space::Private, Space::Function}, spaceOf(type)))
    return emitError(location,
                     "the host cannot pass workgroup or private memory; allocate it inside the kernel");
  if (!isRowMajor(type))
    return emitError(location,
                     "an argument is row-major; leave its layout out, and take a view inside the kernel");
  if (argument.kind == ArgumentKind::Buffer) {
    if (format)
      return emitError(location, "--format names this buffer, but only images have formats");
    return argument;
  }

  argument.imageKind = viewOf(type).getKind();
  if (!losslessFormat(argument.element))
    return emitError(location) << "no image format holds " << type.getElementType()
                               << "; use a buffer, or lanes of at most 32 bits";
  argument.format = format.value_or(viewOf(type).getFormat().value_or(*losslessFormat(argument.element)));
  if (infoOf(argument.format).isInteger() == argument.element.isFloat())
    return emitError(location) << "the format " << nameOf(argument.format) << " holds "
                               << (argument.element.isFloat() ? "integers" : "floats")
                               << ", but the element is " << type.getElementType()
                               << "; use a format such as " << nameOf(*losslessFormat(argument.element));
  if (failed(checkImageShape(location, argument)))
    return failure();
  return argument;
}

FailureOr<Signature> signatureOf(FunctionOpInterface function, const std::map<std::string, Format> &formats) {
  if (failed(checkFunction(function)))
    return failure();
  Signature signature;
  signature.name = function.getName();
  signature.location = locate(function.getLoc());
  signature.isPipeline = isHostFunction(function);
  if (function.getNumResults() != 0 && !signature.isPipeline)
    return function.emitError(
        "a kernel returns nothing; store its results to a memref argument, or mark a helper 'private'");
  for (unsigned i = 0; i < function.getArgumentTypes().size(); ++i) {
    FailureOr<Argument> argument = describeArgument(function, i, formats);
    if (failed(argument))
      return failure();
    signature.arguments.push_back(*argument);
  }
  // A previous frame has the format that --format gives its source.
  for (unsigned i = 0; i < signature.arguments.size(); ++i)
    if (auto name = function.getArgAttrOfType<StringAttr>(i, "texel.previous"))
      if (auto source = findArgument(signature, name.getValue()); source && !formats.empty())
        signature.arguments[i].format = signature.arguments[*source].format;
  for (unsigned i = 0; i < signature.arguments.size(); ++i)
    if (failed(readArgumentAttributes(function, i, signature)))
      return failure();
  shareChainsWithPrevious(signature);
  if (signature.isPipeline) {
    signature.isRunnerMain = isRunnerMain(function);
    if (failed(describeResults(function, formats, signature)))
      return failure();
    return signature;
  }

  if (failed(readLaunchAttributes(function, signature)))
    return failure();
  signature.observesWorkgroup = observesWorkgroup(function);
  if (std::optional<IndirectGrid> indirect = indirectGridOf(function))
    signature.grid = {.indirect = indirect};
  if (signature.grid == GridRule{})
    signature.grid = defaultGrid(function, signature);
  if (std::optional<uint32_t> memref = signature.grid.argument)
    signature.grid.laneRank = signature.arguments[*memref].shape.size() - rankOf(function, *memref) +
                              (signature.arguments[*memref].lanesLast ? 1 : 0);
  if (signature.observesWorkgroup && !signature.workgroup)
    signature.workgroup = defaultWorkgroup(function, signature);
  return signature;
}

} // namespace texel
