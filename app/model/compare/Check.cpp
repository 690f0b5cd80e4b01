#include "app/model/compare/Check.h"

#include "app/model/compare/Leans.h"
#include "compiler/target/Targets.h"

#include <algorithm>

namespace texel {
namespace {

bool isFault(const Finding &finding) { return finding.kind != FindingKind::OutOfRange; }

/// The user's own choices, then every mode on their target and on each built-in one; and a pipeline
/// with and without fusion.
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
  for (Switch fuse : {Switch::Off, Switch::On})
    if (prepared.signature().isPipeline && own.fuse != fuse && own.lowering == LoweringKind::Texel) {
      CheckRow &row =
          rows.emplace_back(CheckRow{cat(ownTarget, " with --fuse ", fuse), ImageMode::Auto, own});
      row.choices.fuse = fuse;
      row.choices.fusions.clear();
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
  Checker(const Workbench &bench, const Prepared &prepared, std::optional<double> tolerance)
      : bench_(bench), device_(bench.runner.device()), prepared_(prepared), tolerance_(tolerance) {}

  void startFrame(uint32_t frame, ReferenceJudge &judge) {
    frame_ = frame;
    judge_ = &judge;
    compared_.clear();
  }

  /// The user's own choices must work: there a refusal is an error, not a row.
  void fill(CheckRow &row, bool isOwn) {
    Verdict onError = frame_ == 0 ? Verdict::Skipped : Verdict::Failed;
    row.frame = frame_;
    try {
      const Program &program = programOf(row);
      if (isOwn)
        addDistinct(cautions_, cautionsOf(program, row.choices));
      else if (row.mode != ImageMode::Auto)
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
      row.outputs.clear();
      row.reason = error.what();
      bool ourFault =
          dynamic_cast<const CompilerStopped *>(&error) || row.reason.starts_with("internal error");
      row.verdict = ourFault ? Verdict::Failed : onError;
    }
  }

  const std::vector<Diagnostic> &cautions() const { return cautions_; }

private:
  const Program &programOf(const CheckRow &row) {
    auto &[request, program] = builds_[&row];
    if (frame_ == 0) {
      request = requestFor(prepared_, row.choices, device_);
      // Whatever the target, the code runs in this device's subgroups, as the reference did.
      request.target.subgroupSize = device_.target().subgroupSize;
    }
    if (frame_ == 0 || updateFacts(request, prepared_))
      program = bench_.compiler.compile(request);
    return program;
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
    RunResult result = bench_.runner.run(program, prepared_.inputs, {bench_.limits});
    requireResult(result.messages);
    std::vector<Contents> got = outputsOf(program.signature, result);
    CompareOptions options{tolerance_, slackOf(program, device_.target())};
    std::vector<OutputComparison> outputs =
        judge_->compare(prepared_.signature(), got, options, !program.reorders);
    compared_.emplace_back(std::move(shaders), outputs);
    return outputs;
  }

  const Workbench &bench_;
  const Device &device_;
  const Prepared &prepared_;
  std::optional<double> tolerance_;
  std::map<const CheckRow *, std::pair<CompileRequest, Program>> builds_;
  std::vector<Diagnostic> cautions_;

  uint32_t frame_ = 0;
  ReferenceJudge *judge_ = nullptr;
  std::vector<std::pair<std::vector<Shader>, std::vector<OutputComparison>>> compared_;
};

/// Adds a frame of the reference to the report. A finding that comes back in later frames is counted.
void record(CheckReport &report, const ReferenceResult &reference) {
  uint32_t frame = report.framesRun++;
  for (Finding finding : reference.findings) {
    auto earlier = std::ranges::find_if(report.findings, [&](const Finding &other) {
      return frame != 0 && other.kind == finding.kind && other.location == finding.location;
    });
    finding.message += inFrame(frame);
    if (earlier == report.findings.end())
      report.findings.push_back(std::move(finding));
    else
      earlier->count += finding.count;
  }
  for (const Diagnostic &note : reference.notes)
    if (frame == 0 || std::ranges::count(report.notes, note.location, &Diagnostic::location) == 0)
      report.notes.push_back(note);
  // The messages are one frame's: the first's, unless a later one fails.
  if (frame == 0 || failureOf(reference.messages))
    report.messages = reference.messages;
  if (frame == 0 || reference.workgroupsRun < reference.workgroupsInAll) {
    report.workgroupsRun = reference.workgroupsRun;
    report.workgroupsInAll = reference.workgroupsInAll;
  }
}

/// After a failed assertion there is no result, and a barrier that not all reach can hang a device.
bool isFitForDevice(const ReferenceResult &reference) {
  return !failureOf(reference.messages) &&
         std::ranges::count(reference.findings, FindingKind::DivergentBarrier, &Finding::kind) == 0;
}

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
  const Signature &signature = prepared.signature();
  framesToRun(prepared, options.frames);
  std::vector<CheckRow> rows = planRows(prepared);
  size_t done = 0;
  auto step = [&] {
    if (bench.limits.cancelled && bench.limits.cancelled())
      throw RunCancelled();
    if (options.progress)
      options.progress(done++, (rows.size() + 1) * options.frames);
  };
  // A sample would leave holes in what the next frame reads.
  bool feedsBack =
      options.frames > 1 && std::ranges::any_of(signature.arguments, [](const Argument &argument) {
        return argument.previousOf.has_value();
      });

  CheckReport report{.signature = signature, .notes = prepared.notes};
  Checker checker(bench, prepared, options.tolerance);
  for (uint32_t frame = 0; frame < options.frames; ++frame) {
    step();
    goToFrame(prepared, frame);
    ReferenceJudge judge(bench, {variant.source, prepared.variant.choices, bench.runner.device().target(),
                                 prepared.inputs, feedsBack ? 0 : options.maxInvocations});
    const ReferenceResult &reference = judge.reference();
    record(report, reference);
    if (!isFitForDevice(reference))
      break;
    checker.startFrame(frame, judge);
    for (CheckRow &row : rows) {
      step();
      if (row.verdict == Verdict::Same)
        checker.fill(row, &row == rows.data());
    }
    report.rows = rows;
    applyFeedback(signature, reference.arguments, prepared.inputs);
  }
  report.cautions = checker.cautions();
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
