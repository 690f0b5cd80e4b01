// Images, samplers and storage blocks.
#include "compiler/import/raise/Resources.h"

#include <algorithm>

namespace texel::importer {
namespace {

constexpr uint32_t kMaxDescriptorsInArray = 64;

/// The operands of OpTypeImage.
enum ImageOperand : uint8_t { SampledType, Dimensions, Depth, Arrayed, Multisampled, Sampled, ImageFormat };

BindingKind imageDescriptor(const Instruction &image, bool hasSampler) {
  using enum BindingKind;
  bool isStorage = image[Sampled] == 2;
  if (image[Dimensions] == spv::DimBuffer)
    return isStorage ? StorageTexelBuffer : UniformTexelBuffer;
  return isStorage ? StorageImage : hasSampler ? CombinedImageSampler : SampledImage;
}

ViewType viewTypeOf(const Instruction &image) {
  using enum ViewType;
  bool arrayed = image[Arrayed] != 0;
  switch (image[Dimensions]) {
  case spv::Dim1D:
  case spv::DimBuffer:
    return arrayed ? D1Array : D1;
  case spv::Dim3D:
    return D3;
  case spv::DimCube:
    return arrayed ? CubeArray : Cube;
  default:
    return arrayed ? D2Array : D2;
  }
}

/// The mode in which the kernel takes the descriptor that the shader did.
ImageMode ownMode(BindingKind kind) {
  if (kind == BindingKind::StorageImage)
    return ImageMode::Read;
  return kind == BindingKind::CombinedImageSampler || kind == BindingKind::SampledImage ? ImageMode::Fetch
                                                                                        : ImageMode::Buffer;
}

/// Whether it is one array of scalars, or of vectors of two or four, with no gaps.
bool isPlainArray(const std::vector<Leaf> &leaves) {
  if (leaves.size() != 1 || std::ranges::count(leaves[0].path, '.') != 1)
    return false;
  const Leaf &leaf = leaves[0];
  Type element = leaf.arrayRank == 1 ? leaf.type.inner(1) : Type::integer(1);
  return leaf.offset == 0 && !element.isBoolean() && element.shape.size() <= 1 && element.lanes() != 3 &&
         leaf.strides[0] == element.lanes() * element.bits / 8;
}

std::string aliasFor(std::string name) {
  std::ranges::replace(name, '.', '_');
  name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
  return "!" + name;
}

void overlay(Sampler &sampler, const std::map<std::string, SamplerChoice> &choices, const std::string &name) {
  auto found = choices.find(name);
  if (found == choices.end())
    return;
  sampler.filter = found->second.filter.value_or(sampler.filter);
  sampler.edge = found->second.edge.value_or(sampler.edge);
  sampler.compare = found->second.compare ? found->second.compare : sampler.compare;
}

} // namespace

Resources::Resources(Module &module, const Types &types, const Survey &survey, Id entry,
                     const Choices &choices, Draft &draft, Routine &kernel)
    : module_(module), types_(types), survey_(survey), entry_(entry), choices_(choices), draft_(draft),
      kernel_(kernel) {
  auto attempt = [&](Id variable, const auto &step) {
    try {
      step();
    } catch (const Refusal &refusal) {
      refused_[variable] = refusal.what();
    }
  };
  std::vector<Resource> all;
  std::vector<Id> pushed;
  for (const Instruction *global : module.globals()) {
    uint32_t storage = global->opcode == spv::OpVariable ? (*global)[0] : spv::StorageClassMax;
    if (storage == spv::StorageClassPushConstant)
      pushed.push_back(global->result);
    else if (storage == spv::StorageClassUniformConstant || storage == spv::StorageClassUniform ||
             storage == spv::StorageClassStorageBuffer)
      attempt(global->result, [&] { all.push_back(describe(global->result)); });
  }
  settleSlots(all);
  auto holdsParameters = [&](const Resource &resource) {
    return resource.kind == BindingKind::UniformBuffer && resource.count == 0 &&
           fitsParameters(resource.type);
  };
  for (const Resource &resource : all)
    if (!holdsParameters(resource))
      attempt(resource.variable, [&] { declare(resource); });
  for (const Resource &resource : all)
    if (holdsParameters(resource))
      declareParameters(resource.variable, &resource);
  // A module with several entry points has push constants for each.
  for (Id variable : pushed)
    if (pushed.size() == 1 || survey.isUsed(variable))
      attempt(variable, [&] { declareParameters(variable, nullptr); });
  declareSpecialisations();
}

Resource Resources::describe(Id variable) const {
  Resource resource = {module_.nameOf(variable), variable, {variable}};
  resource.set = module_.decoration(variable, spv::DecorationDescriptorSet).value_or(0);
  resource.binding = module_.decoration(variable, spv::DecorationBinding).value_or(0);
  resource.isUsed = survey_.isUsed(variable);
  resource.isWritten = survey_.writes(entry_, variable);
  const Instruction *type = &module_[module_.pointee(variable)];
  if (type->opcode == spv::OpTypeArray || type->opcode == spv::OpTypeRuntimeArray) {
    uint64_t count = type->opcode == spv::OpTypeArray ? bitsOf(module_[(*type)[1]]).value_or(0) : 0;
    if (count < 1 || count > kMaxDescriptorsInArray)
      throw Refusal(cat("an array of descriptors needs a fixed length of at most ", kMaxDescriptorsInArray,
                        "; bindless resources cannot be imported"));
    resource.count = count;
    type = &module_[(*type)[0]];
  }
  bool hasSampler = type->opcode == spv::OpTypeSampledImage;
  type = hasSampler ? &module_[(*type)[0]] : type;
  resource.type = type->result;
  if (type->opcode == spv::OpTypeImage)
    resource.kind = imageDescriptor(*type, hasSampler);
  else if (type->opcode == spv::OpTypeSampler)
    resource.kind = BindingKind::Sampler;
  else if (type->opcode != spv::OpTypeStruct)
    throw Refusal(
        cat("a uniform of ", type->name(), " outside a block cannot be imported; compile it for Vulkan"));
  else if (module_.storageOf(variable) == spv::StorageClassUniform &&
           !module_.decoration(type->result, spv::DecorationBufferBlock))
    resource.kind = BindingKind::UniformBuffer;

  auto has = [&](spv::Decoration which) {
    bool found = module_.decoration(variable, which).has_value();
    for (uint32_t member = 0; resource.isBlock() && member < type->operands.size(); ++member)
      found |= module_.decoration(type->result, which, member).has_value();
    return found;
  };
  resource.isCoherent = has(spv::DecorationCoherent);
  resource.isVolatile = has(spv::DecorationVolatile);
  return resource;
}

/// Storage blocks in one slot are views of one buffer. Any others are OpenGL's, which numbers each kind
/// apart.
void Resources::settleSlots(std::vector<Resource> &resources) {
  auto slotOf = [](const Resource &resource) { return std::pair(resource.set, resource.binding); };
  std::ranges::sort(resources, {}, [&](const Resource &resource) {
    return std::tuple(slotOf(resource), !resource.isUsed, resource.kind, resource.variable);
  });
  std::set<std::pair<uint32_t, uint32_t>> taken;
  for (const Resource &resource : resources)
    taken.insert(slotOf(resource));
  std::vector<Resource> settled;
  std::map<std::tuple<uint32_t, uint32_t, BindingKind>, size_t> owners;
  std::optional<std::pair<uint32_t, uint32_t>> last;
  for (Resource &resource : resources) {
    bool clashes = std::exchange(last, slotOf(resource)) == slotOf(resource);
    auto [owner, isNew] = owners.try_emplace({resource.set, resource.binding, resource.kind}, settled.size());
    if (!isNew && resource.isUsed) {
      Resource &first = settled[owner->second];
      if (first.type == resource.type || resource.kind == BindingKind::StorageBuffer) {
        if (first.count != resource.count)
          refused_[resource.variable] = "this shares its binding with an array of another length";
        first.aliases.push_back(resource.variable);
        first.isWritten |= resource.isWritten;
        first.isCoherent |= resource.isCoherent;
        first.isVolatile |= resource.isVolatile;
        continue;
      }
    }
    if (clashes) {
      uint32_t stated = std::exchange(resource.binding, 0);
      while (!taken.insert(slotOf(resource)).second)
        ++resource.binding;
      module_.redecorate(resource.variable, spv::DecorationBinding, resource.binding);
      if (resource.isUsed && !isNew)
        warnings.emplace_back(cat("'", resource.name, "' shares binding ", stated,
                                  " with a resource of another type, and is imported apart, at ",
                                  resource.binding),
                              Place{}, resource.name);
    }
    settled.push_back(std::move(resource));
  }
  resources = std::move(settled);
}

std::string Resources::blockName(const Resource &block) const {
  bool hasOneMember = module_[block.type].operands.size() == 1;
  for (const std::string &name :
       {block.name, hasOneMember ? module_.nameOf(block.type, 0) : "", module_.nameOf(block.type)})
    if (!name.empty())
      return name;
  return "";
}

Type Resources::blockType(Resource &block) const {
  const std::vector<Leaf> &leaves = types_.leavesOf(block.type);
  bool isDynamic = false;
  bool hasLaneWrites = false;
  uint64_t bytes = 4;
  block.isWords = block.kind == BindingKind::UniformBuffer;
  for (Id alias : block.aliases) {
    Id type = describe(alias).type;
    const std::vector<Leaf> &own = types_.leavesOf(type);
    block.isWords =
        block.isWords || !isPlainArray(own) || !isPlainArray(leaves) || own[0].type != leaves[0].type;
    isDynamic |= std::ranges::any_of(
        own, [](const Leaf &leaf) { return std::ranges::count(leaf.type.shape, kDynamic) != 0; });
    hasLaneWrites |= survey_.hasLaneWrites(alias);
    bytes = std::max(bytes, types_.bytesOf(type));
  }
  if (block.isWords)
    return Type::integer(32).memory({isDynamic ? kDynamic : static_cast<int64_t>((bytes + 3) / 4)},
                                    block.kind == BindingKind::UniformBuffer ? "#spirv.storage_class<Uniform>"
                                                                             : "");
  // Invocations may write different lanes of one vector, so each lane must be an element.
  const Type &array = leaves[0].type;
  block.isByLanes = hasLaneWrites;
  return hasLaneWrites ? array.scalar().memory(array.shape) : array.inner(1).memory({array.shape[0]});
}

Type Resources::imageType(Resource &image) {
  const Instruction &type = module_[image.type];
  Type scalar = types_[type[SampledType]];
  bool arrayed = type[Arrayed] != 0;
  if (scalar.bits > 32)
    throw Refusal("images of 64-bit integers cannot be imported");
  if (type[Dimensions] == spv::DimSubpassData)
    throw Refusal("a subpass input belongs to a fragment shader");
  if (type[Multisampled] != 0 && arrayed)
    throw Refusal("arrays of multisampled images cannot be imported");
  ViewType view = viewTypeOf(type);
  image.imageKind = type[Multisampled] != 0       ? ImageKind::Multisample
                    : view == ViewType::Cube      ? ImageKind::Cube
                    : view == ViewType::CubeArray ? ImageKind::CubeArray
                    : arrayed                     ? ImageKind::Array
                                                  : ImageKind::Plain;
  Shape extents(view == ViewType::D1                                ? 1
                : view == ViewType::D2 || view == ViewType::D1Array ? 2
                                                                    : 3,
                kDynamic);
  if (image.imageKind == ImageKind::Multisample)
    extents.push_back(kDynamic);
  if (image.imageKind == ImageKind::Cube)
    extents[0] = 6;
  int64_t lanes = 4;
  for (const FormatInfo &format : allFormats())
    if (format.spirv != 0 && format.spirv == type[ImageFormat]) {
      image.format = format.format;
      lanes = type[Sampled] == 2 ? format.channels : 4;
    }
  image.isSigned = !scalar.isFloat() && module_[type[SampledType]][1] != 0;
  if (!image.format && !scalar.isFloat() && !image.isSigned)
    image.format = Format::Rgba32ui;
  return scalar.withLanes(lanes).memory(extents);
}

KernelArgument &Resources::addArgument(const Type &type, const std::string &name, const std::string &owner) {
  std::string unique = names_.contains(name) && !owner.empty() ? cat(owner, ".", name) : name;
  for (int n = 1; !names_.insert(unique).second; ++n)
    unique = cat(name, "_", n);
  kernel_.body.arguments.push_back(draft_.newValue(type, &kernel_.body, unique));
  return draft_.arguments.emplace_back(
      KernelArgument{kernel_.body.arguments.back(), {}, name.substr(0, name.find('.'))});
}

/// Its type is filled in once all uses are known.
std::string Resources::newAlias(const std::string &name) {
  std::string alias = aliasFor(name);
  while (std::ranges::any_of(draft_.aliases, [&](const auto &other) { return other.first == alias; }))
    alias += "_";
  return draft_.aliases.emplace_back(alias, "").first;
}

std::string Resources::otherView(Resource &image, const std::string &settings) {
  std::string &alias = image.otherViews[settings];
  return alias.empty() ? alias = newAlias(image.name + (settings.empty() ? "Texels" : "Filtered")) : alias;
}

void Resources::declare(Resource described) {
  if (described.isBlock())
    described.name = blockName(described);
  if (described.name.empty())
    described.name =
        cat(described.set == 0 ? "" : cat("set", described.set, "_"), "binding", described.binding);
  if (described.kind != BindingKind::Sampler) {
    Type type = described.isBlock() ? blockType(described) : imageType(described);
    if (!described.isBlock()) {
      type.space = newAlias(described.name);
    }
    for (uint32_t element = 0; element < std::max(described.count, 1U); ++element) {
      KernelArgument &argument =
          addArgument(type, described.count == 0 ? described.name : cat(described.name, ".", element));
      described.memrefs.push_back(argument.value);
    }
  }
  Resource &resource = resources_.emplace_back(std::move(described));
  for (Id alias : resource.aliases)
    byVariable_[alias] = &resource;
  values_[resource.variable] = resource.memrefs;
}

Resource *Resources::find(Id variable) {
  if (auto refusal = refused_.find(variable); refusal != refused_.end())
    throw Refusal(refusal->second);
  auto found = byVariable_.find(variable);
  return found == byVariable_.end() ? nullptr : found->second;
}

const Resource *Resources::firstWritten() const {
  auto found = std::ranges::find_if(
      resources_, [](const Resource &one) { return one.isWritten && !one.memrefs.empty(); });
  return found == resources_.end() ? nullptr : &*found;
}

Sampler Resources::samplerFor(Resource &image, Resource &sampler, bool compares) {
  if (&image != &sampler && !image.partner)
    image.partner = &sampler;
  if (!sampler.sampler) {
    sampler.sampler = {Filter::Linear, Edge::Clamp, Compare::LessEqual};
    for (const std::string &name : {std::string(), image.name, sampler.name})
      overlay(*sampler.sampler, choices_.samplers, name);
    if (!compares)
      sampler.sampler->compare.reset();
  }
  if (!image.memrefs.at(0)->type.isFloat())
    sampler.sampler->filter = Filter::Nearest;
  if (compares && !image.format)
    image.format = Format::D32f;
  return *sampler.sampler;
}

std::string Resources::viewType(const Resource &image, const std::string &settings) const {
  std::vector<std::string> parts;
  if (ownMode(image.kind) == ImageMode::Buffer)
    parts.emplace_back("mode = buffer");
  if (image.format)
    parts.push_back(cat("format = ", *image.format));
  if (image.imageKind != ImageKind::Plain)
    parts.push_back(cat("kind = ", image.imageKind));
  if (!settings.empty())
    parts.push_back(settings);
  Type type = image.memrefs.at(0)->type;
  type.space = parts.empty() ? "#texel.image" : cat("#texel.image<", join(parts, ", "), ">");
  return type.text();
}

void Resources::finishResource(Resource &resource, ImportedShader &shader) {
  bool isImage = !resource.isBlock() && resource.kind != BindingKind::Sampler;
  for (auto &[alias, type] : draft_.aliases) {
    if (isImage && alias == resource.memrefs[0]->type.space)
      type = viewType(resource, resource.view.value_or(""));
    for (const auto &[settings, other] : resource.otherViews)
      type = alias == other ? viewType(resource, settings) : type;
  }
  auto warn = [&](const std::string &message) {
    if (resource.isUsed)
      warnings.emplace_back(message, Place{}, resource.name);
  };
  if (resource.count > 1 && !resource.memrefs.empty())
    warn(cat("the array '", resource.name, "' becomes the arguments ", resource.name, ".0 to ", resource.name,
             ".", resource.count - 1, ", each with a binding of its own"));
  if (isImage && ownMode(resource.kind) == ImageMode::Buffer)
    warn(cat("the texel buffer '", resource.name, "' is bound as a storage buffer"));

  for (uint32_t element = 0; element < std::max(resource.count, 1U); ++element) {
    ShaderDescriptor descriptor = {resource.name, resource.kind, resource.set, resource.binding, element};
    descriptor.sampler = resource.sampler.value_or(Sampler{});
    if (isImage) {
      descriptor.view = viewTypeOf(module_[resource.type]);
      if (module_[resource.type][ImageFormat] != spv::ImageFormatUnknown)
        descriptor.format = resource.format;
      descriptor.multisampled = resource.imageKind == ImageKind::Multisample;
    }
    if (!resource.memrefs.empty()) {
      auto argument = std::ranges::find(draft_.arguments, resource.memrefs[element], &KernelArgument::value);
      descriptor.argument = argument - draft_.arguments.begin();
      std::vector<std::string> &attributes = argument->attributes;
      if (element == 0)
        attributes.push_back(cat("texel.binding = [", resource.set, ", ", resource.binding, "]"));
      if (isImage && ownMode(resource.kind) != ImageMode::Buffer)
        attributes.push_back(cat("texel.bound_for = \"", ownMode(resource.kind), "\""));
      if (resource.partner)
        attributes.push_back(
            cat("texel.sampler = [", resource.partner->set, ", ", resource.partner->binding, "]"));
      else if (resource.kind == BindingKind::SampledImage)
        attributes.emplace_back("texel.sampler");
      if (resource.isByLanes)
        attributes.emplace_back("texel.lanes");
      if (resource.isVolatile)
        attributes.emplace_back("texel.volatile");
      else if (resource.isCoherent || (resource.isWritten && survey_.ordersResources()))
        attributes.emplace_back("texel.coherent");
    }
    if (resource.isUsed)
      shader.descriptors.push_back(descriptor);
  }
}

void Resources::finish(const ParameterAttributes &attributes, const InitialValues &initial,
                       ImportedShader &shader) {
  for (const auto &[name, choice] : choices_.samplers)
    if (!name.empty() && std::ranges::none_of(resources_, [&, &name = name](const Resource &resource) {
          return resource.name == name && !resource.isBlock();
        }))
      throw Refusal(cat("--sampler ", name, ": the shader has no image or sampler of that name"));
  for (Resource &resource : resources_)
    finishResource(resource, shader);
  for (const ParameterBlock &block : blocks_)
    finishBlock(block, shader);
  shader.parameters.insert(shader.parameters.end(), specialisations_.begin(), specialisations_.end());

  for (KernelArgument &argument : draft_.arguments) {
    const Value &value = *argument.value;
    auto isDefault = [](const std::string &attribute) { return attribute.starts_with("texel.default"); };
    if (value.type.isMemory || std::ranges::any_of(argument.attributes, isDefault))
      continue;
    auto stated = attributes.find(value.name);
    auto numbers = initial.find(value.name);
    if (stated != attributes.end()) {
      argument.attributes.push_back(stated->second);
    } else if (numbers != initial.end() && std::ssize(numbers->second) == value.type.lanes()) {
      std::vector<std::string> lanes;
      for (double number : numbers->second)
        lanes.push_back(value.type.isFloat() ? laneText(Type::real(64), std::bit_cast<int64_t>(number))
                                             : cat(static_cast<int64_t>(number)));
      argument.attributes.push_back(cat("texel.default = [", join(lanes, ", "), "]"));
    } else if (!value.live) {
      argument.attributes.emplace_back("texel.default = 0");
    }
  }
}

} // namespace texel::importer
