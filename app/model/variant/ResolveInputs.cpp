// From an InputSpec to each argument's contents.
#include "app/model/variant/InputSpec.h"
#include "app/model/variant/SizeRules.h"

#include "compiler/core/program/Encodings.h"
#include "compiler/core/program/Plan.h"
#include "compiler/core/support/SizeText.h"
#include "viewer/image/Load.h"
#include "viewer/image/Patterns.h"
#include "viewer/image/Values.h"

#include <algorithm>
#include <utility>

namespace texel {
namespace {

constexpr int64_t kDefaultExtent = 512;
constexpr int64_t kDefaultVolumeExtent = 32;
constexpr int64_t kDefaultSamples = 4;
constexpr int64_t kCubeFaces = 6;

bool isDynamic(const Shape &shape) { return std::count(shape.begin(), shape.end(), kDynamic) != 0; }

bool isOnlyRead(const Argument &memref) {
  return memref.kind != ArgumentKind::Parameter && memref.read && !memref.written && !memref.previousOf;
}

bool isCube(const Argument &argument) {
  return argument.imageKind == ImageKind::Cube || argument.imageKind == ImageKind::CubeArray;
}

/// Gives each dynamic extent that of `model`, matching from x outwards.
Shape completeShape(const Argument &argument, Shape shape, const Shape &model) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t &extent = shape[shape.size() - 1 - axis];
    if (extent != kDynamic)
      continue;
    extent = axis < model.size() ? model[model.size() - 1 - axis] : 1;
    if (axis == 2 && isCube(argument) && (argument.imageKind == ImageKind::Cube || extent % kCubeFaces != 0))
      extent = kCubeFaces;
    if (axis == 2 && argument.imageKind == ImageKind::Multisample && model.size() < 3)
      extent = kDefaultSamples;
  }
  return shape;
}

Contents zerosWithoutBytes(const Argument &argument, Shape shape) {
  if (argument.kind != ArgumentKind::Image)
    return Array{argument.element, std::move(shape)};
  uint32_t levels = argument.mips ? fullLevelCount(shape, argument.imageKind) : 1;
  return Image{argument.format, argument.imageKind, std::move(shape), levels};
}

class Resolver {
public:
  Resolver(const Signature &signature, const InputSpec &spec, const ResolveOptions &options)
      : signature_(signature), spec_(spec), options_(options), slots_(signature.arguments.size()) {
    for (const auto &[name, file] : spec.files)
      attempt([&, &name = name, &file = file] { bind(name, "--in", &Slot::file, &file); });
    for (const auto &[name, size] : spec.sizes)
      attempt([&, &name = name, &size = size] { bind(name, "--size", &Slot::size, &size); });
    for (const auto &[name, value] : spec.values)
      attempt([&, &name = name, &value = value] { bind(name, "--set", &Slot::value, &value); });
    for (const std::string &name : spec.mips)
      attempt([&] { bind(name, "--mips", &Slot::mips, &name); });
  }

  /// Files come first, since patterns take their size from them, and outputs from either.
  void loadInputs() {
    for (uint32_t i = 0; i < slots_.size(); ++i)
      if (slots_[i].file && !slots_[i].file->starts_with(kPatternPrefix))
        attempt([&] { load(i); });
    for (uint32_t i = 0; i < slots_.size(); ++i)
      if (slots_[i].file && slots_[i].file->starts_with(kPatternPrefix))
        attempt([&] { generate(i, slots_[i].file->substr(kPatternPrefix.size())); });
  }

  ResolvedInputs resolve() {
    for (uint32_t i = 0; i < slots_.size(); ++i)
      if (needsInput(i) && !slots_[i].file && !options_.forgiving)
        throw missingInput(argument(i));
    loadInputs();
    for (uint32_t i = 0; i < slots_.size(); ++i)
      if (needsInput(i) && !slots_[i].contents)
        attempt([&] { generate(i, std::string(patterns().front().name)); });
    ResolvedInputs resolved{{{}, spec_.grid}};
    for (uint32_t i = 0; i < slots_.size(); ++i)
      resolved.inputs.arguments.push_back(startingValue(i));
    for (uint32_t i = 0; i < slots_.size(); ++i)
      if (slots_[i].contents)
        resolved.inputs.arguments[i] = std::move(*slots_[i].contents);
    resolved.notes = std::move(notes_);
    resolved.sequences = std::move(sequences_);
    std::ranges::move(checkSizeRules(signature_, resolved.inputs), std::back_inserter(resolved.notes));
    return resolved;
  }

