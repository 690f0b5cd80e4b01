// Every legal mode and target against the reference.
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

std::string detailOf(const CheckReport &report, const CheckRow &row) {
  std::vector<std::string> lines;
  if (!row.reason.empty())
    lines.push_back(row.reason);
  for (const OutputComparison &output : row.outputs)
    lines.push_back(
        cat(output.name, ": ", summarize(output.comparison, report.signature.arguments[output.argument])));
  lines.emplace_back("Click to take these choices.");
  return join(lines, "\n");
}

/// A row for each target, and a column for each mode.
void drawTable(Ui &ui, const CheckReport &report) {
  std::vector<std::string> targets;
  std::set<ImageMode> modes;
  for (const CheckRow &row : report.rows) {
    if (std::ranges::count(targets, row.target) == 0)
      targets.push_back(row.target);
    modes.insert(row.mode);
  }
  if (modes.empty() || !ImGui::BeginTable("check", static_cast<int>(modes.size()) + 1, ImGuiTableFlags_RowBg))
    return;
  ImGui::TableNextColumn();
  for (ImageMode mode : modes) {
    ImGui::TableNextColumn();
    text(nameOf(mode), color::kDim);
  }
  for (const std::string &target : targets) {
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    text(fileNameOf(target), color::kDim);
    for (const CheckRow &row : report.rows) {
      if (row.target != target)
        continue;
      ImGui::TableSetColumnIndex(static_cast<int>(std::distance(modes.begin(), modes.find(row.mode))) + 1);
      ImVec2 at = ImGui::GetCursorScreenPos();
      if (listRow(&row - report.rows.data(), false))
        ui.work.session.choices = row.choices;
      tooltip(detailOf(report, row));
      drawText(at, nameOf(row.verdict),
               row.verdict == Verdict::Same      ? color::kGood
               : row.verdict == Verdict::Skipped ? color::kFaint
                                                 : color::kError);
    }
  }
  ImGui::EndTable();
}

} // namespace

void drawCheck(Ui &ui) {
  Checker &checker = ui.work.checker;
  if (checker.busy()) {
    progressBar(checker.progress(), ImGui::GetContentRegionAvail().x - buttonWidth("Stop") - px(6));
    ImGui::SameLine();
    if (button("Stop"))
      checker.clear();
    return;
  }
  showErrors(checker.errors());
  if (!checker.report()) {
    if (checker.errors().empty())
      placeholder("Check (F7) runs the reference interpreter, reports undefined behaviour, and compares "
                  "every legal mode and target with it.");
    return;
  }
  const CheckReport &report = *checker.report();
  paragraph(cat(report.passed() ? "Passed" : "Failed",
                checker.text() == ui.work.session.document.text() ? ". " : ", before the text changed. ",
                samplingNote(report)),
            report.passed() ? color::kGood : color::kError);
  size_t index = 0;
  for (const Finding &finding : report.findings) {
    Diagnostic diagnostic = toDiagnostic(finding);
    locatedRow(ui, index++, color::of(diagnostic.severity), diagnostic.location, diagnostic.message);
  }
  for (const Diagnostic &note : report.notes)
    locatedRow(ui, index++, color::of(note.severity), note.location, note.message);
  if (std::optional<Diagnostic> failure = failureOf(report.messages))
    locatedRow(ui, index, color::kError, failure->location, failure->message);
  drawTable(ui, report);
}

} // namespace texel
