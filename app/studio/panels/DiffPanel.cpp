// What changed from A to B, in words and in figures.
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
  if (times[0].passes.size() != times[1].passes.size() || times[0].bytesMoved != times[1].bytesMoved) {
    row("Launches", cat(times[0].passes.size(), " → ", times[1].passes.size()));
    row("Bytes moved", cat(describeBytes(times[0].bytesMoved), " → ", describeBytes(times[1].bytesMoved)));
  }
}

void drawModules(Ui &ui, const ModuleDiff &modules) {
  row("Capabilities", describeCapabilities(modules));
  Box room = remainingBox();
  if (listRow(0, false))
    ui.showOpcodes = !ui.showOpcodes;
  mark("opcodes");
  std::string totals = cat(modules.totalA, " → ", modules.totalB);
  drawText(room.min, "Instructions", color::kDim);
  drawText(room.min + ImVec2(px(90), 0), totals, color::kText);
  drawIcon(ui.showOpcodes ? Icon::Down : Icon::Right,
           room.min + ImVec2(px(102) + widthOf(totals), ImGui::GetFontSize() / 2), color::kDim);
  if (!ui.showOpcodes)
    return;
  for (const InstructionCount &count : modules.instructions)
    row("", cat(count.opcode, "   ", count.a, " → ", count.b));
}

} // namespace

void drawExplanations(Ui &ui) {
  std::vector<Explanation> all = ui.work.session.diff()->explanations;
  if (const auto &machine = ui.work.disassembler.diff())
    all.insert(ui.codeTab == CodeTab::Machine ? all.begin() : all.end(), machine->explanations.begin(),
               machine->explanations.end());
  ImGui::PushID("explanations");
  for (size_t index = 0; index < all.size(); ++index) {
    const Explanation &explanation = all[index];
    std::string sentence = explanation.sentence();
    std::ranges::replace(sentence, '`', '\'');
    Box room = remainingBox();
    float indent = px(56);
    float wrap = std::max(room.size().x - indent, px(40));
    if (listRow(index, false, ImGui::CalcTextSize(sentence.c_str(), nullptr, false, wrap).y)) {
      ui.code.kernel = explanation.kernels.empty() ? ui.code.kernel : explanation.kernels.front();
      ui.link(explanation.line, Pane::Reports);
    }
    mark(cat("explanation/", index));
    drawText(room.min, explanation.line != 0 ? cat("Line ", explanation.line) : "", color::kAccent);
    ImGui::GetWindowDrawList()->AddText(nullptr, 0, room.min + ImVec2(indent, 0), color::kText,
                                        sentence.c_str(), nullptr, wrap);
  }
  ImGui::PopID();
}

void drawDiffReport(Ui &ui) {
  Session &session = ui.work.session;
  if (!session.pinned)
    return placeholder(
        "Pin the current state as variant A (Ctrl+P), then change a choice or the text to see what that does "
        "to the code, the pixels and the time.");
  if (session.diff()) {
    drawExplanations(ui);
    ImGui::Separator();
  }
  drawPixels(ui);
  drawTimes(ui);
  KeptVariant b{session.variant(), session.pinnedValues ? session.inputs.values : ParameterValues()};
  row("A", describeVariant({*session.pinned, session.pinnedValues.value_or(ParameterValues())}, b));
  row("B", describeVariant(b, b));
  if (checkbox("A keeps its parameters", session.pinnedValues.has_value(), "A slider then moves B alone"))
    session.pinnedValues = session.pinnedValues ? std::nullopt : std::optional(session.inputs.values);
  if (session.diff())
    drawModules(ui, session.diff()->modules);
}

} // namespace texel
