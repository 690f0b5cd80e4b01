// The variants that were kept, in a table of time, size and error.
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

std::pair<std::string, ImU32> errorOf(const VariantTable::Row &row) {
  if (!row.failure.empty())
    return {"fails", color::kError};
  if (row.outputs.empty())
    return {"the base", color::kDim};
  double largest = 0;
  for (const OutputComparison &output : row.outputs) {
    if (!output.comparison.mismatch.empty())
      return {"other shape", color::kError};
    largest = std::max(largest, output.comparison.largestError);
  }
  return {largest == 0 ? "0" : formatNumber(largest, 3), allSame(row.outputs) ? color::kGood : color::kError};
}

void drawFigures(const VariantTable::Row &row, size_t index, double fastest) {
  auto [error, tint] = errorOf(row);
  bool ran = row.failure.empty();
  ImGui::TableNextColumn();
  label(ran ? formatTime(row.timing.median) : "", row.timing.median == fastest ? color::kGood : color::kText);
  tooltip(summarize(row.timing));
  ImGui::TableNextColumn();
  label(ran ? describeBytes(row.spirvBytes) : "", color::kText);
  ImGui::TableNextColumn();
  label(error, tint);
  tooltip(ran ? "The largest difference from the first row. Green counts as the same." : row.failure);
  mark(cat("variant/", index, "/error ", error));
}

/// True if the variant is to go.
bool drawButtons(Ui &ui, const KeptVariant &kept, size_t index) {
  if (button("A", Emphasis::Quiet, "Pin it as variant A, with its parameters")) {
    ui.work.session.pinned = kept.variant;
    ui.work.session.pinnedValues = kept.values;
  }
  mark(cat("variant/", index, "/pin"));
  ImGui::SameLine(0, 0);
  if (button("Use", Emphasis::Quiet, "Take its text, its choices and its parameters"))
    ui.work.restoreVariant(kept);
  mark(cat("variant/", index, "/use"));
  ImGui::SameLine(0, 0);
  return iconButton(Icon::Close, cat("variant/", index, "/remove"), "Remove it");
}

} // namespace

void drawVariants(Ui &ui) {
  Session &session = ui.work.session;
  if (session.kept.empty()) {
    actionButton(ui, "Keep as a variant", "Keep as a variant");
    return placeholder("Keep the current text, choices and parameters (Ctrl+Alt+P), then change any of them. "
                       "Each gets a row with its time, its size and its error.");
  }
  const std::vector<VariantTable::Row> &rows = ui.work.variantTable.rows();
  showErrors(ui.work.variantTable.errors());
  double fastest = INFINITY;
  for (const VariantTable::Row &row : rows)
    fastest = row.failure.empty() ? std::min(fastest, row.timing.median) : fastest;
  KeptVariant current{session.variant(), session.inputs.values};
  std::optional<size_t> removed;
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, ImVec2(px(4), 0));
  if (ImGui::BeginTable("variants", 5, ImGuiTableFlags_SizingFixedFit | ImGuiTableFlags_BordersInnerH)) {
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthStretch);
    for (float width : {62.0F, 62.0F, 72.0F, 98.0F})
      ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, px(width));
    for (std::string_view title : {session.playing ? "Pause to measure"
                                   : rows.empty()  ? "Measuring…"
                                                   : "Variant",
                                   "GPU time", "SPIR-V", "Error", ""}) {
      ImGui::TableNextColumn();
      label(title);
    }
    for (size_t index = 0; index <= session.kept.size(); ++index) {
      bool isCurrent = index == session.kept.size();
      std::string about =
          cat(isCurrent ? "Now: " : "", describeVariant(isCurrent ? current : session.kept[index], current));
      ImGui::PushID(static_cast<int>(index));
      ImGui::TableNextRow();
      ImGui::TableNextColumn();
      label(elided(about, ImGui::GetContentRegionAvail().x), isCurrent ? color::kAccent : color::kText);
      tooltip(about);
      if (rows.size() == session.kept.size() + 1)
        drawFigures(rows[index], index, fastest);
      ImGui::TableSetColumnIndex(4);
      if (isCurrent)
        actionButton(ui, "Keep as a variant", "Keep", Emphasis::Quiet);
      else if (drawButtons(ui, session.kept[index], index))
        removed = index;
      ImGui::PopID();
      if (isCurrent)
        break;
    }
    ImGui::EndTable();
  }
  ImGui::PopStyleVar();
  if (removed)
    session.kept.erase(session.kept.begin() + static_cast<ptrdiff_t>(*removed));
}

} // namespace texel
