#include "app/model/compare/Check.h"

#include "compiler/target/Targets.h"

#include <algorithm>

namespace texel {
namespace {

bool isFault(const Finding &finding) { return finding.kind != FindingKind::OutOfRange; }

/// The user's own choices, then every mode on their target and on each built-in one.
std::vector<CheckRow> planRows(const Prepared &prepared) {
  const Choices &own = prepared.variant.choices;
  std::string ownTarget = !own.target.empty()           ? own.target
                          : prepared.description.target ? "spirv.target_env"
                                                        : std::string(kDeviceTarget);
  std::vector<CheckRow> targets = {{ownTarget, own.mode.value_or(ImageMode::Auto), own}};
  std::vector<std::string_view> names = {kDeviceTarget};
  names.insert(names.end(), builtinTargets().begin(), builtinTargets().end());
  for (std::string_view name : names) {
    if (name == ownTarget && own.capabilities.empty())
      continue;
    CheckRow &row = targets.emplace_back(CheckRow{std::string(name), ImageMode::Auto, own});
    row.choices.target = name;
    row.choices.capabilities.clear();
    row.choices.mode.reset();
    row.choices.modes.clear();
  }
  if (!own.capabilities.empty())
    targets.front().target += " with --cap";

  const std::vector<Argument> &arguments = prepared.signature().arguments;
  bool hasImages = prepared.signature().isPipeline ||
                   std::any_of(arguments.begin(), arguments.end(),
                               [](const Argument &argument) { return argument.kind == ArgumentKind::Image; });
  std::vector<CheckRow> rows;
  for (const CheckRow &target : targets) {
    rows.push_back(target);
    for (ImageMode mode : {ImageMode::Fetch, ImageMode::Read, ImageMode::Buffer}) {
      if (!hasImages || (mode == target.mode && target.choices.modes.empty()))
        continue;
      CheckRow &row = rows.emplace_back(target);
      row.mode = mode;
      row.choices.mode = mode;
      row.choices.modes.clear();
    }
  }
  return rows;
}

/// Why no image took `mode`; empty if one did.
std::string whyUnused(const Program &program, ImageMode mode) {
  std::string reason = "there are no images";
  for (const Kernel &kernel : program.kernels)
    for (const ImageDecision &image : kernel.images) {
      if (image.mode == mode)
        return {};
      auto illegal = image.illegal.find(mode);
      reason = illegal == image.illegal.end() ? image.reason : illegal->second;
    }
  return reason;
}

class Checker {
public:
  Checker(const Workbench &bench, const Prepared &prepared, const ReferenceResult &reference,
          std::optional<double> tolerance)
      : bench_(bench), device_(bench.runner.device()), prepared_(prepared), reference_(reference),
        tolerance_(tolerance) {}

  /// The user's own choices must work: there a refusal is an error, not a row.
  void fill(CheckRow &row, bool isOwn) {
    Verdict onError = Verdict::Skipped;
    try {
      Program program = compileFor(row.choices);
      if (!isOwn && row.mode != ImageMode::Auto)
        if (std::string reason = whyUnused(program, row.mode); !reason.empty())
          throw Error(reason);
      for (const Kernel &kernel : program.kernels)
        device_.check(kernel);
      onError = Verdict::Failed;
      row.outputs = compare(program);
      row.verdict = allSame(row.outputs) ? Verdict::Same : Verdict::Differs;
    } catch (const RunCancelled &) {
      throw;
    } catch (const DeviceLost &) {
      throw;
    } catch (const Error &error) {
      if (isOwn)
        throw;
      row.reason = error.what();
      bool ourFault =
          dynamic_cast<const CompilerStopped *>(&error) || row.reason.starts_with("internal error");
      row.verdict = ourFault ? Verdict::Failed : onError;
    }
  }

private:
  Program compileFor(const Choices &choices) const {
    CompileRequest request = requestFor(prepared_, choices, device_);
    // Whatever the target, the code runs in this device's subgroups, as the reference did.
    request.target.subgroupSize = device_.target().subgroupSize;
    return bench_.compiler.compile(request);
  }

  /// Many targets give the same code, which need not run again.
  std::vector<OutputComparison> compare(const Program &program) {
    std::vector<Shader> shaders;
    shaders.reserve(program.kernels.size());
    for (const Kernel &kernel : program.kernels)
      shaders.push_back(kernel.runnable());
    for (const auto &[earlier, outputs] : compared_)
      if (earlier == shaders)
        return outputs;
    std::vector<OutputComparison> outputs =
        compareOutputs(prepared_.signature(), reference_.arguments, prepared_.signature(),
                       runForOutputs(bench_, program, prepared_.inputs),
                       {tolerance_, slackOf(program, device_.target())}, reference_.covered);
    compared_.emplace_back(std::move(shaders), outputs);
    return outputs;
  }

  const Workbench &bench_;
  const Device &device_;
  const Prepared &prepared_;
  const ReferenceResult &reference_;
  std::optional<double> tolerance_;
  std::vector<std::pair<std::vector<Shader>, std::vector<OutputComparison>>> compared_;
};

} // namespace

Spellings spellings(Verdict) {
  static constexpr std::string_view names[] = {"same", "differs", "skipped", "failed"};
  return names;
}

bool CheckReport::passed() const {
  return std::none_of(findings.begin(), findings.end(), isFault) && !failureOf(messages) &&
         std::none_of(rows.begin(), rows.end(), [](const CheckRow &row) {
           return row.verdict == Verdict::Differs || row.verdict == Verdict::Failed;
         });
}

CheckReport check(const Workbench &bench, const Variant &variant, const InputSpec &spec,
                  const CheckOptions &options) {
  Prepared prepared = prepare(bench, variant, spec);
  std::vector<CheckRow> rows = planRows(prepared);
  auto step = [&](size_t done) {
    if (bench.limits.cancelled && bench.limits.cancelled())
      throw RunCancelled();
    if (options.progress)
      options.progress(done, rows.size() + 1);
  };

  step(0);
  ReferenceResult reference =
      bench.compiler.runReference({variant.source, variant.choices, bench.runner.device().target(),
                                   prepared.inputs, options.maxInvocations},
                                  bench.limits.timeoutSeconds);
  CheckReport report{prepared.signature(), reference.findings, reference.messages, reference.workgroupsRun,
                     reference.workgroupsInAll};
  report.notes = prepared.notes;

  // After a failed assertion there is no result, and a barrier that not all reach can hang a device.
  if (failureOf(reference.messages) ||
      std::any_of(report.findings.begin(), report.findings.end(),
                  [](const Finding &finding) { return finding.kind == FindingKind::DivergentBarrier; }))
    return report;

  Checker checker(bench, prepared, reference, options.tolerance);
  for (size_t i = 0; i < rows.size(); ++i) {
    step(i + 1);
    checker.fill(rows[i], i == 0);
  }
  report.rows = std::move(rows);
  return report;
}

Diagnostic toDiagnostic(const Finding &finding) {
  std::string message = cat(finding.message, ", in invocation (", join(finding.invocation, ", "), ")");
  if (finding.count > 1)
    message += cat(" and ", finding.count - 1, finding.count == 2 ? " more time" : " more times");
  return {isFault(finding) ? Severity::Error : Severity::Note, finding.location, message};
}

std::string samplingNote(const CheckReport &report) {
  if (report.workgroupsRun >= report.workgroupsInAll)
    return {};
  return cat("the grid is large, so the reference sampled ", report.workgroupsRun, " of its ",
             report.workgroupsInAll, " workgroups");
}

} // namespace texel
