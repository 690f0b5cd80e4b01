#include "app/studio/StateReport.h"

#include "app/model/json/JsonWriter.h"
#include "app/studio/panels/CodePane.h"

#include <cstdio>

namespace texel {
namespace {

void writeDiff(JsonWriter &json, const StudioModel &work) {
  const BuildDiff &diff = *work.session.diff();
  std::vector<std::string> changed;
  for (const KernelDiff &kernel : diff.spirv.kernels)
    for (const DiffRow &row : kernel.code.rows) {
      if (row.kind != DiffKind::Same && row.a >= 0)
        changed.push_back('-' + kernel.code.linesA[row.a]);
      if (row.kind != DiffKind::Same && row.b >= 0)
        changed.push_back('+' + kernel.code.linesB[row.b]);
    }
  json.field("changedSpirv", changed);
  json.objects("explanations", diff.explanations, [&](const Explanation &explanation) {
    json.field("line", explanation.line);
    json.field("text", explanation.sentence());
  });
  if (const auto &machine = work.disassembler.diff())
    json.field("changedMachineLines", machine->code.removed + machine->code.added);
  if (const auto &outputs = work.comparer.outputs(); outputs && !outputs->empty())
    json.field("differingPixels", outputs->front().comparison.differing);
  json.field("timed", !work.comparer.timings().empty());
}

void writeResults(JsonWriter &json, const Ui &ui) {
  const StudioModel &work = ui.work;
  std::vector<std::string> lines;
  for (const Diagnostic &problem : work.session.problems())
    lines.push_back(cat(problem.location.line, ": ", problem.message));
  json.field("problems", std::exchange(lines, {}));
  for (const KernelMessage &message : work.session.b().messages.messages)
    lines.push_back(cat(message.location.line, ": ", message.text));
  json.field("messages", std::exchange(lines, {}));
  for (const Notice &notice : work.notices.all())
    lines.push_back(notice.text);
  json.field("notices", lines);
  if (ui.build() != nullptr) {
    json.field("spirv", joinCode(ui.build()->spirv, Syntax::Spirv));
    json.field("shader", joinCode(ui.build()->shader, Syntax::Shader));
    json.field("imported", joinCode(ui.build()->imported, Syntax::Mlir));
    if (const ProgramCode &kernels = ui.build()->spirv; !kernels.empty())
      json.field("kernel", kernels[chosenKernel(ui, kernels)].name);
    json.field("compileMilliseconds", ui.build()->milliseconds);
  }
  if (const auto &machine = work.disassembler.code())
    json.field("machineCode", joinCode(machine->code, Syntax::Machine));
  if (ui.codeTab == CodeTab::Lowering && ui.stages.comparison)
    json.field("changedIrLines", ui.stages.comparison->removed + ui.stages.comparison->added);
  if (work.session.b().outcome)
    json.field("driverMilliseconds", work.session.b().outcome->result.driverMilliseconds);
  if (work.preview.shown().b)
    json.field("picture", work.preview.shown().b->name);
  if (work.session.diff())
    writeDiff(json, work);
  if (work.checker.report())
    json.field("checkPassed", work.checker.report()->passed());
  if (!work.tuner.report().ranking.empty())
    json.field("tuneWinner", work.tuner.report().winner().flags);
  if (const TraceStep *step = work.debugger.current())
    json.field("step", cat(step->location.line, ": ", step->name, " = ", step->value));
}

} // namespace

void writeStateReport(const std::string &path, Ui &ui, const LoopCounters &counters) {
  const Session &session = ui.work.session;
  JsonWriter json;
  json.value([&] {
    json.field("version", 1);
    json.field("framesDrawn", counters.framesDrawn);
    json.field("keystrokes", counters.keystrokes);
    json.field("layoutMilliseconds", counters.layoutMilliseconds);
    json.field("drawMilliseconds", counters.drawMilliseconds);
    json.field("keystrokeShownMilliseconds", counters.keystrokeShownMilliseconds);
    json.field("codeMilliseconds", counters.codeMilliseconds);
    json.field("codeShownMilliseconds", counters.codeShownMilliseconds);
    json.field("pixelsShownMilliseconds", counters.pixelsShownMilliseconds);
    json.field("busy", ui.work.busy());
    json.field("builds", session.buildCount());
    json.field("runs", session.runCount());
    json.field("frame", session.frame());
    json.field("playing", session.playing);
    json.field("held", session.held);
    json.field("path", session.document.path());
    std::vector<std::string> tabs(ui.work.tabCount());
    for (size_t index = 0; index < tabs.size(); ++index)
      tabs[index] = ui.work.documentOf(index).title();
    json.field("tabs", tabs);
    json.field("device", ui.work.device().name);
    json.field("displayDevice", ui.work.displayDevice().name);
    json.field("text", session.document.text());
    json.field("modified", session.document.modified());
    json.field("projectModified", ui.work.projectModified());
    json.field("line", ui.editor().cursor().line + 1);
    json.field("linkedLine", ui.linkedLine);
    json.field("command", ui.work.command());
    json.field("readout", ui.preview.readout);
    writeResults(json, ui);
    json.field("controls", [&] {
      for (const auto &[name, box] : landmarks())
        json.field(name, std::array{box.min.x, box.min.y, box.max.x, box.max.y});
    });
  });
  std::string text = json.finish();
  // Not through writeFile, which waits for the disk.
  std::string temporary = path + ".new";
  if (std::FILE *file = std::fopen(temporary.c_str(), "w")) {
    std::fwrite(text.data(), 1, text.size(), file);
    std::fclose(file);
    std::rename(temporary.c_str(), path.c_str());
  }
}

} // namespace texel
