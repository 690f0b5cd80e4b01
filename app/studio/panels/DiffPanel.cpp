// What changed from A to B, in figures.
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void row(std::string_view name, std::string_view value, ImU32 tint = color::kText) {
  float left = ImGui::GetCursorPosX();
  text(elided(name, px(84)), color::kDim);
  ImGui::SameLine(left + px(80));
  paragraph(value, tint);
}

std::string flagsOf(const Choices &choices) {
  std::string flags = quoteWords(toFlags(choices));
  return flags.empty() ? "no flags" : flags;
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
  bool apart = times[0].low > times[1].high || times[1].low > times[0].high;
  double ratio = times[0].median / times[1].median;
  row("GPU time", cat("A ", describe(times[0]), ",  B ", describe(times[1]), ":  ",
                      !apart ? "alike"
                             : cat("B is ", formatNumber(std::max(ratio, 1 / ratio), 3),
                                   ratio > 1 ? "× faster" : "× slower")));
}

void drawModules(const ModuleDiff &modules) {
  std::vector<std::string> changes;
  for (auto [list, sign] : {std::pair{&modules.gained, '+'}, {&modules.lost, '-'}})
    for (Capability capability : *list)
      changes.push_back(cat(sign, nameOf(capability)));
  row("Capabilities", changes.empty() ? "the same" : join(changes, "   "));
  changes = {cat(modules.totalA, " → ", modules.totalB)};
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
  row("A", cat(flagsOf(session.pinned->choices),
               session.pinned->source.text == session.document.text() ? "" : ", and the pinned text"));
  row("B", flagsOf(session.choices));
  drawPixels(ui);
  drawTimes(ui);
  if (session.diff())
    drawModules(session.diff()->modules);
}

} // namespace texel