  /// The shape that the flags give a memref, without falling back on a default.
  Shape givenShape(uint32_t index) const {
    if (slots_[index].contents)
      return shapeOf(*slots_[index].contents);
    const Argument &memref = argument(index);
    if (isDynamic(ruledShape(index)) && (needsInput(index) || !firstInput(memref)))
      throw Error(memref.location, cat("--specialize ", memref.name, ": its size is not known; pass --size ",
                                       memref.name, "=WxH, or an input"));
    return shapeFor(index, false);
  }

private:
  struct Slot {
    const std::string *file = nullptr;
    const std::string *value = nullptr;
    const std::vector<uint32_t> *size = nullptr;
    const std::string *mips = nullptr;
    /// From a file or a pattern.
    std::optional<Contents> contents;
    /// The shape of one that starts as zero, once it is settled.
    std::optional<Shape> zeros;
  };

  const Argument &argument(uint32_t index) const { return signature_.arguments[index]; }

  template <class Step> bool attempt(Step step) {
    try {
      step();
      return true;
    } catch (const Error &error) {
      if (!options_.forgiving)
        throw;
      notes_.insert(notes_.end(), error.diagnostics().begin(), error.diagnostics().end());
      return false;
    }
  }

  template <class T>
  void bind(const std::string &name, std::string_view flag, const T *Slot::*field, const T *value) {
    if (options_.forgiving && !findArgument(signature_, name))
      return;
    uint32_t index = argumentNamed(signature_, name, flag);
    const Argument &named = argument(index);
    if (named.role != ArgumentRole::Passed)
      throw Error(named.location,
                  cat(flag, " ", name, ": '", named.name, "' is a result, which the program makes ",
                      "and sizes; --out ", named.name, "=FILE keeps it"));
    bool isParameter = named.kind == ArgumentKind::Parameter;
    if (isParameter != (flag == "--set"))
      throw Error(named.location, cat(flag, " ", name, ": '", named.name, "' is a ",
                                      isParameter ? "parameter; use --set " : "memref; use --in ", name,
                                      isParameter ? "=VALUE" : "=FILE"));
    if (flag == "--mips" && named.kind != ArgumentKind::Image)
      throw Error(named.location,
                  cat("--mips ", name, ": '", named.name, "' is a buffer, which has no levels"));
    // A project stores names, so a position beside one came later, from the command line.
    if (!(slots_[index].*field) || name != named.name)
      slots_[index].*field = value;
  }

  bool needsInput(uint32_t index) const { return isOnlyRead(argument(index)); }

  static Error missingInput(const Argument &memref) {
    return {memref.location,
            cat("'", memref.name, "' is read, and has no input; pass --in ", memref.name, "=FILE, or --in ",
                memref.name, "=", kPatternPrefix, patterns().front().name)};
  }

  void load(uint32_t index) {
    Argument memref = argument(index);
    memref.mips |= slots_[index].mips != nullptr;
    LoadLimits limits;
    if (options_.limits && memref.kind == ArgumentKind::Image)
      limits.maxExtent = std::max(options_.limits->image2D, options_.limits->image1D);
    std::optional<Sequence> sequence = Sequence::at(*slots_[index].file);
    if (sequence && memref.previousOf)
      throw Error(memref.location, cat("--in ", memref.name, ": '", memref.name,
                                       "' holds the previous frame, so it takes one file and no sequence"));
    std::string file = sequence ? sequence->fileOf(0) : *slots_[index].file;
    Fitted fitted = forArgument(memref, [&] { return fitToArgument(loadFile(file, limits), memref); });
    const Shape &shape = shapeOf(fitted.contents);
    if (slots_[index].size && completeShape(memref, sizedShape(index), shape) != shape && !options_.forgiving)
      throw Error(memref.location, cat("--size ", memref.name, ": ", *slots_[index].file, " is ",
                                       sizeText(shape), ", and inputs are not resized; leave --size out"));
    if (sequence) {
      sequences_.push_back({*sequence, index, memref, shape, limits});
      notes_.push_back({sequence->stranded == 0 ? Severity::Note : Severity::Warning, memref.location,
                        cat("'", memref.name, "' is a sequence: ", sequence->describe())});
    }
    for (std::string &note : fitted.notes)
      notes_.push_back({Severity::Note, memref.location, std::move(note)});
    slots_[index].contents = std::move(fitted.contents);
  }

  void generate(uint32_t index, const std::string &pattern) {
    const Argument &memref = argument(index);
    Shape shape = shapeFor(index, true);
    Contents contents = forArgument(memref, [&] { return makePattern(pattern, memref, shape); });
    auto *image = std::get_if<Image>(&contents);
    if (image && image->levels == 1 && (memref.mips || slots_[index].mips))
      *image = withMipChain(std::move(*image));
    slots_[index].contents = std::move(contents);
  }

