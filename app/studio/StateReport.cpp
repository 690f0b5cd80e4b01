#include "app/studio/StateReport.h"

#include <cstdio>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace texel {
namespace {

using Json = llvm::json::OStream;

std::string valid(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

void writeLines(Json &json, const char *name, const std::vector<std::string> &lines) {
  json.attributeArray(name, [&] {
    for (const std::string &line : lines)
      json.value(valid(line));
  });
}

void writeDiff(Json &json, const StudioModel &work) {
  const BuildDiff &diff = *work.session.diff();
  std::vector<std::string> changed;
  for (const DiffRow &row : diff.spirv.rows) {
    if (row.kind != DiffKind::Same && row.a >= 0)
      changed.push_back('-' + diff.spirv.linesA[row.a]);
    if (row.kind != DiffKind::Same && row.b >= 0)
      changed.push_back('+' + diff.spirv.linesB[row.b]);
  }
  writeLines(json, "changedSpirv", changed);
  if (const auto &outputs = work.comparer.outputs(); outputs && !outputs->empty())
    json.attribute("differingPixels", outputs->front().comparison.differing);
  json.attribute("timed", !work.comparer.timings().empty());
}

void writeResults(Json &json, const Ui &ui) {
  const StudioModel &work = ui.work;
  std::vector<std::string> lines;
  for (const Diagnostic &problem : work.session.problems())
    lines.push_back(cat(problem.location.line, ": ", problem.message));
  writeLines(json, "problems", std::exchange(lines, {}));
  for (const KernelMessage &message : work.session.b().messages.messages)
    lines.push_back(cat(message.location.line, ": ", message.text));
  writeLines(json, "messages", std::exchange(lines, {}));
  for (const Notice &notice : work.notices)
    lines.push_back(notice.text);
  writeLines(json, "notices", lines);
  if (ui.build() != nullptr) {
    json.attribute("spirv", valid(ui.build()->spirv.text));
    json.attribute("shader", valid(ui.build()->shader.text));
    json.attribute("compileMilliseconds", ui.build()->milliseconds);
  }
  if (work.session.b().outcome)
    json.attribute("driverMilliseconds", work.session.b().outcome->result.driverMilliseconds);
  if (work.preview.shown().b)
    json.attribute("picture", valid(work.preview.shown().b->name));
  if (work.session.diff())
    writeDiff(json, work);
  if (work.checker.report())
    json.attribute("checkPassed", work.checker.report()->passed());
  if (!work.tuner.report().ranking.empty())
    json.attribute("tuneWinner", valid(work.tuner.report().winner().flags));
  if (const TraceStep *step = work.debugger.current())
    json.attribute("step", valid(cat(step->location.line, ": ", step->name, " = ", step->value)));
}

} // namespace

void writeStateReport(const std::string &path, Ui &ui, const LoopCounters &counters) {
  const Session &session = ui.work.session;
  std::string text;
  llvm::raw_string_ostream stream(text);
  Json json(stream);
  json.object([&] {
    json.attribute("version", 1);
    json.attribute("framesDrawn", counters.framesDrawn);
    json.attribute("keystrokes", counters.keystrokes);
    json.attribute("layoutMilliseconds", counters.layoutMilliseconds);
    json.attribute("drawMilliseconds", counters.drawMilliseconds);
    json.attribute("keystrokeShownMilliseconds", counters.keystrokeShownMilliseconds);
    json.attribute("codeMilliseconds", counters.codeMilliseconds);
    json.attribute("codeShownMilliseconds", counters.codeShownMilliseconds);
    json.attribute("pixelsShownMilliseconds", counters.pixelsShownMilliseconds);
    json.attribute("busy", ui.work.busy());
    json.attribute("builds", session.buildCount());
    json.attribute("runs", session.runCount());
    json.attribute("frame", session.frame());
    json.attribute("playing", session.playing);
    json.attribute("held", session.held);
    json.attribute("path", valid(session.document.path()));
    json.attribute("text", valid(session.document.text()));
    json.attribute("modified", session.document.modified());
    json.attribute("line", ui.editor().cursor().line + 1);
    json.attribute("linkedLine", ui.linkedLine);
    json.attribute("command", valid(ui.work.command()));
    json.attribute("readout", ui.preview.readout);
    writeResults(json, ui);
    json.attributeObject("controls", [&] {
      for (const auto &[name, box] : landmarks())
        json.attribute(valid(name), llvm::json::Array{box.min.x, box.min.y, box.max.x, box.max.y});
    });
  });
  // Not through writeFile, which waits for the disk.
  std::string temporary = path + ".new";
  if (std::FILE *file = std::fopen(temporary.c_str(), "w")) {
    std::fwrite(text.data(), 1, text.size(), file);
    std::fclose(file);
    std::rename(temporary.c_str(), path.c_str());
  }
}

} // namespace texel
