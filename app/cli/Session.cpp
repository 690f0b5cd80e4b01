#include "app/cli/Session.h"

namespace texel::cli {
namespace {

Device openDevice(const Invocation &invocation) {
  std::string selector = invocation.value(kDeviceOption).value_or("");
  if (selector == "reference")
    throw Error("only `texel run` takes --device reference; `texel check` compares a device with it");
  return Device({selector});
}

std::string_view kindName(FindingKind kind) {
  switch (kind) {
  case FindingKind::DivisionByZero:
    return "division_by_zero";
  case FindingKind::OversizedShift:
    return "oversized_shift";
  case FindingKind::UninitializedRead:
    return "uninitialized_read";
  case FindingKind::DataRace:
    return "data_race";
  case FindingKind::DivergentBarrier:
    return "divergent_barrier";
  case FindingKind::OutOfRange:
    return "out_of_range";
  case FindingKind::Undefined:
    break;
  }
  return "undefined";
}

} // namespace

Session::Session(const Invocation &invocation)
    : runner_(openDevice(invocation)),
      bench_{compiler_, runner_, {{}, invocation.number(kTimeoutOption).value_or(kDefaultTimeoutSeconds)}} {}

CompileRequest requestWithoutRun(CompilerProcess &compiler, const Invocation &invocation,
                                 const Choices &choices) {
  return requestWithoutRun(compiler, {invocation.source(), choices}, invocation.inputs(),
                           [&] { return openDevice(invocation).target(); });
}

void writeComparisons(JsonWriter &json, const std::vector<OutputComparison> &outputs) {
  json.objects("outputs", outputs, [&](const OutputComparison &output) {
    const Comparison &comparison = output.comparison;
    json.field("name", output.name);
    json.field("same", comparison.same());
    if (!comparison.mismatch.empty())
      return json.field("mismatch", comparison.mismatch);
    json.field("compared", comparison.compared);
    json.field("differing", comparison.differing);
    json.field("inexact", comparison.inexact);
    json.field("largest_error", comparison.largestError);
    json.field("psnr", comparison.psnr);
    json.field("first_differing", comparison.first);
    if (comparison.first && comparison.firstLevel != 0)
      json.field("first_differing_level", comparison.firstLevel);
  });
}

void writeFindings(JsonWriter &json, const std::vector<Finding> &findings) {
  json.objects("findings", findings, [&](const Finding &finding) {
    json.field("kind", kindName(finding.kind));
    json.field("line", finding.location.line);
    json.field("column", finding.location.column);
    json.field("invocation", finding.invocation);
    json.field("count", finding.count);
    json.field("message", finding.message);
  });
}

void writeDiagnostics(JsonWriter &json, const std::vector<Diagnostic> &diagnostics) {
  json.objects("notes", diagnostics, [&](const Diagnostic &diagnostic) {
    json.field("severity", diagnostic.severity == Severity::Note ? "note" : "warning");
    json.field("line", diagnostic.location.line);
    json.field("message", diagnostic.message);
  });
}

void writeTiming(JsonWriter &json, const Timing &timing) {
  json.field("median_ms", timing.median);
  json.field("spread_ms", timing.spread());
  json.field("samples", timing.samples.size());
  json.field("bytes_moved", timing.bytesMoved);
  json.field("gigabytes_per_second", timing.gigabytesPerSecond());
}

} // namespace texel::cli