  /// Gives an error that has no place of its own that of the argument.
  template <class Step> static std::invoke_result_t<Step> forArgument(const Argument &memref, Step step) {
    try {
      return step();
    } catch (const Error &error) {
      std::vector<Diagnostic> diagnostics = error.diagnostics();
      if (diagnostics.front().location.file.empty())
        diagnostics.front().location = memref.location;
      else if (diagnostics.front().location != memref.location)
        diagnostics.push_back(
            {Severity::Note, memref.location, cat("it is the input of '", memref.name, "'")});
      throw Error(std::move(diagnostics));
    }
  }

  /// The memref's own shape with `--size` applied.
  Shape sizedShape(uint32_t index) const {
    const Argument &memref = argument(index);
    Shape shape = memref.shape;
    if (!slots_[index].size)
      return shape;
    const std::vector<uint32_t> &size = *slots_[index].size;
    for (size_t axis = 0; axis < size.size(); ++axis) {
      int64_t absent = 1;
      int64_t &extent = axis < shape.size() ? shape[shape.size() - 1 - axis] : absent;
      if (extent != kDynamic && extent != size[axis])
        throw Error(memref.location, cat("--size ", memref.name, "=", join(size, "x"), " does not fit '",
                                         memref.name, "', whose type makes it ", sizeText(memref.shape)));
      extent = size[axis];
    }
    return shape;
  }

  /// The same, with what the program's operations make of the sizes known so far.
  Shape ruledShape(uint32_t index) const {
    if (signature_.sizeRules.empty())
      return sizedShape(index);
    std::vector<Shape> shapes;
    shapes.reserve(slots_.size());
    for (uint32_t i = 0; i < slots_.size(); ++i)
      shapes.push_back(slots_[i].contents ? shapeOf(*slots_[i].contents)
                       : slots_[i].zeros  ? *slots_[i].zeros
                                          : sizedShape(i));
    applySizeRules(signature_, shapes);
    return shapes[index];
  }

  /// A table or a single value says nothing of a picture's size, so an input with rows is preferred.
  const Shape *firstInput(const Argument &memref) const {
    for (size_t rank = std::min<size_t>(memref.shape.size(), 2); rank > 0; --rank)
      for (const Slot &slot : slots_)
        if (slot.contents && shapeOf(*slot.contents).size() >= rank)
          return &shapeOf(*slot.contents);
    return nullptr;
  }

  /// The argument that shares this one's shape, by `texel.previous`.
  std::optional<uint32_t> partnerOf(uint32_t index) const {
    for (uint32_t i = 0; i < slots_.size(); ++i)
      if (argument(i).previousOf == index)
        return i;
    return argument(index).previousOf;
  }

  Shape shapeFor(uint32_t index, bool isPattern) const {
    const Argument &memref = argument(index);
    Shape shape = ruledShape(index);
    if (std::optional<uint32_t> partner = partnerOf(index)) {
      Shape other = slots_[*partner].contents ? shapeOf(*slots_[*partner].contents) : sizedShape(*partner);
      for (size_t i = 0; i < shape.size() && shape.size() == other.size(); ++i)
        shape[i] = shape[i] == kDynamic ? other[i] : shape[i];
    }
    const Shape *input = firstInput(memref);
    Shape model = input ? *input : Shape{kDefaultExtent, kDefaultExtent};
    if (std::optional<uint32_t> source = compressedInput(signature_);
        memref.encodes && source && slots_[*source].contents)
      model = shapeOfBlocks(memref, shapeOf(*slots_[*source].contents));
    bool isVolume =
        memref.kind == ArgumentKind::Image && memref.imageKind == ImageKind::Plain && shape.size() == 3;
    if (isPattern && isVolume && model.size() < 3 && !slots_[index].size)
      model.assign(3, kDefaultVolumeExtent);
    if (isPattern && memref.kind == ArgumentKind::Buffer && hasChannelsLast(memref.element, shape) &&
        model.size() == 2)
      model.push_back(shape.back());
    if (isCube(memref) && model.size() >= 2)
      model.end()[-1] = model.end()[-2] = std::min(model.end()[-1], model.end()[-2]);
    shape = completeShape(memref, std::move(shape), model);
    checkSize(memref, shape);
    return shape;
  }

  void checkSize(const Argument &memref, const Shape &shape) const {
    auto fail = [&](const std::string &limit) {
      return Error(memref.location, cat("'", memref.name, "' would be ", sizeText(shape), ", over ", limit,
                                        "; pass a smaller --size ", memref.name, "=WxH"));
    };
    if (options_.limits && memref.kind == ArgumentKind::Image) {
      uint32_t limit = std::max(options_.limits->image2D, options_.limits->image1D);
      if (!shape.empty() && *std::max_element(shape.begin(), shape.end()) > limit)
        throw fail(cat("the device's limit of ", limit, " texels a side"));
    }
    constexpr uint64_t maxBytes = LoadLimits{}.maxBytes;
    if (layoutOf(zerosWithoutBytes(memref, shape)).bytes() > maxBytes)
      throw fail(cat("the limit of ", maxBytes >> 30U, " GiB"));
  }

