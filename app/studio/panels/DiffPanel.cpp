// What changed from A to B, in figures.
#include "app/model/compare/DiffPage.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void row(std::string_view name, std::string_view value, ImU32 tint = color::kText) {
  float left = ImGui::GetCursorPosX();
  text(elided(name, px(84)), color::kDim);
  ImGui::SameLine(left + px(80));
  paragraph(value, tint);
}

void drawPixels(const Ui &ui) {
  const Comparer &comparer = ui.work.comparer;
  showErrors(comparer.errors());
  if (!comparer.outputs() || !ui.work.session.a().outcome)
    return row("Pixels", "…", color::kDim);
  const std::vector<Argument> &arguments = ui.work.session.a().outcome->build().signature().arguments;
  for (const OutputComparison &output : *comparer.outputs())
    if (output.argument < arguments.size())
      row(output.name, summarize(output.comparison, arguments[output.argument]),
          output.comparison.same() ? color::kGood : color::kError);
}

void drawTimes(const Ui &ui) {
  const std::vector<Timing> &times = ui.work.comparer.timings();
  if (times.size() != 2)
    return row("GPU time",
               ui.work.session.playing   ? "Pause to measure"
               : ui.work.comparer.busy() ? "Measuring…"
                                         : "",
               color::kDim);
  auto describe = [](const Timing &time) {
    return cat(formatTime(time.median), " ± ", formatTime(time.spread()));
  };
  row("GPU time",
      cat("A ", describe(times[0]), ",  B ", describe(times[1]), ":  ", compareTimes(times[0], times[1])));
}

void drawModules(const ModuleDiff &modules) {
  row("Capabilities", describeCapabilities(modules));
  std::vector<std::string> changes = {cat(modules.totalA, " → ", modules.totalB)};
  for (const InstructionCount &count : modules.instructions)
    changes.push_back(cat(count.b > count.a ? "+" : "", int64_t{count.b} - count.a, "\u00A0", count.opcode));
  row("Instructions", join(changes, "   "));
}

} // namespace

void drawDiffReport(Ui &ui) {
  const Session &session = ui.work.session;
  if (!session.pinned)
    return placeholder(
        "Pin the current state as variant A (Ctrl+P), then change a choice or the text to see what that does "
        "to the code, the pixels and the time.");
  row("A", cat(describeChoices(session.pinned->choices),
               session.pinned->source.text == session.document.text() ? "" : ", and the pinned text"));
  row("B", describeChoices(session.choices));
  drawPixels(ui);
  drawTimes(ui);
  if (session.diff())
    drawModules(session.diff()->modules);
}

} // namespace texel
