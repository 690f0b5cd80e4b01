// The target, and a switch for each capability that can change the code.
#include "app/studio/panels/Panels.h"
#include "compiler/target/Targets.h"

namespace texel {
namespace {

void drawTargetPicker(Ui &ui) {
  Choices &choices = ui.work.session.choices;
  bool ownTarget = ui.build() != nullptr && ui.build()->description.target;
  std::string_view fallback = ownTarget ? "the file's own" : kDeviceTarget;
  std::vector<std::string> targets;
  property("Target", "What the code may assume of the device that runs it");
  std::optional<size_t> chosen =
      picker("target", choices.target.empty() ? fallback : std::string_view(fileNameOf(choices.target)), [&] {
        targets = {""};
        if (ownTarget)
          targets.emplace_back(kDeviceTarget);
        targets.insert(targets.end(), builtinTargets().begin(), builtinTargets().end());
        if (std::string file = profileFileOf(choices.target); !file.empty())
          ui.work.notices.attempt(Cause::Input, [&] {
            for (const std::string &profile : profilesIn(file))
              targets.push_back(cat(file, ':', profile));
          });
        std::vector<Option> options;
        options.reserve(targets.size() + 1);
        for (const std::string &target : targets)
          options.push_back({target.empty() ? std::string(fallback) : fileNameOf(target)});
        options.push_back({"Profile file…", "A Vulkan Profiles file, or the output of vulkaninfo --json"});
        return options;
      });
  if (chosen == targets.size())
    ui.chooseFile(
        {"Choose a Vulkan Profiles file", "Open", "", {"json"}, [&choices](const std::string &path) {
           choices.target = path;
         }});
  else if (chosen)
    choices.target = targets[*chosen];
}

void drawCapability(Ui &ui, Capability capability, const CapabilityUse *use) {
  std::map<Capability, bool> &changes = ui.work.session.choices.capabilities;
  auto change = changes.find(capability);
  bool on = change != changes.end() ? change->second : ui.build()->target().has(capability);
  std::string help = use == nullptr           ? "The code does not use it"
                     : use->location.line > 0 ? cat("Line ", use->location.line, " needs it")
                                              : "The code needs it";
  if (checkbox(nameOf(capability), on, help) && changes.erase(capability) == 0)
    changes[capability] = !on;
  if (use != nullptr && use->location.line > 0 && ImGui::IsItemHovered() &&
      ui.linkedLine != use->location.line)
    ui.link(use->location.line, Pane::Inspector);
}

} // namespace

void drawTarget(Ui &ui) {
  Choices &choices = ui.work.session.choices;
  drawTargetPicker(ui);
  property("If it lacks", "What to do about a type or a format that the target lacks");
  if (auto chosen = segmented("unsupported", optionsOf(spellings(choices.unsupported)),
                              static_cast<size_t>(choices.unsupported)))
    choices.unsupported = static_cast<Unsupported>(*chosen);
  if (ui.build() == nullptr)
    return;
  const Target &target = ui.build()->target();
  paragraph(cat("Vulkan ", target.vulkan.major, '.', target.vulkan.minor, ", ",
                target.limits.workgroupInvocations, " invocations, ", target.limits.sharedBytes / 1024,
                " KiB shared"),
            color::kFaint);

  std::map<Capability, const CapabilityUse *> used;
  for (const Kernel &kernel : ui.build()->program.kernels)
    for (const CapabilityUse &use : kernel.shader.requirements.capabilities)
      used.emplace(use.capability, &use);
  // A switch that was flipped stays in the first group, so that it does not run from the pointer.
  for (bool concerned : {true, false}) {
    bool first = true;
    for (Capability capability : switchableCapabilities()) {
      if ((used.contains(capability) || choices.capabilities.contains(capability)) != concerned)
        continue;
      if (std::exchange(first, false))
        heading(concerned ? "Used or changed" : "Not used by this kernel");
      drawCapability(ui, capability, used.contains(capability) ? used[capability] : nullptr);
    }
  }
}

} // namespace texel