  Contents startingValue(uint32_t index) {
    const Argument &named = argument(index);
    Contents contents;
    if (named.role != ArgumentRole::Passed) {
      contents = zerosWithoutBytes(named, completeShape(named, named.shape, {}));
    } else if (named.kind == ArgumentKind::Parameter) {
      if (!attempt([&] { contents = parameterValue(signature_, index, spec_, {}, options_.forgiving); }))
        contents = parameterValue(signature_, index, {}, {}, true);
    } else if (!slots_[index].contents) {
      if (!attempt([&] { contents = zerosWithoutBytes(named, shapeFor(index, false)); }))
        contents = zerosWithoutBytes(named, completeShape(named, named.shape, {}));
      slots_[index].zeros = shapeOf(contents);
    }
    return contents;
  }

  const Signature &signature_;
  const InputSpec &spec_;
  const ResolveOptions &options_;
  std::vector<Slot> slots_;
  std::vector<Diagnostic> notes_;
  std::vector<InputSequence> sequences_;
};

/// A name behind `KERNEL.` may reach any of a pipeline's arguments under another name.
bool isSpecialized(const Signature &signature, uint32_t index, const Choices &choices) {
  return std::any_of(choices.specialize.begin(), choices.specialize.end(), [&](std::string_view name) {
    if (name.starts_with(signature.name + "."))
      name.remove_prefix(signature.name.size() + 1);
    std::optional<uint32_t> named = findArgument(signature, name);
    return named ? named == index : signature.isPipeline;
  });
}

} // namespace

ResolvedInputs resolveInputs(const Signature &signature, const InputSpec &spec,
                             const ResolveOptions &options) {
  Signature byElements = signature;
  for (Argument &buffer : byElements.arguments)
    if (buffer.lanesLast) {
      buffer.element.lanes = buffer.shape.back();
      buffer.shape.pop_back();
    }
  ResolvedInputs resolved = Resolver(byElements, spec, options).resolve();
  for (size_t i = 0; i < signature.arguments.size(); ++i)
    if (signature.arguments[i].lanesLast) {
      auto &array = std::get<Array>(resolved.inputs.arguments[i]);
      array.shape.push_back(std::exchange(array.element.lanes, 1));
    }
  return resolved;
}

InputSpec explicitSpec(const Signature &signature, InputSpec spec) {
  auto keepKnown = [&](auto &entries) {
    std::erase_if(entries, [&](const auto &entry) { return !findArgument(signature, entry.first); });
  };
  keepKnown(spec.files);
  keepKnown(spec.values);
  keepKnown(spec.sizes);
  std::erase_if(spec.mips, [&](const std::string &name) { return !findArgument(signature, name); });
  for (uint32_t i = 0; i < signature.arguments.size(); ++i) {
    const Argument &argument = signature.arguments[i];
    std::string position = cat("arg", i);
    if (isOnlyRead(argument) && !spec.files.contains(position))
      spec.files.try_emplace(argument.name, cat(kPatternPrefix, patterns().front().name));
    if (argument.kind == ArgumentKind::Parameter && !argument.defaultValue && argument.feed == Feed::None &&
        !spec.values.contains(position))
      spec.values.try_emplace(argument.name, "0");
  }
  return spec;
}

std::vector<ArgumentFacts> factsOf(const Signature &signature, const Inputs &inputs, const Choices &choices) {
  std::vector<ArgumentFacts> facts(signature.arguments.size());
  for (uint32_t i = 0; i < facts.size(); ++i) {
    if (signature.arguments[i].role != ArgumentRole::Passed)
      continue;
    if (signature.arguments[i].kind != ArgumentKind::Parameter)
      facts[i].shape = shapeOf(inputs.arguments[i]);
    // Host code may size a workgroup by a parameter.
    else if (isSpecialized(signature, i, choices) ||
             (signature.isPipeline && !signature.arguments[i].element.isFloat()))
      facts[i].value = std::get<Array>(inputs.arguments[i]);
  }
  return facts;
}

std::vector<ArgumentFacts> specializedFacts(const Signature &signature, const InputSpec &spec,
                                            const Choices &choices) {
  ResolveOptions options;
  Resolver resolver(signature, spec, options);
  std::vector<ArgumentFacts> facts(signature.arguments.size());
  bool loaded = false;
  for (uint32_t i = 0; i < facts.size(); ++i) {
    if (!isSpecialized(signature, i, choices))
      continue;
    if (signature.arguments[i].kind == ArgumentKind::Parameter) {
      facts[i].value = parameterValue(signature, i, spec, {}, false);
      continue;
    }
    if (!std::exchange(loaded, true))
      resolver.loadInputs();
    facts[i].shape = resolver.givenShape(i);
  }
  return facts;
}

} // namespace texel
