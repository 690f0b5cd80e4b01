#include "app/model/compare/Leans.h"

#include <utility>

namespace texel {

ReferenceJudge::ReferenceJudge(const Workbench &bench, ReferenceRequest request)
    : bench_(bench), request_(std::move(request)),
      reference_(bench.compiler.runReference(request_, bench.limits.timeoutSeconds)) {}

const ReferenceResult *ReferenceJudge::leaned(uint32_t lean) {
  if (!leaned_.contains(lean) && !stopped_) {
    if (bench_.limits.cancelled && bench_.limits.cancelled())
      throw RunCancelled();
    try {
      request_.lean = lean;
      leaned_.emplace(lean, bench_.compiler.runReference(request_, bench_.limits.timeoutSeconds));
    } catch (const CompilerStopped &) {
      // A loop that waits for an exact result may never end. Such a run excuses nothing.
      stopped_ = true;
    }
  }
  return leaned_.contains(lean) ? &leaned_.at(lean) : nullptr;
}

std::vector<OutputComparison> ReferenceJudge::compare(const Signature &signature,
                                                      const std::vector<Contents> &got,
                                                      const CompareOptions &options, bool inOrder) {
  std::vector<OutputComparison> outputs =
      compareOutputs(signature, reference_.arguments, signature, got, options, reference_.covered);
  for (OutputComparison &output : outputs) {
    if (output.comparison.differing == 0 || options.tolerance)
      continue;
    uint32_t argument = output.argument;
    std::vector<const Contents *> alternatives;
    for (uint32_t lean = 1; lean <= (inOrder ? kSourceOrder : kLeans); ++lean)
      if (const ReferenceResult *run = leaned(lean))
        alternatives.push_back(&run->arguments[argument]);
    CompareOptions within = options;
    within.alternatives = alternatives;
    if (auto mask = reference_.covered.find(argument); mask != reference_.covered.end())
      within.covered = mask->second;
    output.comparison = compareContents(reference_.arguments[argument], got[argument], within,
                                        signature.arguments[argument].element.lanes);
  }
  return outputs;
}

void allowForOrders(VariantDiff &diff, const Workbench &bench, const Prepared &prepared) {
  const Variant &a = diff.a.variant;
  const Variant &b = diff.b.variant;
  if (!diff.firstDifferingFrame || !(diff.a.program.reorders || diff.b.program.reorders) ||
      a.source.text != b.source.text || a.choices.kernel != b.choices.kernel ||
      resultChanges(a.choices) != resultChanges(b.choices))
    return;
  const Target &target = bench.runner.device().target();
  try {
    ReferenceJudge judge(bench, {a.source, prepared.variant.choices, target, prepared.inputs});
    for (const auto *side : {&diff.a, &diff.b})
      if (!allSame(judge.compare(prepared.signature(), side->outputs,
                                 {.slack = slackOf(side->program, target)}, false)))
        return;
  } catch (const CompilerStopped &) {
    diff.cautions.push_back(
        {Severity::Note, prepared.signature().location,
         "the sides sum in different orders, and the reference could not finish to judge them"});
    return;
  }
  diff.firstDifferingFrame.reset();
  for (OutputComparison &output : diff.outputs) {
    output.comparison.inexact += std::exchange(output.comparison.differing, 0);
    output.comparison.first.reset();
  }
}

} // namespace texel
