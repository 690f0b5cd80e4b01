#include "app/model/jobs/VariantTable.h"

#include <deque>
#include <utility>

namespace texel {
namespace {

struct Measured {
  Prepared prepared;
  Program program;
  std::vector<Contents> outputs;
};

/// Its first frame. With loop guards first, as in the live run, so that a loop that never ends is an error.
Measured runOnce(const Workbench &bench, const KeptVariant &kept, InputSpec spec) {
  spec.values = kept.values;
  Measured measured{prepare(bench, kept.variant, spec)};
  CompileRequest request = requestFor(measured.prepared, kept.variant.choices, bench.runner.device());
  CompileRequest guarded = request;
  guarded.instruments.loopBudget = true;
  Program program = bench.compiler.compile(guarded);
  RunResult result =
      bench.runner.run(program, measured.prepared.inputs, {bench.limits, {Session::kDefaultLoopBudget}});
  requireResult(result.messages);
  measured.outputs = outputsOf(program.signature, result);
  measured.program = bench.compiler.compile(request);
  return measured;
}

std::vector<VariantTable::Row> measure(const Workbench &bench, const std::vector<KeptVariant> &variants,
                                       const InputSpec &spec) {
  std::vector<VariantTable::Row> rows(variants.size());
  std::deque<Measured> ran;
  std::vector<TimedRun> runs;
  for (size_t i = 0; i < variants.size(); ++i) {
    try {
      ran.push_back(runOnce(bench, variants[i], spec));
    } catch (const RunCancelled &) {
      throw;
    } catch (const Error &error) {
      rows[i].failure = error.diagnostics().front().message;
      continue;
    }
    const Measured &first = ran.front();
    Measured &own = ran.back();
    for (const Kernel &kernel : own.program.kernels)
      rows[i].spirvBytes += kernel.shader.spirv.size() * sizeof(uint32_t);
    if (ran.size() > 1) {
      rows[i].outputs = compareOutputs(
          first.program.signature, first.outputs, own.program.signature, std::exchange(own.outputs, {}),
          {.slack = slackBetween(first.program, own.program, bench.runner.device().target())});
    }
    runs.push_back({&own.program, &own.prepared.inputs});
  }
  std::vector<Timing> timings =
      runs.empty() ? std::vector<Timing>() : bench.runner.time(runs, {bench.limits});
  auto timing = timings.begin();
  for (VariantTable::Row &row : rows)
    if (row.failure.empty())
      row.timing = std::move(*timing++);
  return rows;
}

} // namespace

void VariantTable::update(const Session &session) {
  if (!shown || session.kept.empty() || session.playing || session.held)
    return session.kept.empty() ? clear() : void();
  std::vector<KeptVariant> variants = session.kept;
  variants.push_back({session.variant(), session.inputs.values});
  if (variants == variants_ && session.inputs == inputs_)
    return;
  clear();
  // The live run would disturb the times.
  if (session.compiling() || session.running())
    return;
  variants_ = variants;
  inputs_ = session.inputs;
  errand_.follow(
      [this, variants, spec = inputs_](Errand::Tools &tools) {
        tools.report([this, rows = measure(tools.bench(), variants, spec)] { rows_ = rows; });
      },
      [this](const std::vector<Diagnostic> &errors) { errors_ = errors; });
}

void VariantTable::clear() {
  if (errand_.busy())
    errand_.cancel();
  variants_.clear();
  rows_.clear();
  errors_.clear();
}

std::string describeVariant(const KeptVariant &kept, const KeptVariant &current) {
  std::vector<std::string> parts = {describeChoices(kept.variant.choices)};
  for (const auto &[name, value] : kept.values)
    parts.push_back(cat(name, '=', value));
  if (kept.variant.source.text != current.variant.source.text)
    parts.emplace_back("another text");
  if (parts.size() > 1 && toFlags(kept.variant.choices).empty())
    parts.erase(parts.begin());
  return join(parts, ", ");
}

} // namespace texel
