#include "app/cli/Session.h"

namespace texel::cli {
namespace {

constexpr Option kSample = {
    "--sample", "N",
    "Sample a larger grid, by workgroup, to about N invocations (default 65536; 0 runs all)"};

std::string detailOf(const CheckRow &row, const Signature &signature) {
  std::vector<std::string> parts;
  parts.reserve(row.outputs.size());
  for (const OutputComparison &output : row.outputs)
    parts.push_back(
        cat(output.name, ": ", summarize(output.comparison, signature.arguments[output.argument])));
  return cat(row.reason, join(parts, "; "), row.verdict == Verdict::Same ? "" : inFrame(row.frame));
}

std::string conclusionOf(const CheckReport &report) {
  std::map<Verdict, size_t> counts;
  for (const CheckRow &row : report.rows)
    ++counts[row.verdict];
  size_t faults = 0;
  for (const Finding &finding : report.findings)
    faults += toDiagnostic(finding).severity == Severity::Error;
  std::vector<std::string> parts = {
      faults == 0 ? "no undefined behaviour"
                  : cat("undefined behaviour in ", faults, faults == 1 ? " place" : " places")};
  if (failureOf(report.messages))
    parts.emplace_back("an assertion failed");
  if (report.rows.empty())
    parts.emplace_back("so nothing ran on the device");
  for (auto [verdict, count] : counts)
    parts.push_back(cat(count, " ", verdict));
  return cat(report.passed() ? colored(Color::Green, "passed") : colored(Color::Red, "failed"), ": ",
             join(parts, ", "), "\n");
}

void printAsText(const CheckReport &report, const Device &device) {
  printMessages(report.messages);
  print(cat("@", report.signature.name, " on ", device.info().name, ", against the reference",
            report.framesRun > 1 ? cat(", for ", report.framesRun, " frames") : "", "\n"));
  if (std::string note = samplingNote(report); !note.empty())
    print(cat(note, "; --sample 0 runs them all\n"));
  std::vector<std::vector<std::string>> rows = {{"target", "mode", "result", ""}};
  for (const CheckRow &row : report.rows)
    rows.push_back({row.target, cat(row.mode), cat(row.verdict), detailOf(row, report.signature)});
  print(cat(report.rows.empty() ? "" : "\n" + table(rows), "\n", conclusionOf(report)));
}

void printAsJson(const CheckReport &report, const Device &device) {
  JsonWriter json;
  json.value([&] {
    json.field("version", 1);
    json.field("name", report.signature.name);
    json.field("device", device.info().name);
    json.field("passed", report.passed());
    json.field("frames", report.framesRun);
    json.field("sampled", report.workgroupsRun < report.workgroupsInAll);
    json.field("workgroups_run", report.workgroupsRun);
    json.field("workgroups_in_all", report.workgroupsInAll);
    std::vector<Diagnostic> notes = report.cautions;
    addDistinct(notes, report.notes);
    writeDiagnostics(json, notes);
    writeFindings(json, report.findings);
    writeMessages(json, report.messages);
    json.objects("rows", report.rows, [&](const CheckRow &row) {
      json.field("target", row.target);
      json.field("mode", row.mode);
      json.field("choices", quoteWords(toFlags(row.choices)));
      json.field("result", row.verdict);
      json.field("reason", row.reason);
      json.field("frame", row.frame);
      writeComparisons(json, row.outputs);
    });
  });
  print(json.finish());
}

int run(const Invocation &invocation) {
  CheckOptions options{invocation.number(kToleranceOption)};
  options.maxInvocations = invocation.count(kSample).value_or(options.maxInvocations);
  options.frames = invocation.count(kFramesOption, 1).value_or(1);
  Session session(invocation);
  CheckReport report =
      check(session.bench(), {invocation.source(), invocation.choices()}, invocation.inputs(), options);

  reportResultChanges(invocation.choices());
  sayAll(report.cautions, invocation);
  std::vector<Diagnostic> diagnostics = report.notes;
  for (const Finding &finding : report.findings)
    diagnostics.push_back(toDiagnostic(finding));
  if (std::optional<Diagnostic> failure = failureOf(report.messages))
    diagnostics.push_back(
        {failure->severity, failure->location, failure->message + inFrame(report.framesRun - 1)});
  say(diagnostics, invocation);
  (invocation.has(kJsonOption) ? printAsJson : printAsText)(report, session.device());
  return report.passed() ? kSuccess : kFinding;
}

} // namespace

Command checkCommand() {
  return {
      "check",
      "finds undefined behaviour, and holds every mode and target to the reference",
      "Runs the reference interpreter and reports undefined behaviour. Then it runs the given choices, and "
      "every legal mode on every built-in target, and compares each result with the reference's. The exit "
      "status is 1 if anything is found.",
      FileUse::Required,
      {kFramesOption, kToleranceOption, kSample, kDeviceOption, kTimeoutOption, kJsonOption, kQuietOption},
      {"texel check blur.mlir --in src=photo.jpg"},
      run};
}

} // namespace texel::cli
