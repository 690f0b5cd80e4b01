#include "app/cli/DiffStored.h"

#include "app/cli/Session.h"

namespace texel::cli {
namespace {

bool isSame(const StoredDiff &diff) { return allSame({diff.outputs.begin(), diff.outputs.end()}); }

void printAsText(const StoredDiff &diff) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(diff.outputs.size());
  for (const StoredComparison &output : diff.outputs) {
    bool same = output.comparison.same();
    rows.push_back({output.name, cat(output.file, inFrame(output.frame)),
                    colored(same ? Color::Green : Color::Red,
                            summarize(output.comparison, diff.signature.arguments[output.argument]))});
  }
  print(table(rows));
}

void printAsJson(const StoredDiff &diff, const Invocation &invocation, const Device &device) {
  JsonWriter json;
  json.value([&] {
    json.field("version", 1);
    json.field("device", device.info().name);
    json.field("same", isSame(diff));
    json.field("frames", diff.frames);
    json.field("result_changes", resultChanges(invocation.choices()));
    writeComparisons(json, {diff.outputs.begin(), diff.outputs.end()});
    json.objects("files", diff.outputs, [&](const StoredComparison &output) {
      json.field("name", output.name);
      json.field("path", output.file);
      json.field("frame", output.frame);
    });
    std::vector<Diagnostic> notes = diff.cautions;
    addDistinct(notes, diff.notes);
    writeDiagnostics(json, notes);
  });
  print(json.finish());
}

} // namespace

int runStoredDiff(const Invocation &invocation, std::span<const Expectation> expectations) {
  Session session(invocation);
  StoredDiff diff =
      diffStored(session.bench(), {invocation.source(), invocation.choices()}, invocation.inputs(),
                 expectations, invocation.number(kToleranceOption), invocation.count(kFramesOption, 1));
  say(diff.notes, invocation);
  sayAll(diff.cautions, invocation);
  reportResultChanges(invocation.choices());
  if (invocation.has(kJsonOption))
    printAsJson(diff, invocation, session.device());
  else
    printAsText(diff);
  return isSame(diff) ? kSuccess : kFinding;
}

} // namespace texel::cli
