#include "compiler/frontend/Attributes.h"

#include "compiler/core/program/Encodings.h"
#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Placement.h"
#include "compiler/frontend/UpstreamForm.h"

namespace texel {
namespace {

std::optional<double> numberOf(Attribute attribute) {
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return real.getValueAsDouble();
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return integer.getValue().roundToDouble(integer.getValue().getBitWidth() > 1);
  return std::nullopt;
}

SmallVector<Attribute> itemsOf(Attribute attribute) {
  if (auto list = dyn_cast<ArrayAttr>(attribute))
    return llvm::to_vector(list.getValue());
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute); dense && dense.size() <= kMaxVectorLanes)
    return llvm::to_vector(dense.getValues<Attribute>());
  Builder builder(attribute.getContext());
  if (auto words = dyn_cast<DenseI32ArrayAttr>(attribute))
    return itemsOf(builder.getI32ArrayAttr(words));
  if (auto words = dyn_cast<DenseI64ArrayAttr>(attribute))
    return itemsOf(builder.getI64ArrayAttr(words));
  return {attribute};
}

std::optional<uint32_t> memrefNamed(const Signature &signature, Attribute attribute) {
  auto name = dyn_cast<StringAttr>(attribute);
  std::optional<uint32_t> found = name ? findArgument(signature, name.getValue()) : std::nullopt;
  return found && signature.arguments[*found].kind != ArgumentKind::Parameter ? found : std::nullopt;
}

/// Applies one attribute; returns what it should have been, if it is wrong.
std::optional<std::string> apply(StringRef key, Attribute value, Argument &argument,
                                 const Signature &signature) {
  bool parameter = argument.kind == ArgumentKind::Parameter;
  auto require = [](bool met, const std::string &need) { return met ? std::nullopt : std::optional(need); };
  if (key == "default") {
    argument.defaultValue = valueOf(value, argument.element, parameter ? argument.shape : Shape());
    return require(parameter && argument.defaultValue, "a parameter, and a value of its type");
  }
  if (key == "range") {
    SmallVector<Attribute> ends = itemsOf(value);
    if (ends.size() == 2 && numberOf(ends[0]) && numberOf(ends[1]))
      argument.range = {*numberOf(ends[0]), *numberOf(ends[1])};
    return require(parameter && argument.range && (*argument.range)[0] <= (*argument.range)[1],
                   "a parameter, and [low, high]");
  }
  if (key == "color") {
    argument.color = true;
    return require(parameter && argument.element.isFloat() && argument.element.lanes >= 3,
                   "a parameter of 3 or 4 floats");
  }
  if (key == "feed") {
    if (isSpelling<Feed>(value))
      argument.feed = *fromName<Feed>(cast<StringAttr>(value).getValue());
    return require(parameter && argument.shape.empty() && isSpelling<Feed>(value) &&
                       (argument.feed == Feed::Mouse) == (argument.element.lanes > 1),
                   R"(a scalar parameter and "time" or "frame", or a vector and "mouse")");
  }
  if (key == "previous") {
    argument.previousOf = memrefNamed(signature, value);
    const Argument *other = argument.previousOf ? &signature.arguments[*argument.previousOf] : nullptr;
    return require(other && other != &argument && other->kind == argument.kind &&
                       other->element == argument.element && other->shape == argument.shape &&
                       other->format == argument.format && other->imageKind == argument.imageKind,
                   "the name of another memref argument of the same shape, element and format");
  }
  if (key == "mips") {
    argument.mips = true;
    return require(argument.kind == ArgumentKind::Image && argument.imageKind != ImageKind::Multisample,
                   "an image that is not multisampled");
  }
  if (key == "encodes") {
    argument.encodes =
        isSpelling<Format>(value) ? fromName<Format>(cast<StringAttr>(value).getValue()) : Format::Rgba8;
    return needToEncode(argument, *argument.encodes);
  }
  if (key == "aliases") {
    for (Attribute item : itemsOf(value))
      if (auto name = dyn_cast<StringAttr>(item))
        argument.aliases.push_back(name.str());
    return require(argument.aliases.size() == itemsOf(value).size(), "a list of names");
  }
  if (key == "allocated") {
    // It starts as zero, so it needs no input.
    argument.written = true;
    return require(!parameter, "a memref");
  }
  if (key == "fixed") {
    argument.fixed = true;
    return require(parameter, "a parameter");
  }
  if (key == "lanes") {
    argument.lanesLast = true;
    return require(argument.kind == ArgumentKind::Buffer && argument.element.lanes == 1 &&
                       argument.shape.size() > 1 &&
                       (argument.shape.back() == 2 || argument.shape.back() == 4),
                   "a buffer of scalars whose last dimension is 2 or 4");
  }
  if (key == "bound_for") {
    auto mode = dyn_cast<StringAttr>(value);
    return require(argument.kind == ArgumentKind::Image && mode && (mode == "fetch" || mode == "read"),
                   R"(an image, and "fetch" or "read")");
  }
  if (key == "launch_size")
    return require(!parameter, "a memref");
  if (key == "coherent" || key == "volatile")
    return require(!parameter, "a memref");
  return require(
      key == "name" && isa<StringAttr>(value),
      "to be one of texel.default, range, color, feed, previous, mips, encodes, coherent and volatile");
}

std::optional<Dim3> constantSize(gpu::KernelDim3 values) {
  Dim3 size{};
  for (auto [value, extent] : llvm::zip(std::array{values.x, values.y, values.z}, size)) {
    std::optional<int64_t> constant = getConstantIntValue(value);
    if (!constant || *constant < 1 || *constant > INT32_MAX)
      return std::nullopt;
    extent = *constant;
  }
  return size;
}

