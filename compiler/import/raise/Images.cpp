// Loads, stores, lookups and queries of images.
#include "compiler/import/raise/Raiser.h"

namespace texel::importer {
namespace {

using namespace spv;

/// The ids of an instruction's image operands, by their bits.
class ImageOperands {
public:
  ImageOperands(const Instruction &instruction, size_t maskAt) {
    std::span<const uint32_t> words = instruction.from(maskAt);
    size_t next = 1;
    for (uint32_t bit = 0; !words.empty() && bit <= ImageOperandsMinLodShift; ++bit)
      for (int count = bit == ImageOperandsGradShift ? 2 : 1; count > 0 && ((words[0] >> bit) & 1U) != 0;
           --count)
        ids_[bit].push_back(instruction[maskAt + next++]);
  }

  /// 0 if it is not there.
  Id operator()(ImageOperandsShift which, size_t position = 0) const {
    return ids_.contains(which) ? ids_.at(which).at(position) : 0;
  }
  Id offset() const { return (*this)(ImageOperandsConstOffsetShift) | (*this)(ImageOperandsOffsetShift); }

private:
  std::map<uint32_t, std::vector<Id>> ids_;
};

bool isLayered(const Resource &image) {
  return image.imageKind == ImageKind::Array || image.imageKind == ImageKind::CubeArray;
}

size_t rankOf(const Resource &image) { return image.memrefs.at(0)->type.extents.size(); }

bool isZero(const Value *value) {
  return isConstant(value) && std::ranges::count(value->op->numbers, 0) == value->type.lanes();
}

} // namespace

Handle Raiser::handleOf(Id id, unsigned depth) {
  constexpr unsigned kMaxDepth = 64;
  const Instruction &source = module_[id];
  if (auto passed = handles_.find(id); passed != handles_.end())
    return passed->second;
  if (source.opcode == OpVariable && raising_.resources.find(id))
    return {id, id};
  bool isElement = source.opcode == OpAccessChain || source.opcode == OpInBoundsAccessChain;
  if (depth > kMaxDepth || !(isElement || source.opcode == OpLoad || source.opcode == OpCopyObject ||
                             source.opcode == OpImage || source.opcode == OpSampledImage))
    throw Refusal("an image or a sampler that is kept in a variable cannot be imported; spirv-opt "
                  "--legalize-hlsl removes the variable");
  Handle handle = handleOf(source[0], depth + 1);
  if (source.opcode == OpSampledImage)
    handle.sampler = handleOf(source[1], depth + 1).sampler;
  if (isElement && source.operands.size() > 1)
    handle.element = valueOf(source[1]);
  return handle;
}

Resource &Raiser::resourceOf(Id variable) {
  Resource *resource = raising_.resources.find(variable);
  if (!resource || resource->isBlock())
    throw Refusal("this needs an image or a sampler");
  return *resource;
}

/// With no `settings`, any view will do.
Value *Raiser::viewOf(const Handle &handle, std::optional<std::string> settings) {
  Resource &image = resourceOf(handle.image);
  Value *memref = chooseMemref(image, handle.element);
  if (!image.view)
    image.view = settings;
  if (!settings || settings == image.view)
    return memref;
  Type view = memref->type;
  view.space = raising_.resources.otherView(image, *settings);
  Value *cast = build_.make("memref.memory_space_cast", {memref},
                            cat("% : ", memref->type.text(), " to ", view.text()), view);
  giveName(cast, image.name + (settings->empty() ? ".texels" : ".filtered"));
  return cast;
}

/// z or the sample first, and x last.
Values Raiser::texelIndices(const Resource &image, Value *coordinate, Value *sample) {
  bool hasSamples = image.imageKind == ImageKind::Multisample;
  Values indices;
  if (hasSamples)
    indices.push_back(sample ? sample : build_.word(0));
  for (auto axis = static_cast<int64_t>(rankOf(image) - indices.size()); axis-- > 0;)
    indices.push_back(build_.lane(coordinate, axis));
  return indices;
}

/// With the lanes and the width of `type`; missing channels are (0, 0, 0, 1).
Value *Raiser::fitTexel(Value *texel, const Type &type, bool isSigned) {
  Type scalar = texel->type.scalar();
  Values lanes = build_.lanes(texel);
  while (std::ssize(lanes) < type.lanes()) {
    int64_t number = lanes.size() == 3 ? 1 : 0;
    lanes.push_back(scalar.isFloat() ? build_.real(scalar, static_cast<double>(number))
                                     : build_.integer(scalar, number));
  }
  lanes.resize(type.lanes());
  return build_.resize(build_.pack(lanes), type.bits, isSigned);
}

Value *Raiser::raiseLookup(const Instruction &instruction) {
  spv::Op opcode = instruction.opcode;
  bool gathers = opcode == OpImageGather || opcode == OpImageDrefGather;
  bool projects = opcode >= OpImageSampleProjImplicitLod && opcode <= OpImageSampleProjDrefExplicitLod;
  bool compares = instruction.name().find("Dref") != std::string::npos;
  ImageOperands extras(instruction, gathers || compares ? 3 : 2);
  Handle handle = handleOf(instruction[0]);
  Resource &image = resourceOf(handle.image);
  Sampler sampler = raising_.resources.samplerFor(image, resourceOf(handle.sampler), compares);
  Value *view = viewOf(
      handle, cat("edge = ", sampler.edge, sampler.filter == Filter::Linear ? "" : ", filter = nearest"));

  auto single = [&](Id id) { return build_.resize(valueOf(id), 32, true); };
  Values point = build_.lanes(single(instruction[1]));
  size_t axes = image.imageKind == ImageKind::Array ? rankOf(image) - 1 : rankOf(image);
  Value *last = projects || isLayered(image) ? point.at(axes) : nullptr;
  auto projected = [&](Value *value) {
    return projects ? build_.apply("arith.divf", {value, build_.splat(last, value->type.shape)}) : value;
  };
  point.resize(std::min(axes, point.size()));
  Values operands = {view, projected(build_.pack(point))};
  std::string syntax = "%, %";
  auto clause = [&](const std::string &words, Value *operand) {
    syntax += cat(words, " %");
    operands.push_back(operand);
  };
  if (isLayered(image)) {
    const Op *whole = madeBy(last, "arith.sitofp");
    clause(" layer",
           build_.toIndex(whole ? whole->operands[0]
                                : build_.convert("arith.fptosi", build_.apply("math.roundeven", {last}),
                                                 Type::integer(32))));
  }
  if (compares)
    clause(cat(" compare ", sampler.compare.value_or(Compare::LessEqual)), projected(single(instruction[2])));
  if (uint64_t component = opcode == OpImageGather ? bitsOf(module_[instruction[2]]).value_or(0) : 0)
    syntax += cat(" component ", component);
  if (Id offset = extras.offset())
    clause(" offset", valueOf(offset));
  if (Id offsets = extras(ImageOperandsConstOffsetsShift)) {
    if (!isConstant(valueOf(offsets)) || valueOf(offsets)->type.lanes() != 8)
      throw Refusal("a gather's four offsets must be constants");
    const std::vector<int64_t> &numbers = valueOf(offsets)->op->numbers;
    for (size_t i = 0; i < numbers.size(); i += 2)
      syntax += cat(i == 0 ? " offsets [[" : ", [", numbers[i], ", ", numbers[i + 1], i == 6 ? "]]" : "]");
  }
  if (Id level = extras(ImageOperandsLodShift); level != 0 && !isZero(valueOf(level)))
    clause(" lod", single(level));
  if (extras(ImageOperandsGradShift) != 0) {
    clause(" grad", single(extras(ImageOperandsGradShift)));
    clause(",", single(extras(ImageOperandsGradShift, 1)));
  }
  if (Id bias = extras(ImageOperandsBiasShift))
    clause(" bias", single(bias));
  if (Id least = extras(ImageOperandsMinLodShift))
    clause(" min_lod", single(least));
  Type result = (compares ? Type::real(32) : view->type.scalar()).withLanes(compares && !gathers ? 1 : 4);
  Value *texel = build_.make(gathers ? "texel.gather" : "texel.sample", operands,
                             cat(syntax, " : ", view->type.text()), result);
  return fitTexel(texel, types_[instruction.type], image.isSigned);
}

Value *Raiser::raiseFetch(const Instruction &instruction) {
  ImageOperands extras(instruction, 2);
  Handle handle = handleOf(instruction[0]);
  const Resource &image = resourceOf(handle.image);
  Value *view = viewOf(handle, "");
  Values point = build_.lanes(valueOf(instruction[1]));
  for (size_t axis = 0;
       Value *step : extras.offset() != 0 ? build_.lanes(valueOf(extras.offset())) : Values()) {
    point.at(axis) = build_.plus(point.at(axis), step);
    ++axis;
  }
  auto given = [&](ImageOperandsShift which) {
    return extras(which) != 0 ? valueOf(extras(which)) : nullptr;
  };
  Values indices = texelIndices(image, build_.pack(point), given(ImageOperandsSampleShift));
  Value *level = given(ImageOperandsLodShift);
  Value *texel = nullptr;
  if (!level || isZero(level)) {
    texel = loadElement(view, indices, view->type.element(),
                        image.isWritten || image.isVolatile ? Effect::Reads : Effect::None);
  } else {
    std::string syntax = cat("%[", placeholders(indices.size()), "] level % : ", view->type.text());
    indices.push_back(level);
    for (Value *&index : indices)
      index = build_.toIndex(index);
    indices.insert(indices.begin(), view);
    texel = build_.make("texel.fetch", indices, syntax, view->type.element());
  }
  return fitTexel(texel, types_[instruction.type], image.isSigned);
}

void Raiser::raiseImageWrite(const Instruction &instruction) {
  ImageOperands extras(instruction, 3);
  if (extras(ImageOperandsLodShift) != 0)
    throw Refusal("a store to another level cannot be imported; bind that level as an image");
  Handle handle = handleOf(instruction[0]);
  const Resource &image = resourceOf(handle.image);
  Value *view = viewOf(handle, "");
  Id sample = extras(ImageOperandsSampleShift);
  Value *texel = fitTexel(valueOf(instruction[2]), view->type.element(), image.isSigned);
  storeElement(texel, view,
               texelIndices(image, valueOf(instruction[1]), sample != 0 ? valueOf(sample) : nullptr));
}

Value *Raiser::raiseSizeQuery(const Instruction &instruction) {
  Handle handle = handleOf(instruction[0]);
  const Resource &image = resourceOf(handle.image);
  Value *view = viewOf(handle, std::nullopt);
  Value *level = instruction.opcode == OpImageQuerySizeLod ? valueOf(instruction[1]) : build_.word(0);
  Values sizes;
  for (auto dimension = static_cast<int64_t>(rankOf(image));
       std::ssize(sizes) < types_[instruction.type].lanes();) {
    --dimension;
    sizes.push_back(isZero(level)
                        ? build_.extent(view, dimension)
                        : build_.toWord(build_.make("texel.size", {view, build_.toIndex(level)},
                                                    cat("%, ", dimension, " level % : ", view->type.text()),
                                                    Type::index())));
  }
  if (image.imageKind == ImageKind::CubeArray)
    sizes.back() = build_.apply("arith.divui", {sizes.back(), build_.word(6)});
  return build_.pack(sizes);
}

std::optional<Values> Raiser::raiseImage(const Instruction &instruction) {
  spv::Op opcode = instruction.opcode;
  if (opcode == OpImageFetch || opcode == OpImageRead)
    return Values{raiseFetch(instruction)};
  if (opcode >= OpImageSampleImplicitLod && opcode <= OpImageDrefGather)
    return Values{raiseLookup(instruction)};
  if (opcode == OpImageQuerySize || opcode == OpImageQuerySizeLod)
    return Values{raiseSizeQuery(instruction)};
  if (opcode == OpImageQueryLevels || opcode == OpImageQuerySamples) {
    Value *view = viewOf(handleOf(instruction[0]), std::nullopt);
    return Values{build_.toWord(build_.make(opcode == OpImageQueryLevels ? "texel.levels" : "texel.samples",
                                            {view}, "% : " + view->type.text(), Type::index()))};
  }
  if (opcode != OpImageWrite)
    return std::nullopt;
  raiseImageWrite(instruction);
  return Values();
}

} // namespace texel::importer
