// Diagnostics, and what the kernel asserted and printed.
#include "app/studio/panels/Panels.h"

namespace texel {

void locatedRow(Ui &ui, size_t index, ImU32 tint, const SourceLocation &location, std::string_view message) {
  constexpr size_t kLongest = 2000;
  bool inDocument = rangeOf(ui, location).has_value();
  std::string shown = cat(inDocument || location.file.empty() ? "" : fileNameOf(location.file) + ": ",
                          message.substr(0, kLongest));
  Box room = remainingBox();
  float indent = px(20) + std::max(widthOf(cat(location.line)) + px(8), px(26));
  float wrap = std::max(room.size().x - indent, px(40));
  if (listRow(index, false, ImGui::CalcTextSize(shown.c_str(), nullptr, false, wrap).y) && inDocument)
    ui.goTo(location);
  if (!ImGui::IsItemVisible())
    return;
  mark(cat("row/", index));
  requestGlyphs(shown);
  drawIcon(Icon::Dot, room.min + ImVec2(px(6), ImGui::GetFontSize() / 2), tint);
  drawText(room.min + ImVec2(px(18), 0), inDocument ? cat(location.line) : "", color::kDim);
  ImGui::GetWindowDrawList()->AddText(nullptr, 0, room.min + ImVec2(indent, 0), color::kText, shown.c_str(),
                                      nullptr, wrap);
}

std::optional<Fix> nearestFix(const Ui &ui) {
  std::vector<Diagnostic> fixable = ui.work.fixable();
  auto here = std::ranges::find(fixable, ui.work.session.document.editor.cursor().line + 1,
                                [](const Diagnostic &each) { return each.location.line; });
  return fixable.empty() ? std::nullopt
                         : std::optional((here != fixable.end() ? *here : fixable.front()).fixes.front());
}

void drawProblems(Ui &ui) {
  const Side &side = ui.work.session.b();
  size_t index = 0;
  std::vector<Diagnostic> fixable = ui.work.fixable();
  for (const Diagnostic &problem : ui.problems) {
    locatedRow(ui, index++, color::of(problem.severity), problem.location, problem.message);
    if (std::ranges::count(fixable, problem) == 0)
      continue;
    ImGui::PushID(static_cast<int>(index));
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(46));
    if (button(elided(problem.fixes.front().title, ImGui::GetContentRegionAvail().x - px(24)), Emphasis::On,
               "Fix the problem   Ctrl+."))
      ui.applyFix(problem.fixes.front());
    mark(cat("fix/", problem.location.line));
    ImGui::PopID();
  }
  if (side.buildErrors.empty()) {
    for (const KernelMessage &message : side.messages.messages)
      if (message.kind == ReportKind::Print || message.kind == ReportKind::Assert)
        locatedRow(ui, index++, message.kind == ReportKind::Print ? color::kFaint : color::kError,
                   message.location,
                   cat('(', join(message.invocation, ", "), ")  ",
                       message.text.substr(0, message.text.find_last_not_of('\n') + 1)));
    if (side.messages.dropped > 0)
      text(cat("and ", side.messages.dropped, " more"), color::kDim);
  }
  if (index == 0)
    placeholder("No problems");
}

} // namespace texel