gpu::LaunchFuncOp firstLaunchOf(FunctionOpInterface kernel) {
  gpu::LaunchFuncOp first;
  SymbolTableCollection symbols;
  if (auto module = kernel->getParentOfType<ModuleOp>(); module && isa<gpu::GPUFuncOp>(kernel))
    module.walk([&](gpu::LaunchFuncOp launch) {
      if (!first && calleeOf(launch, symbols) == kernel)
        first = launch;
    });
  return first;
}

/// A launch gives the workgroup, the grid, and defaults for the parameters that it passes constants.
void readUpstreamForm(FunctionOpInterface kernel, Signature &signature) {
  signature.workgroup = statedWorkgroup(kernel);
  gpu::LaunchFuncOp launch = firstLaunchOf(kernel);
  if (!launch)
    return;
  std::optional<Dim3> threads = constantSize(launch.getBlockSizeOperandValues());
  if (!signature.workgroup)
    signature.workgroup = threads;
  if (std::optional<Dim3> grid = constantSize(launch.getGridSizeOperandValues());
      grid && signature.workgroup) {
    for (auto [extent, size] : llvm::zip(*grid, *signature.workgroup))
      extent = std::min<uint64_t>(uint64_t{extent} * size, INT32_MAX);
    signature.grid.size = grid;
  }
  for (auto [operand, argument] : llvm::zip(launch.getKernelOperands(), signature.arguments))
    if (Attribute constant; !argument.defaultValue && matchPattern(operand, m_Constant(&constant)))
      argument.defaultValue = valueOf(constant, argument.element, argument.shape);
}

} // namespace

std::optional<Dim3> sizeIn(Attribute attribute) {
  SmallVector<Attribute> items = itemsOf(attribute);
  Dim3 size = {1, 1, 1};
  if (items.empty() || items.size() > 3)
    return std::nullopt;
  for (auto [item, extent] : llvm::zip(items, size)) {
    std::optional<double> number = isa<IntegerAttr>(item) ? numberOf(item) : std::nullopt;
    if (!number || *number < 1 || *number > INT32_MAX)
      return std::nullopt;
    extent = static_cast<uint32_t>(*number);
  }
  return size;
}

std::optional<Array> valueOf(Attribute attribute, ElementType element, const Shape &shape) {
  SmallVector<Attribute> items = itemsOf(attribute);
  // A matrix may be a list of rows.
  for (size_t level = 1; level < shape.size(); ++level)
    for (Attribute row : std::exchange(items, {}))
      items.append(itemsOf(row));
  size_t lanes = element.lanes * elementCount(shape);
  if (items.size() != 1 && items.size() != lanes)
    return std::nullopt;
  Array value = zeroArray(element, shape);
  for (size_t lane = 0; lane < lanes; ++lane) {
    Attribute item = items[lane % items.size()];
    std::optional<double> number = numberOf(item);
    if (!number || (!element.isFloat() && *number != std::trunc(*number)))
      return std::nullopt;
    // A double cannot hold every i64.
    auto integer = dyn_cast<IntegerAttr>(item);
    bool wide = integer && !element.isFloat() && element.bits == 64 && integer.getValue().getBitWidth() == 64;
    setLaneBits(value, lane, wide ? integer.getValue().getZExtValue() : fromNumber(element, *number));
  }
  return value;
}

LogicalResult readArgumentAttributes(FunctionOpInterface function, unsigned position, Signature &signature) {
  for (NamedAttribute attribute : function.getArgAttrs(position)) {
    StringRef key = attribute.getName().getValue();
    if (isPlacementAttribute(key) || !key.consume_front("texel."))
      continue;
    Argument &argument = signature.arguments[position];
    if (std::optional<std::string> need = apply(key, attribute.getValue(), argument, signature))
      return emitError(function.getArgument(position).getLoc())
             << "texel." << key << " on '" << argument.name << "' needs " << *need;
  }
  return checkPlacement(function, position, signature.arguments[position]);
}

LogicalResult readLaunchAttributes(FunctionOpInterface kernel, Signature &signature) {
  readUpstreamForm(kernel, signature);
  for (NamedAttribute attribute : kernel->getAttrs()) {
    StringRef key = attribute.getName().getValue();
    if (key == "texel.workgroup") {
      signature.workgroup = sizeIn(attribute.getValue());
      if (!signature.workgroup)
        return kernel.emitError("texel.workgroup needs 1 to 3 positive sizes, as in [16, 8]");
    } else if (key == "texel.grid") {
      signature.grid = {memrefNamed(signature, attribute.getValue()), sizeIn(attribute.getValue())};
      if (!signature.grid.size &&
          (!signature.grid.argument ||
           cast<MemRefType>(kernel.getArgument(*signature.grid.argument).getType()).getRank() > 3))
        return kernel.emitError(
            R"(texel.grid needs the name of a memref argument of rank 3 or less, as in "src", )"
            "or 1 to 3 positive sizes, as in [512, 512]");
    } else if (key == "texel.shader") {
      Attribute stated = kernel->getAttr("texel.workgroup");
      signature.localSize = stated ? sizeIn(stated) : std::nullopt;
      if (!signature.localSize)
        return kernel.emitError("texel.shader needs a texel.workgroup beside it, as in [16, 8]");
    } else if (key.starts_with("texel.") && !isa<KernelAttr, LaunchAttr>(attribute.getValue())) {
      return kernel.emitError()
             << "unknown attribute '" << key
             << "'; a function takes texel.grid, texel.workgroup, texel.shader and texel.pipeline";
    }
  }
  return success();
}

} // namespace texel
