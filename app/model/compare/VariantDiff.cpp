#include "app/model/compare/VariantDiff.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace texel {
namespace {

// From "Precision and Operation of SPIR-V Instructions" in the Vulkan specification.
/// Sine and cosine are within 2^-11, and the inverse functions within 4096 ULP, which is the same.
constexpr double kTrigonometricSlack = 0x1p-11;
/// exp(x) is within 3 + 2|x| ULP, and x is under 89 where the result is finite.
constexpr double kExponentialSlack = 181 * 0x1p-23;
/// Half a step of the encoded value, where the sRGB curve is steepest.
constexpr double kSrgbSlack = 2.28 * 0.5 / 255;
/// BC1 to BC5 leave the precision of their interpolation to the hardware; BC6H and BC7 are exact.
constexpr double kBlockSlack = 0.03;

double functionSlack(const Program &program) {
  constexpr size_t kHeaderWords = 5;
  double slack = 0;
  for (const Kernel &kernel : program.kernels) {
    const std::vector<uint32_t> &words = kernel.shader.spirv;
    for (size_t at = kHeaderWords; at + 4 < words.size();
         at += std::max(words[at] >> spv::WordCountShift, 1U)) {
      if ((words[at] & spv::OpCodeMask) != spv::OpExtInst)
        continue;
      uint32_t function = words[at + 4];
      if (function >= GLSLstd450Sin && function <= GLSLstd450Atan2)
        slack = std::max(slack, kTrigonometricSlack);
      else if (function >= GLSLstd450Pow && function <= GLSLstd450Log2)
        slack = std::max(slack, kExponentialSlack);
    }
  }
  return slack;
}

double decodingSlack(Format format) {
  double curve = infoOf(format).numeric == Numeric::Srgb ? kSrgbSlack : 0;
  return curve + (format >= Format::Bc1 && format <= Format::Bc5Snorm ? kBlockSlack : 0);
}

/// For each image that the hardware filters or decodes, by `KERNEL.NAME`, the error allowed.
std::map<std::string, double> hardwareSlacks(const Program &program, const Target &target) {
  std::map<std::string, double> slacks;
  for (const Kernel &kernel : program.kernels)
    for (const Binding &binding : kernel.shader.bindings) {
      if (binding.kind != BindingKind::CombinedImageSampler)
        continue;
      double slack = decodingSlack(binding.format);
      // Each axis's weight has only so many bits.
      if (binding.sampler.filter == Filter::Linear)
        slack += std::ldexp(2, -static_cast<int>(std::min(target.limits.subTexelBits, 8U)));
      double &entry = slacks[cat(kernel.signature.name, ".", binding.argument)];
      entry = std::max(entry, slack);
    }
  return slacks;
}

Player playerOf(const Workbench &bench, Prepared &prepared, const Variant &variant) {
  CompileRequest request = requestFor(prepared, variant.choices, bench.runner.device());
  request.source = variant.source;
  request.listings = {Language::SpirvAssembly, Language::Glsl};
  return {bench, prepared, std::move(request)};
}

/// Keeps this frame's outputs, unless they are the same and an earlier frame's were not.
void compareFrame(VariantDiff &diff, uint32_t frame, const Player &a, const RunResult &resultA,
                  const Player &b, const RunResult &resultB, const CompareOptions &options) {
  const Signature &signatureA = a.program().signature;
  const Signature &signatureB = b.program().signature;
  std::vector<Contents> outputsA = outputsOf(signatureA, resultA);
  std::vector<Contents> outputsB = outputsOf(signatureB, resultB);
  std::vector<OutputComparison> outputs = compareOutputs(signatureA, outputsA, signatureB, outputsB, options);
  if (!allSame(outputs))
    diff.firstDifferingFrame = diff.firstDifferingFrame.value_or(frame);
  else if (diff.firstDifferingFrame)
    return;
  diff.frame = frame;
  diff.outputs = std::move(outputs);
  diff.a.outputs = std::move(outputsA);
  diff.b.outputs = std::move(outputsB);
}

} // namespace

double slackOf(const Program &program, const Target &target) { return slackBetween(program, {}, target); }

double slackBetween(const Program &a, const Program &b, const Target &target) {
  std::map<std::string, double> differences = hardwareSlacks(a, target);
  for (const auto &[image, slack] : hardwareSlacks(b, target))
    differences[image] -= slack;
  double hardware = 0;
  for (const auto &[image, slack] : differences)
    hardware = std::max(hardware, std::abs(slack));
  return hardware + std::max(functionSlack(a), functionSlack(b));
}

