// The switch for the ways round drivers' faults, and one for each of them.
#include "app/studio/panels/Panels.h"
#include "compiler/core/choices/Workarounds.h"

namespace texel {
namespace {

/// The first note that says where the code uses it, or lacks it.
const Note *useOf(const WorkaroundInfo &info, const Program &program) {
  std::string named = cat("work-around ", info.name);
  for (const Kernel &kernel : program.kernels)
    for (const Note &note : kernel.notes)
      if (note.message.find(named + ":") != std::string::npos ||
          note.message.find(named + " ") != std::string::npos)
        return &note;
  return nullptr;
}

void drawWorkaround(Ui &ui, const WorkaroundInfo &info, const Note *use) {
  Choices &choices = ui.work.session.choices;
  Driver driver = ui.build()->target().driver;
  bool on = isOn(info.id, choices, driver);
  if (checkbox(info.name, on, cat(driversOf(info.id), " ", info.fault, ". Instead: ", info.remedy, "."))) {
    choices.workaroundChanges.erase(info.id);
    if (isOn(info.id, choices, driver) == on)
      choices.workaroundChanges[info.id] = !on;
  }
  mark(cat("workaround/", info.name));
  if (use != nullptr && use->location.line > 0 && ImGui::IsItemHovered() &&
      ui.linkedLine != use->location.line)
    ui.link(use->location.line, Pane::Inspector);
  if (use == nullptr)
    return;
  ImGui::SameLine();
  label(cat(on ? "used" : "needed", use->location.line > 0 ? cat(" on line ", use->location.line) : ""),
        on ? color::kDim : color::kWarning);
  mark(cat("workaround/", info.name, "/line ", use->location.line));
}

} // namespace

void drawWorkarounds(Ui &ui) {
  Choices &choices = ui.work.session.choices;
  heading("Work-arounds");
  std::vector<Option> sets = optionsOf(spellings(WorkaroundSet{}));
  sets[static_cast<size_t>(WorkaroundSet::Auto)].help =
      "Those that the target's driver needs; all for a portable target";
  sets[static_cast<size_t>(WorkaroundSet::None)].help =
      "The native instructions, which a faulty driver gets wrong";
  property("Start from", "Code that gets round the faults of drivers");
  if (std::optional<size_t> chosen =
          segmented("workarounds", sets, static_cast<size_t>(choices.workarounds))) {
    choices.workarounds = static_cast<WorkaroundSet>(*chosen);
    choices.workaroundChanges.clear();
  }
  if (ui.build() != nullptr)
    for (const WorkaroundInfo &info : allWorkarounds())
      drawWorkaround(ui, info, useOf(info, ui.build()->program));
}

} // namespace texel
