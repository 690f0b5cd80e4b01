// The search for the fastest choices, as a plot of the candidates' times.
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

std::string detailOf(const TuneCandidate &candidate) {
  std::string detail = cat(candidate.flags.empty() ? "no flags" : candidate.flags, '\n',
                           formatTime(candidate.timing.median), " ± ", formatTime(candidate.timing.spread()),
                           ", ", formatNumber(candidate.timing.gigabytesPerSecond(), 3), " GB/s");
  for (const DriverStatistic &statistic : candidate.statistics)
    detail += cat('\n', statistic.name, ": ", statistic.value);
  return detail + "\nClick to make it variant B.";
}

void drawCandidate(Ui &ui, const TuneCandidate &candidate, size_t rank, double scale) {
  Box room = remainingBox();
  float width = room.size().x;
  if (listRow(rank, candidate.choices == ui.work.session.choices))
    ui.work.session.choices = candidate.choices;
  mark(cat("candidate/", rank));
  tooltip(detailOf(candidate));
  drawText(room.min, elided(cat(candidate.isDefault ? "default: " : "", candidate.summary), width * 0.56F),
           color::kText);
  ImVec2 start = room.min + ImVec2(std::floor(width * 0.58F), std::floor(ImGui::GetFontSize() / 2));
  auto along = [&](double time) {
    return std::max(width * 0.42F - px(68), 0.0F) * static_cast<float>(std::min(time / scale, 1.0));
  };
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(start - ImVec2(0, px(4)),
                     start + ImVec2(std::max(along(candidate.timing.median), 1.0F), px(4)),
                     color::faded(rank == 0             ? color::kGood
                                  : candidate.isDefault ? color::kWarning
                                                        : color::kAccent,
                                  170),
                     px(2));
  list.AddRectFilled(start + ImVec2(along(candidate.timing.low), 0),
                     start + ImVec2(along(candidate.timing.high) + 1, px(1)), color::kText);
  std::string time = formatTime(candidate.timing.median);
  drawText({room.max.x - widthOf(time), room.min.y}, time, color::kText);
}

} // namespace

void drawTune(Ui &ui) {
  Tuner &tuner = ui.work.tuner;
  if (tuner.busy()) {
    progressBar(tuner.progress(), ImGui::GetContentRegionAvail().x - buttonWidth("Stop") - px(6));
    ImGui::SameLine();
    if (button("Stop"))
      tuner.stop();
  }
  showErrors(tuner.errors());
  const TuneReport &report = tuner.report();
  if (report.ranking.empty()) {
    if (!tuner.busy() && tuner.errors().empty())
      placeholder("Tune (Ctrl+T) times modes, workgroups and blocks on this device, and makes the fastest "
                  "variant B.");
    return;
  }
  if (auto given = std::ranges::find(report.ranking, true, &TuneCandidate::isDefault);
      !tuner.busy() && given != report.ranking.end())
    paragraph(report.winner().isDefault
                  ? cat("None of ", report.ranking.size(), " candidates beats the current choices.")
                  : cat(formatNumber(given->timing.median / report.winner().timing.median, 3),
                        "× as fast with ", report.winner().flags),
              color::kGood);
  // A few very slow candidates must not squeeze the bars of the rest.
  double scale = std::min(report.ranking.back().timing.high, 5 * report.winner().timing.median);
  for (size_t rank = 0; rank < report.ranking.size(); ++rank)
    drawCandidate(ui, report.ranking[rank], rank, std::max(scale, 1e-9));
  for (const TuneCandidate &candidate : report.rejected)
    paragraph(cat(candidate.flags, ": ", candidate.problem), color::kError);
}

} // namespace texel
