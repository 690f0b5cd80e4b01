#include "app/model/compare/VariantDiff.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace texel {
namespace {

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
    Slack slack = slackBetween(playerA.program(), playerB.program(), bench.runner.device().target());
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