std::vector<OutputComparison> compareOutputs(const Signature &signatureA, const std::vector<Contents> &a,
                                             const Signature &signatureB, const std::vector<Contents> &b,
                                             const CompareOptions &options,
                                             const std::map<uint32_t, std::vector<uint8_t>> &covered) {
  std::vector<OutputComparison> outputs;
  for (uint32_t i = 0; i < signatureA.arguments.size(); ++i) {
    const Argument &argument = signatureA.arguments[i];
    if (!argument.written)
      continue;
    OutputComparison &output = outputs.emplace_back(OutputComparison{argument.name, i});
    output.argumentB = findArgument(signatureB, argument.name).value_or(i);
    if (output.argumentB >= b.size() || !signatureB.arguments[output.argumentB].written) {
      output.comparison.mismatch = "only A writes it";
      continue;
    }
    CompareOptions within = options;
    if (auto mask = covered.find(i); mask != covered.end())
      within.covered = mask->second;
    output.comparison = compareContents(a[i], b[output.argumentB], within, argument.element.lanes);
  }
  return outputs;
}

bool allSame(const std::vector<OutputComparison> &outputs) {
  return std::all_of(outputs.begin(), outputs.end(),
                     [](const OutputComparison &output) { return output.comparison.same(); });
}

std::string briefly(double number) {
  char text[32];
  std::snprintf(text, sizeof text, number >= 1e3 && number < 1e9 ? "%.0f" : "%.4g", number);
  return text;
}

std::string summarize(const Timing &timing) {
  return cat(briefly(timing.median), " ms ± ", briefly(timing.spread()));
}

std::string summarize(const Comparison &comparison, const Argument &argument) {
  if (!comparison.mismatch.empty())
    return comparison.mismatch;
  std::string text = cat(comparison.differing, " of ", comparison.compared,
                         argument.kind == ArgumentKind::Image ? " pixels differ" : " elements differ");
  if (comparison.inexact != 0)
    text += cat(", ", comparison.inexact, " inexact");
  if (comparison.differing != 0 || comparison.inexact != 0)
    text +=
        cat(", largest error ", briefly(comparison.largestError), ", PSNR ", briefly(comparison.psnr), " dB");
  return text;
}

std::string describeFrames(const VariantDiff &diff) {
  if (!diff.firstDifferingFrame)
    return cat("frame ", diff.frame, "; no frame before it differs either");
  return cat("frame ", diff.frame, "; the first to differ is frame ", *diff.firstDifferingFrame);
}

VariantDiff diffVariants(const Workbench &bench, const Variant &a, const Variant &b, const InputSpec &spec,
                         std::optional<double> tolerance, uint32_t frames) {
  Prepared preparedA = prepare(bench, a, spec);
  // One copy of the inputs serves both sides, unless their arguments differ.
  std::optional<Prepared> own;
  Description descriptionB = bench.compiler.describe(b.source, b.choices);
  if (descriptionB.signature != preparedA.signature() || descriptionB.target != preparedA.description.target)
    own = prepare(bench, b, spec);
  Prepared &preparedB = own ? *own : preparedA;

  Player playerA = playerOf(bench, preparedA, a);
  Player playerB = playerOf(bench, preparedB, b);
  VariantDiff diff{{a}, {b}};
  FrameState stateA, stateB;
  for (uint32_t frame = 0; frame < frames; ++frame) {
    RunResult resultA = playerA.run(frame, stateA);
    RunResult resultB = playerB.run(frame, stateB);
    double slack = slackBetween(playerA.program(), playerB.program(), bench.runner.device().target());
    compareFrame(diff, frame, playerA, resultA, playerB, resultB, {tolerance, slack});
    if (frame + 1 < frames) {
      stateA = feedback(preparedA.signature(), resultA);
      stateB = feedback(preparedB.signature(), resultB);
    }
  }

  const Program &programA = diff.a.program = playerA.program();
  const Program &programB = diff.b.program = playerB.program();
  diff.notes = preparedA.notes;
  addDistinct(diff.notes, preparedB.notes);
  diff.cautions = cautionsOf(programA, a.choices);
  addDistinct(diff.cautions, cautionsOf(programB, b.choices));
  auto diffIn = [&](Language language) {
    return diffCode(listingOf(programA, language), listingOf(programB, language), language);
  };
  diff.spirv = diffIn(Language::SpirvAssembly);
  diff.glsl = diffIn(Language::Glsl);
  diff.modules = diffModules(programA, programB);

  TimedRun runs[] = {{&programA, &preparedA.inputs, stateA}, {&programB, &preparedB.inputs, stateB}};
  std::vector<Timing> timings = bench.runner.time(runs, {bench.limits});
  diff.a.timing = std::move(timings[0]);
  diff.b.timing = std::move(timings[1]);
  return diff;
}

} // namespace texel
