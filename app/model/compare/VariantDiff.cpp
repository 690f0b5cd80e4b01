#include "app/model/compare/VariantDiff.h"

#include "app/model/compare/Leans.h"
#include "app/model/stored/Project.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace texel {
namespace {

CompileRequest requestOf(const Workbench &bench, const Prepared &prepared, const Variant &variant,
                         const DiffOptions &options) {
  CompileRequest request = requestFor(prepared, variant.choices, bench.runner.device());
  request.source = variant.source;
  request.listings = options.languages;
  request.stages = options.stages;
  return request;
}

void compareListings(VariantDiff &diff, const std::set<Language> &languages) {
  const Program &a = diff.a.program;
  const Program &b = diff.b.program;
  diff.sources = {diff.a.variant.source.text, diff.b.variant.source.text};
  for (Language language : languages)
    diff.code[language] = compareIn(language, a, b, diff.sources);
  diff.modules = diffModules(a, b);
  diff.explanations = explain(a, b, diff.code.at(Language::SpirvAssembly), diff.sources);
}

void compareMachineCode(VariantDiff &diff, const Workbench &bench, MachineOrder a, MachineOrder b) {
  shareGpu(a.request.choices, b.request.choices);
  a.selector = b.selector = cat(bench.runner.device().info().number);
  MachineCode codeA = compileForGpu(bench.compiler, std::move(a));
  diff.machine = diffMachineCode(std::move(codeA), compileForGpu(bench.compiler, std::move(b)), diff.sources);
  diff.explanations.insert(diff.explanations.end(), diff.machine->explanations.begin(),
                           diff.machine->explanations.end());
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

std::string describeBytes(uint64_t bytes) {
  constexpr std::string_view kUnits[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < std::size(kUnits); ++unit)
    amount /= 1024;
  return cat(briefly(amount), ' ', kUnits[unit]);
}

std::string summarize(const Timing &timing) {
  return cat(briefly(timing.median), " ms ± ", briefly(timing.spread()));
}

std::string summarize(const Comparison &comparison, const Argument &argument) {
  if (!comparison.mismatch.empty())
    return comparison.mismatch;
  std::string text = cat(comparison.differing, " of ", comparison.compared,
                         argument.kind == ArgumentKind::Image ? " pixels differ" : " elements differ");
  if (comparison.differing != 0 && comparison.firstLevel != 0)
    text += cat(", the first in level ", comparison.firstLevel);
  if (comparison.inexact != 0)
    text += cat(", ", comparison.inexact, " inexact");
  if (comparison.differing != 0 || comparison.inexact != 0)
    text +=
        cat(", largest error ", briefly(comparison.largestError), ", PSNR ", briefly(comparison.psnr), " dB");
  return text;
}

std::string describeChoices(const Choices &choices) {
  return choices == Choices{} ? "the defaults" : quoteWords(toFlags(choices));
}

std::string compareTimes(const Timing &a, const Timing &b) {
  if ((a.low <= b.high && b.low <= a.high) || a.median <= 0 || b.median <= 0)
    return "the same within their spread";
  double ratio = std::max(a.median, b.median) / std::min(a.median, b.median);
  return cat(a.median < b.median ? "A" : "B", " is ", std::round(ratio * 100) / 100, " times as fast");
}

std::string describeShift(const std::string &a, const std::string &b) {
  return a == b ? a + " on both sides" : cat(a, " -> ", b);
}

std::vector<Figure> figuresOf(const VariantDiff &diff, std::string_view deviceName) {
  const Timing &a = diff.a.timing;
  const Timing &b = diff.b.timing;
  return {{"capabilities", describeCapabilities(diff.modules)},
          {"instructions", describeShift(cat(diff.modules.totalA), cat(diff.modules.totalB))},
          {"launches", describeShift(cat(a.passes.size()), cat(b.passes.size()))},
          {"bytes moved", describeShift(describeBytes(a.bytesMoved), describeBytes(b.bytesMoved))},
          {"time", cat("A ", summarize(a), ", B ", summarize(b), " on ", deviceName)},
          {"", compareTimes(a, b)}};
}

std::vector<CodeComparison> comparePasses(const VariantDiff &diff) {
  std::vector<CodeComparison> comparisons;
  for (const PassName &pass : passesOf(diff.a.program, diff.b.program))
    if (pass.changedIr)
      if (CodeComparison after = compareAfter(pass.name, diff.a.program, diff.b.program, diff.sources);
          after.removed + after.added != 0)
        comparisons.push_back(std::move(after));
  return comparisons;
}

std::string describeFrames(const VariantDiff &diff) {
  if (!diff.firstDifferingFrame)
    return cat("frame ", diff.frame, "; no frame before it differs either");
  return cat("frame ", diff.frame, "; the first to differ is frame ", *diff.firstDifferingFrame);
}

VariantDiff diffVariants(const Workbench &bench, const Variant &a, const Variant &b, const InputSpec &spec,
                         DiffOptions options) {
  options.languages.insert({Language::SpirvAssembly, Language::Glsl});
  InputSpec specA = spec;
  specA.values = options.valuesA.value_or(spec.values);
  Prepared preparedA = prepare(bench, a, specA);
  framesToRun(preparedA, options.frames);
  // One copy of the inputs serves both sides, unless their arguments differ.
  std::optional<Prepared> own;
  Description descriptionB = bench.compiler.describe(b.source, b.choices);
  if (specA != spec || descriptionB.signature != preparedA.signature() ||
      descriptionB.target != preparedA.description.target)
    own = prepare(bench, b, spec);
  Prepared &preparedB = own ? *own : preparedA;

  CompileRequest requestA = requestOf(bench, preparedA, a, options);
  CompileRequest requestB = requestOf(bench, preparedB, b, options);
  requestA.namedElsewhere = requestB.namedElsewhere = kernelNamesIn(a.choices, b.choices);
  Player playerA(bench, preparedA, requestA);
  Player playerB(bench, preparedB, requestB);
  VariantDiff diff{{a}, {b}};
  FrameState stateA, stateB;
  for (uint32_t frame = 0; frame < options.frames; ++frame) {
    RunResult resultA = playerA.run(frame, stateA);
    RunResult resultB = playerB.run(frame, stateB);
    Slack slack = slackBetween(playerA.program(), playerB.program(), bench.runner.device().target());
    compareFrame(diff, frame, playerA, resultA, playerB, resultB, {options.tolerance, slack});
    if (frame + 1 < options.frames) {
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
  if (options.frames == 1 && !options.tolerance)
    allowForOrders(diff, bench, preparedA);
  compareListings(diff, options.languages);
  if (options.machineCode || !a.choices.gpu.empty() || !b.choices.gpu.empty()) {
    updateFacts(requestA, preparedA);
    updateFacts(requestB, preparedB);
    compareMachineCode(diff, bench, {requestA, preparedA.description}, {requestB, preparedB.description});
  }

  TimedRun runs[] = {{&programA, &preparedA.inputs, stateA}, {&programB, &preparedB.inputs, stateB}};
  std::vector<Timing> timings = bench.runner.time(runs, {bench.limits});
  diff.a.timing = std::move(timings[0]);
  diff.b.timing = std::move(timings[1]);
  return diff;
}

} // namespace texel
