#include "app/model/compare/Stored.h"

#include "compiler/core/program/Encodings.h"
#include "compiler/core/support/SizeText.h"
#include "viewer/image/Encoded.h"
#include "viewer/image/TexelReader.h"
#include "viewer/image/Values.h"

#include <algorithm>

namespace texel {
namespace {

uint32_t outputNamed(const Signature &signature, const std::string &name) {
  std::vector<std::string> outputs;
  for (const Argument &argument : signature.arguments)
    if (argument.written && argument.role != ArgumentRole::Log)
      outputs.push_back(argument.name);
  if (name.empty() && outputs.size() != 1)
    throw Error(signature.location,
                cat("@", signature.name, " has ", outputs.size(), " outputs", outputs.empty() ? "" : ": ",
                    join(outputs, ", "), "; say which the file holds with --expect NAME=FILE"));
  uint32_t index = argumentNamed(signature, name.empty() ? outputs[0] : name, "--expect");
  if (!signature.arguments[index].written)
    throw Error(signature.arguments[index].location, cat("--expect ", name, ": the kernel does not write '",
                                                         name, "'; its outputs are ", join(outputs, ", ")));
  return index;
}

/// The format in which a result and a stored picture meet: the picture's precision, if that is the lower.
Format commonFormat(Format result, Format stored) {
  const FormatInfo &ours = infoOf(infoOf(result).decoded);
  const FormatInfo &theirs = infoOf(infoOf(stored).decoded);
  if (ours.isInteger() || theirs.isInteger() || ours.numeric == Numeric::Srgb)
    return ours.format;
  if (theirs.numeric == Numeric::Float)
    return theirs.bits[0] < ours.bits[0] && theirs.bits[0] == 16 ? Format::Rgba16f : ours.format;
  bool isNormalised = theirs.numeric == Numeric::Unorm || theirs.numeric == Numeric::Srgb;
  if (!isNormalised || (ours.numeric == Numeric::Unorm && ours.bits[0] <= theirs.bits[0]))
    return ours.format;
  return theirs.bits[0] <= 8 ? Format::Rgba8 : Format::Rgba16;
}

/// One result on its way to a comparison with one file.
struct Judging {
  Contents result;
  /// What the file is loaded as.
  Argument memref;
  const std::string &file;
  std::vector<Diagnostic> &notes;

  void note(Severity severity, const std::string &what) const {
    if (std::ranges::none_of(notes, [&](const Diagnostic &old) { return old.message.ends_with(what); }))
      notes.push_back({severity, memref.location, cat("'", file, "' ", what)});
  }

  void meetPicture(const Image &stored) {
    if (auto *array = std::get_if<Array>(&result)) {
      if (!array->element.isFloat() || array->shape.empty() || array->shape.size() > 3)
        return;
      if (hasChannelsLast(array->element, array->shape))
        *array = withChannelsAsLanes(std::move(*array));
      memref.element = {ScalarKind::Float, 32, array->element.lanes};
      result = imageOf(*array, *losslessFormat(memref.element));
    }
    auto &image = std::get<Image>(result);
    memref.kind = ArgumentKind::Image;
    memref.imageKind = image.kind;
    memref.element.lanes = std::min(memref.element.lanes, infoOf(image.format).channels);
    memref.format = commonFormat(image.format, stored.format);
    if (stored.levels < image.levels)
      note(Severity::Warning, cat("holds ", stored.levels, " of the ", image.levels, " levels of '",
                                  memref.name, "', so the rest are not compared"));
    uint32_t levels = std::min(image.levels, stored.levels);
    image = withLevels(std::move(image), levels);
    if (lossOf(image, memref.format, memref.element.lanes) == Loss::Range)
      note(Severity::Warning,
           cat("cannot hold all values of '", memref.name,
               "', so they are compared as saving would clamp them; store an .exr or .npy file"));
    image = convertImage(image, memref.format);
  }

