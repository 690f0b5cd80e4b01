#include "compiler/passes/spirv/Resources.h"

#include "compiler/emit/MarkedCalls.h"
#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/interface/Passes.h"
#include "compiler/passes/interface/Slots.h"
#include "compiler/passes/vectors/Quads.h"

namespace texel {
namespace {

/// Larger uniform buffers exist, but a declared array need not be larger than any that is used.
constexpr uint32_t kMaxUniformBytes = 65536;

spirv::StorageClass storageOf(MLIRContext *context, Space space) {
  return cast<spirv::StorageClassAttr>(spaceAttribute(context, space)).getValue();
}

spirv::StorageClass storageOf(BindingKind kind) {
  return kind == BindingKind::StorageBuffer   ? spirv::StorageClass::StorageBuffer
         : kind == BindingKind::UniformBuffer ? spirv::StorageClass::Uniform
                                              : spirv::StorageClass::UniformConstant;
}

/// Each block is a type of its own: GLSL cannot name two variables of one block type as the user did.
Type blockOf(const std::string &name, ArrayRef<Type> members, ArrayRef<uint32_t> offsets) {
  MLIRContext *context = members[0].getContext();
  spirv::StructType::StructDecorationInfo decoration(spirv::Decoration::Block, UnitAttr::get(context));
  // An earlier kernel may have given the name another body.
  for (std::string unique = name + "_block";; unique += "_")
    if (auto block = spirv::StructType::getIdentified(context, unique);
        succeeded(block.trySetBody(members, offsets, {}, decoration)))
      return block;
}

std::optional<Sampler> samplerOf(ImageInstructionOp instruction) {
  if (!instruction.getFilter())
    return std::nullopt;
  return Sampler{*instruction.getFilter(), instruction.getEdge().value_or(Edge::Clamp),
                 instruction.getCompare()};
}

bool sharesMemory(BlockArgument buffer) {
  func::FuncOp kernel = kernelOf(buffer);
  return llvm::any_of(llvm::seq(kernel.getNumArguments()), [&](unsigned position) {
    auto original = kernel.getArgAttrOfType<IntegerAttr>(position, attr::kViewOf);
    return original && (position == buffer.getArgNumber() || original.getInt() == buffer.getArgNumber());
  });
}

template <class Effect> bool anyUserHas(Value memref) {
  return llvm::any_of(memref.getUsers(),
                      [&](Operation *user) { return isAtomic(user) || hasEffect<Effect>(user, memref); });
}

} // namespace

SpirvWriter::Variable Resources::bind(Binding binding, Type type, BlockArgument argument) {
  SmallVector<NamedAttribute> attributes;
  auto decorate = [&](bool wanted, StringRef decoration) {
    if (wanted)
      attributes.emplace_back(decoration, writer_.getUnitAttr());
  };
  bool isOfArgument =
      argument && binding.role != BindingRole::Parameters && binding.role != BindingRole::Sampler;
  binding.read = !isOfArgument || anyUserHas<MemoryEffects::Read>(argument);
  binding.written = isOfArgument && anyUserHas<MemoryEffects::Write>(argument);
  if (binding.kind == BindingKind::StorageImage || binding.kind == BindingKind::StorageBuffer) {
    bool aliased = hasAttribute(argument, attr::kAliased);
    decorate(!binding.written && !aliased, "non_writable");
    decorate(!binding.read, "non_readable");
    // Arguments never overlap where one is written, so a driver may cache loads and move them past stores.
    decorate(true, aliased || (binding.written && sharesMemory(argument)) ? "aliased" : "restrict");
    // Under the Vulkan memory model each access says this for itself.
    bool isVolatile = hasAttribute(argument, attr::kVolatile);
    decorate(!writer_.usesMemoryModel() && (isVolatile || hasAttribute(argument, attr::kCoherent)),
             "coherent");
  }
  spirv::StorageClass storage = storageOf(binding.kind);
  SpirvWriter::Variable variable = writer_.declare(binding.name, type, storage, attributes);
  if (storage == spirv::StorageClass::UniformConstant)
    binding.name = variable.symbol.getValue();
  shader_.bindings.push_back(std::move(binding));
  owners_.push_back(argument);
  declarations_.push_back(variable.declaration);
  return variable;
}

void Resources::markVolatile(const SpirvWriter::Variable &variable, BlockArgument argument) {
  // The serialiser does not know this decoration.
  if (hasAttribute(argument, attr::kVolatile) && !writer_.usesMemoryModel() &&
      shader_.bindings.back().kind != BindingKind::CombinedImageSampler &&
      shader_.bindings.back().kind != BindingKind::SampledImage)
    writer_.instruction(spv::Op::OpDecorate, {},
                        {writer_.addressOf(variable), static_cast<uint32_t>(spv::Decoration::Volatile)});
}

Type Resources::imageType(const Binding &binding) {
  const FormatInfo &format = infoOf(binding.format);
  bool storage = binding.kind == BindingKind::StorageImage;
  ViewType view = binding.view;
  bool flat = view == ViewType::D1 || view == ViewType::D1Array;
  bool cube = view == ViewType::Cube || view == ViewType::CubeArray;
  if (flat)
    writer_.require(storage ? Capability::Image1D : Capability::Sampled1D);
  if (view == ViewType::CubeArray)
    writer_.require(storage ? Capability::ImageCubeArray : Capability::SampledCubeArray);
  if (storage && binding.multisampled)
    writer_.require(Capability::StorageImageMultisample);
  if (storage && format.extended)
    writer_.require(Capability::StorageImageExtendedFormats);

  Type lane = format.numeric == Numeric::Sint ? Type(writer_.getIntegerType(32, true))
              : format.isInteger()            ? Type(writer_.getI32Type())
                                              : Type(writer_.getF32Type());
  auto image = spirv::ImageType::get(
      lane,
      flat                   ? spirv::Dim::Dim1D
      : cube                 ? spirv::Dim::Cube
      : view == ViewType::D3 ? spirv::Dim::Dim3D
                             : spirv::Dim::Dim2D,
      binding.sampler.compare ? spirv::ImageDepthInfo::IsDepth : spirv::ImageDepthInfo::NoDepth,
      view >= ViewType::D1Array ? spirv::ImageArrayedInfo::Arrayed : spirv::ImageArrayedInfo::NonArrayed,
      binding.multisampled ? spirv::ImageSamplingInfo::MultiSampled : spirv::ImageSamplingInfo::SingleSampled,
      storage ? spirv::ImageSamplerUseInfo::NoSampler : spirv::ImageSamplerUseInfo::NeedSampler,
      static_cast<spirv::ImageFormat>(storage ? format.spirv : 0));
  return binding.kind == BindingKind::CombinedImageSampler ? spirv::SampledImageType::get(image)
                                                           : Type(image);
}

const SpirvWriter::Variable &Resources::samplerFor(const Binding &image, BlockArgument argument) {
  std::optional<DescriptorSlot> slot = placementOf(argument, writer_.lowering().choices).samplerSlot;
  // The border's colour has the type of the texels.
  bool hasIntegerBorder = image.sampler.edge == Edge::Zero && infoOf(image.format).isInteger();
  auto [known, isNew] = samplers_.try_emplace({slot, image.sampler, hasIntegerBorder});
  if (!isNew)
    return known->second;
  auto standIn = spirv::StructType::getIdentified(writer_.getContext(), marked::kSampler);
  (void)standIn.trySetBody(writer_.getI32Type());
  Binding binding{.name = image.name + "_sampler",
                  .role = BindingRole::Sampler,
                  .argument = image.argument,
                  .kind = BindingKind::Sampler,
                  .format = image.format,
                  .sampler = image.sampler};
  return known->second = bind(binding, standIn, argument);
}

void Resources::declareImage(BlockArgument image) {
  ImageAttr settings = imageOf(image);
  BindingKind kind = settings.getMode() != ImageMode::Fetch ? BindingKind::StorageImage
                     : placementOf(image, writer_.lowering().choices).samplerApart
                         ? BindingKind::SampledImage
                         : BindingKind::CombinedImageSampler;
  // Those with a sampler go first, so that the others can share their bindings.
  SmallVector<ImageInstructionOp> instructions;
  for (bool sampled : {true, false})
    image.getOwner()->walk([&](ImageInstructionOp instruction) {
      if (instruction.getImage() == image && instruction.getFilter().has_value() == sampled)
        instructions.push_back(instruction);
    });

  SmallVector<std::pair<Binding, SpirvWriter::Variable>, 1> declared;
  for (ImageInstructionOp instruction : instructions) {
    std::optional<Sampler> sampler = samplerOf(instruction);
    Binding binding{.name = argumentName(image),
                    .argument = image.getArgNumber(),
                    .kind = kind,
                    .format = *settings.getFormat(),
                    .view = instruction.getView(),
                    .multisampled = settings.getKind() == ImageKind::Multisample,
                    .sampler = sampler.value_or(Sampler{})};
    auto *shared = llvm::find_if(declared, [&](const auto &known) {
      return known.first.view == binding.view &&
             (sampler && kind == BindingKind::CombinedImageSampler
                  ? known.first.sampler == *sampler
                  : isMemoryEffectFree(instruction) ||
                        known.first.sampler.compare.has_value() == binding.sampler.compare.has_value());
    });
    if (shared == declared.end()) {
      SpirvWriter::Variable variable = bind(binding, imageType(binding), image);
      markVolatile(variable, image);
      shared = &declared.emplace_back(binding, variable);
    }
    images_[instruction] = {shared->second};
    if (sampler && kind == BindingKind::SampledImage)
      images_[instruction].sampler = samplerFor(binding, image);
  }
}

void Resources::requireStorage(Type element, Space space) {
  writer_.use(element, false);
  unsigned width = getElementTypeOrSelf(element).getIntOrFloatBitWidth();
  if (width >= 32)
    return;
  if (space == Space::PushConstant)
    writer_.require(width == 8 ? Capability::StoragePushConstant8 : Capability::StoragePushConstant16);
  else if (space == Space::Uniform)
    writer_.require(width == 8 ? Capability::UniformAndStorageBuffer8BitAccess
                               : Capability::UniformAndStorageBuffer16BitAccess);
  else
    writer_.require(width == 8 ? Capability::StorageBuffer8BitAccess : Capability::StorageBuffer16BitAccess);
}

void Resources::declareBuffer(BlockArgument buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  Space space = spaceOf(type);
  Binding binding{.name = argumentName(buffer),
                  .argument = buffer.getArgNumber(),
                  .kind = space == Space::Uniform ? BindingKind::UniformBuffer : BindingKind::StorageBuffer};
  if (auto role = kernelOf(buffer).getArgAttrOfType<RoleAttr>(binding.argument, attr::kRole)) {
    binding.role = role.getValue();
    binding.argument = 0;
  } else if (ImageAttr image = imageOf(buffer)) {
    binding.format = *image.getFormat();
  }
  if (auto original = kernelOf(buffer).getArgAttrOfType<IntegerAttr>(buffer.getArgNumber(), attr::kViewOf))
    binding.argument = original.getInt();
  Type element = type.getElementType();
  requireStorage(element, space);
  uint32_t stride = elementTypeOf(element)->bytes();
  Type array = spirv::RuntimeArrayType::get(element, stride);
  if (space == Space::Uniform) {
    uint32_t most = std::min(writer_.lowering().target.limits.uniformBufferBytes, kMaxUniformBytes) / stride;
    array = spirv::ArrayType::get(element, type.hasStaticShape() ? type.getNumElements() : most, stride);
  }
  SpirvWriter::Variable variable = bind(binding, blockOf(binding.name, array, 0), buffer);
  markVolatile(variable, buffer);
  memories_[buffer] = {variable, {}, {0U, std::nullopt}};
}

void Resources::declareTable(memref::GetGlobalOp table) {
  auto global = symbols_.lookupNearestSymbolFrom<memref::GlobalOp>(table, table.getNameAttr());
  auto values = llvm::to_vector(cast<DenseElementsAttr>(global.getInitialValueAttr()).getValues<Attribute>());
  Type element = table.getType().getElementType();
  Memory &memory = memories_[table];
  // Only a table whose i64s have become words is longer than an instruction can be.
  memory.inPairs = std::ssize(values) > kMaxTableElements;
  if (memory.inPairs) {
    auto pair = VectorType::get({2}, element);
    for (size_t i = 0; i < values.size() / 2; ++i)
      values[i] = DenseElementsAttr::get(pair, ArrayRef(values).slice(2 * i, 2));
    values.truncate(values.size() / 2);
    element = pair;
  }
  memory.local = writer_.local(spirv::ArrayType::get(element, values.size()), writer_.getArrayAttr(values));
  nameValue(memory.local, table.getName());
}

void Resources::declareAllocation(Operation *op) {
  Value memref = op->getResult(0);
  auto type = cast<MemRefType>(memref.getType());
  Type element = type.getElementType();
  Type array = spirv::ArrayType::get(element, type.getNumElements());
  Space space = spaceOf(type);
  writer_.use(element, true);
  if (auto table = dyn_cast<memref::GetGlobalOp>(op)) {
    declareTable(table);
  } else if (space == Space::Function) {
    memories_[memref].local = writer_.local(array);
  } else {
    memories_[memref].variable =
        writer_.declare(nameOr(memref, space == Space::Workgroup ? "tile" : "scratch"), array,
                        storageOf(op->getContext(), space));
  }
  if (space != Space::Workgroup)
    return;
  // As in a storage buffer's layout, which bounds what Vulkan may use; a boolean takes a word.
  ElementType lanes = *elementTypeOf(element);
  uint64_t stride = (lanes.bits == 1 ? 4 : lanes.laneBytes()) * llvm::PowerOf2Ceil(lanes.lanes);
  uint32_t &total = shader_.requirements.sharedBytes;
  total = std::min<uint64_t>(llvm::alignTo(total, stride) + (stride * type.getNumElements()), UINT32_MAX);
  lastShared_ = op;
}

LogicalResult Resources::checkLimits(func::FuncOp kernel) const {
  const Target &target = writer_.lowering().target;
  if (shader_.requirements.sharedBytes > target.limits.sharedBytes)
    return lastShared_->emitError() << "the kernel needs " << shader_.requirements.sharedBytes
                                    << " bytes of workgroup memory, but the target '" << target.name
                                    << "' has " << target.limits.sharedBytes << "; use a smaller tile";
  const uint32_t limits[] = {target.limits.sampledImages, target.limits.storageImages,
                             target.limits.storageBuffers, target.limits.uniformBuffers};
  // A sampler alone has the same limit, and there are no more of them than a combined image would need.
  auto kindOf = [](const Binding &binding) {
    return binding.kind == BindingKind::SampledImage ? BindingKind::CombinedImageSampler : binding.kind;
  };
  for (auto [kind, limit] : llvm::enumerate(limits)) {
    // The instruments' buffers exist only on the device at hand.
    auto count = llvm::count_if(shader_.bindings, [&](const Binding &binding) {
      return static_cast<size_t>(kindOf(binding)) == kind &&
             llvm::is_contained({BindingRole::Argument, BindingRole::SpilledFields, BindingRole::Parameters},
                                binding.role);
    });
    if (count > limit)
      return kernel.emitError()
             << "the kernel needs " << count << " bindings of the kind "
             << nameOf(static_cast<BindingKind>(kind)) << ", but the target '" << target.name << "' has "
             << limit
             << "; merge some arguments, bind them otherwise (--mode, --uniform), or choose a larger target";
  }
  return success();
}

LogicalResult Resources::declare(func::FuncOp kernel) {
  DenseSet<Value> measured;
  kernel.walk([&](FieldOp field) { measured.insert(kernel.getArgument(field.getArgument())); });
  for (BlockArgument argument : kernel.getArguments()) {
    if ((argument.use_empty() && !measured.contains(argument)) || hasAttribute(argument, attr::kField) ||
        hasAttribute(argument, attr::kMember))
      continue;
    writer_.setLoc(argument.getLoc());
    if (isImage(argument.getType()))
      declareImage(argument);
    else
      declareBuffer(argument);
  }
  declareBlocks(kernel);
  if (failed(assignSlots(kernel, writer_.lowering(), owners_)))
    return failure();
  for (auto [binding, declaration] : llvm::zip(shader_.bindings, declarations_)) {
    declaration->setAttr("descriptor_set",
                         writer_.getI32IntegerAttr(static_cast<int32_t>(binding.slot->set)));
    declaration->setAttr("binding", writer_.getI32IntegerAttr(static_cast<int32_t>(binding.slot->binding)));
  }
  kernel.walk([&](Operation *op) {
    writer_.setLoc(op->getLoc());
    if (isa<memref::AllocaOp, memref::AllocOp, memref::GetGlobalOp>(op))
      declareAllocation(op);
  });
  return checkLimits(kernel);
}

Value Resources::lengthOf(BlockArgument buffer) {
  const Argument &declared = writer_.lowering().kernel.signature.arguments[buffer.getArgNumber()];
  uint32_t bytes =
      declared.element.bytes() * elementCount({declared.shape.begin() + 1, declared.shape.end()});
  uint32_t stride = elementTypeOf(getElementTypeOrSelf(buffer))->bytes();
  Type word = writer_.getI32Type();
  Value count = writer_.instruction(spv::Op::OpArrayLength, word,
                                    {writer_.addressOf(memories_.at(buffer).variable), 0U});
  return bytes == stride ? count : writer_.op("UDiv", word, {count, writer_.word(bytes / stride)});
}

Value Resources::constantIn(Value memref) {
  const Memory &memory = memories_.at(memref);
  return memory.isConstant ? writer_.op("mlir.referenceof", memory.variable.type, {},
                                        {{"spec_const", memory.variable.symbol}})
                           : nullptr;
}

Value Resources::pointerTo(Value memref, ValueRange indices) {
  const Memory &memory = memories_.at(memref);
  SmallVector<Value> operands = {memory.local ? memory.local : writer_.addressOf(memory.variable)};
  auto next = indices.begin();
  for (std::optional<uint32_t> member : memory.path)
    operands.push_back(member ? writer_.word(*member) : *next++);
  if (Value index = next == indices.end() ? nullptr : *next; memory.inPairs)
    operands.append({writer_.op("ShiftRightLogical", index.getType(), {index, writer_.word(1)}),
                     writer_.op("BitwiseAnd", index.getType(), {index, writer_.word(1)})});
  else if (index)
    operands.push_back(index);
  spirv::StorageClass storage = cast<spirv::PointerType>(operands[0].getType()).getStorageClass();
  return writer_.op("AccessChain", spirv::PointerType::get(getElementTypeOrSelf(memref), storage), operands);
}

} // namespace texel