  Comparison compare(LoadedFile stored, const CompareOptions &options) {
    if (const auto *picture = std::get_if<Image>(&stored.contents)) {
      meetPicture(*picture);
    } else if (auto *image = std::get_if<Image>(&result); image && image->levels > 1) {
      note(Severity::Warning, cat("holds only level 0 of '", memref.name, "', so the rest are not compared"));
      *image = withLevels(std::move(*image), 1);
    }
    // Another size is a difference, and no error. Layers stay, since a picture may have them in a strip.
    memref.shape = shapeOf(result);
    if (!hasChannelsLast(memref.element, memref.shape))
      std::fill(memref.shape.end() - std::min<ptrdiff_t>(std::ssize(memref.shape), 2), memref.shape.end(),
                kDynamic);
    memref.written = memref.mips = false;
    Contents expected = fitToArgument(std::move(stored), memref).contents;
    if (shapeOf(expected) != shapeOf(result))
      return {cat("it is ", sizeText(shapeOf(result)), ", and the file ", sizeText(shapeOf(expected)))};
    if (auto *image = std::get_if<Image>(&expected);
        image && image->levels != std::get<Image>(result).levels) {
      if (image->levels > std::get<Image>(result).levels)
        return {
            cat("the file has ", image->levels, " levels, and the result ", std::get<Image>(result).levels)};
      result = withLevels(std::get<Image>(result), image->levels);
    }
    return compareContents(expected, result, options, memref.element.lanes);
  }
};

Comparison compareWithFile(const Prepared &prepared, uint32_t output, Contents result,
                           const std::string &file, const CompareOptions &options,
                           std::vector<Diagnostic> &notes) {
  LoadedFile stored = loadFile(file);
  Argument memref = prepared.signature().arguments[output];
  if (memref.encodes && std::holds_alternative<Image>(stored.contents)) {
    std::optional<uint32_t> source = compressedInput(prepared.signature());
    Image picture = encodedPicture(result, memref, source ? &prepared.inputs.arguments[*source] : nullptr);
    result = convertImage(picture, infoOf(picture.format).decoded);
    memref.element = {ScalarKind::Float, 32, infoOf(picture.format).channels};
  }
  return Judging{std::move(result), std::move(memref), file, notes}.compare(std::move(stored), options);
}

} // namespace

StoredDiff diffStored(const Workbench &bench, const Variant &variant, const InputSpec &spec,
                      std::span<const Expectation> expectations, std::optional<double> tolerance,
                      std::optional<uint32_t> frames) {
  Prepared prepared = prepare(bench, variant, spec);
  StoredDiff diff{.signature = prepared.signature(), .notes = prepared.notes};
  std::vector<std::optional<Sequence>> sequences;
  std::optional<uint32_t> stored;
  for (const Expectation &expectation : expectations) {
    uint32_t output = outputNamed(diff.signature, expectation.output);
    diff.outputs.push_back({{diff.signature.arguments[output].name, output}});
    if (const std::optional<Sequence> &sequence = sequences.emplace_back(Sequence::at(expectation.file))) {
      stored = std::max(stored.value_or(0), sequence->count);
      diff.notes.push_back({sequence->stranded == 0 ? Severity::Note : Severity::Warning,
                            {},
                            cat("for '", diff.outputs.back().name, "', ", sequence->describe())});
    }
  }
  diff.frames = framesToRun(prepared, frames || !prepared.sequences.empty() ? frames : stored);

  Player player(bench, prepared, requestFor(prepared, variant.choices, bench.runner.device()));
  FrameState state;
  for (uint32_t frame = 0; frame < diff.frames; ++frame) {
    RunResult result = player.run(frame, state);
    state = feedback(diff.signature, result);
    // The file may come from another device.
    CompareOptions options{tolerance, slackOf(player.program(), bench.runner.device().target())};
    for (size_t i = 0; i < expectations.size(); ++i) {
      StoredComparison &output = diff.outputs[i];
      if (!output.comparison.same() || (!sequences[i] && frame + 1 < diff.frames))
        continue;
      output.frame = frame;
      output.file = sequences[i] ? sequences[i]->fileOf(frame) : expectations[i].file;
      output.comparison =
          compareWithFile(prepared, output.argument, result.arguments[output.argument].download(),
                          output.file, options, diff.notes);
    }
  }
  diff.cautions = cautionsOf(player.program(), variant.choices);
  return diff;
}

} // namespace texel
