// A control for each lowering choice.
#include "app/model/live/Controls.h"
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"
#include "compiler/core/support/Modules.h"

namespace texel {
namespace {

std::string_view helpOf(std::string_view flag) {
  auto found = std::ranges::find(choiceFlags(), flag, &ChoiceFlag::name);
  return found != choiceFlags().end() ? found->help : "";
}

template <Spelled Enum>
void drawEnum(std::string_view title, std::string_view flag, Enum &value, const std::string &whyNotOn = "") {
  std::vector<Option> options = optionsOf(spellings(value));
  options[1].illegal = whyNotOn;
  property(title, helpOf(flag));
  if (std::optional<size_t> chosen = segmented(flag.substr(2), options, static_cast<size_t>(value)))
    value = static_cast<Enum>(*chosen);
}

void drawShape(std::string_view title, std::string_view flag, std::optional<Dim3> &value,
               std::optional<Dim3> picked, std::span<const Dim3> offered,
               const std::function<std::string(Dim3)> &whyNot) {
  property(title, helpOf(flag));
  std::string shown = value ? toString(*value) : picked ? cat("auto: ", toString(*picked)) : "auto";
  std::optional<size_t> chosen = picker(flag.substr(2), shown, [&] {
    std::vector<Option> options = {{"auto"}};
    for (Dim3 shape : offered)
      options.push_back({toString(shape), "", whyNot(shape)});
    return options;
  });
  if (chosen)
    value = *chosen == 0 ? std::nullopt : std::optional(offered[*chosen - 1]);
}

void drawSchedule(Choices &choices, const Build &build) {
  // clang-format off
  static constexpr Dim3 kWorkgroups[] = {{8, 8, 1}, {16, 8, 1}, {16, 16, 1}, {32, 4, 1}, {32, 8, 1}, {32, 32, 1}, {64, 1, 1},
                                         {64, 4, 1}, {128, 1, 1}, {256, 1, 1}, {4, 4, 4}, {1, 1, 1}};
  static constexpr Dim3 kBlocks[] = {{1, 1, 1}, {1, 2, 1}, {1, 4, 1}, {1, 8, 1}, {2, 1, 1}, {2, 2, 1}, {2, 4, 1}, {4, 1, 1},
                                     {4, 2, 1}, {4, 4, 1}};
  // clang-format on
  const std::vector<Kernel> &kernels = build.program.kernels;
  const Shader *only = kernels.size() == 1 ? &kernels.front().shader : nullptr;
  // A choice reaches each kernel that can take it, so it is illegal only if none can.
  auto reason = [&](std::string Kernel::*field) {
    bool none = !kernels.empty() && std::ranges::none_of(kernels, &std::string::empty, field);
    return none ? kernels.front().*field : "";
  };
  heading("Schedule");
  drawShape("Workgroup", "--workgroup", choices.workgroup,
            only != nullptr ? std::optional(only->workgroup) : std::nullopt, kWorkgroups, [&](Dim3 size) {
              std::string fixed = reason(&Kernel::workgroupFixed);
              return fixed.empty() ? whyNotWorkgroup(size, build.target()) : fixed;
            });
  drawShape("Coarsen", "--coarsen", choices.coarsen,
            only != nullptr ? std::optional(only->block) : std::nullopt, kBlocks,
            [&](Dim3 block) { return block == kBlocks[0] ? "" : reason(&Kernel::coarsenIllegal); });
  drawEnum("Stage", "--stage", choices.stage);
  drawEnum("Gather", "--gather", choices.gather);
  drawEnum("Hoist", "--hoist", choices.hoist);
  if (!build.signature().isPipeline)
    return;
  Switch fuse = choices.fuse.value_or(Switch::Auto);
  drawEnum("Fuse", "--fuse", fuse);
  if (fuse != choices.fuse.value_or(Switch::Auto))
    choices.fuse = fuse == Switch::Auto ? std::nullopt : std::optional(fuse);
}

void toggleName(std::set<std::string> &names, std::string_view group, const Argument &argument,
                const std::string &illegal) {
  bool on = names.contains(argument.name);
  ImGui::PushID(std::string(group).c_str());
  if (buttonWidth(argument.name) + px(8) <
      ImGui::GetWindowPos().x + ImGui::GetWindowWidth() - lastItemBox().max.x - px(20))
    ImGui::SameLine();
  ImGui::BeginDisabled(!on && !illegal.empty());
  if (checkbox(argument.name, on, illegal) && names.erase(argument.name) == 0)
    names.insert(argument.name);
  ImGui::EndDisabled();
  mark(cat(group, '/', argument.name));
  ImGui::PopID();
}

void drawArgumentChoices(Choices &choices, const Signature &signature) {
  auto startGroup = [](std::string_view title, std::string_view flag) {
    heading(title);
    tooltip(helpOf(flag));
    ImGui::SameLine();
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, 1});
  };
  startGroup("Specialise", "--specialize");
  for (const Argument &argument : signature.arguments)
    if (argument.kind == ArgumentKind::Parameter || std::ranges::count(argument.shape, kDynamic) > 0)
      toggleName(choices.specialize, "specialize", argument,
                 argument.feed != Feed::None ? "It changes with every frame" : "");
  if (std::ranges::count(signature.arguments, ArgumentKind::Buffer, &Argument::kind) == 0)
    return;
  startGroup("Uniform buffers", "--uniform");
  for (const Argument &argument : signature.arguments)
    if (argument.kind == ArgumentKind::Buffer)
      toggleName(choices.uniform, "uniform", argument,
                 argument.written ? "A kernel cannot write a uniform buffer" : "");
}

/// From the text, since modules that clash have no build until one is chosen.
void drawModuleChoice(Choices &choices, std::string_view text) {
  if (choices.part == 0 && text.find("// -----") == std::string_view::npos)
    return;
  property("Module", helpOf("--module"));
  std::optional<size_t> chosen = picker("module", choices.part == 0 ? "whole file" : cat(choices.part), [&] {
    std::vector<Option> options = {{"whole file"}};
    for (const ModuleText &module : splitModules(text))
      options.push_back({cat(options.size()), cat("From line ", module.firstLine)});
    return options;
  });
  if (chosen) {
    choices.part = *chosen;
    choices.kernel.clear();
  }
}

void drawBuildChoices(Ui &ui, Choices &choices, const Build &build) {
  if (const std::vector<std::string> &entries = build.description.entries; entries.size() > 1) {
    property("Kernel", helpOf("--kernel"));
    std::vector<std::string_view> names(entries.begin(), entries.end());
    if (std::optional<size_t> chosen =
            picker("kernel", build.signature().name, [&] { return optionsOf(names); }))
      choices.kernel = entries[*chosen];
  }
  for (const Kernel &kernel : build.program.kernels) {
    ImGui::PushID(static_cast<int>(&kernel - build.program.kernels.data()));
    if (!kernel.images.empty())
      heading(build.signature().isPipeline ? cat("Modes of ", kernel.signature.name) : "Image modes");
    for (const ImageDecision &decision : kernel.images)
      drawModeControl(ui, kernel, decision, kernel.signature.arguments[decision.argument].name);
    ImGui::PopID();
  }
  drawSchedule(choices, build);
  drawArgumentChoices(choices, build.signature());
}

void drawRunSettings(Ui &ui) {
  Session &session = ui.work.session;
  heading("Run");
  property("Grid", "The number of invocations, as XxY[xZ]");
  if (std::optional<std::string> typed =
          field("grid", session.inputs.grid ? toString(*session.inputs.grid) : "", "from the kernel"))
    ui.work.notices.attempt(Cause::Input, [&] {
      session.inputs.grid = typed->empty() ? std::nullopt : std::optional(parseDim3(*typed, "Grid"));
    });
  property("Loop limit", "How many iterations one invocation may run in all, before the studio stops it");
  if (std::optional<std::string> typed = field("loop budget", cat(session.fields.loopBudget), ""))
    session.fields.loopBudget = parseNumber<uint32_t>(*typed).value_or(Session::kDefaultLoopBudget);
}

} // namespace

void drawModeControl(Ui &ui, const Kernel &kernel, const ImageDecision &decision, std::string_view title) {
  Choices &choices = ui.work.session.choices;
  const Program &program = ui.build()->program;
  std::vector<Option> options = optionsOf(spellings(ImageMode{}));
  for (const auto &[mode, reason] : decision.illegal)
    options[static_cast<size_t>(mode)].illegal = reason;
  std::string now = cat("Now ", decision.mode, ": ", decision.reason);
  options.front().help = now;
  bool general = choices.mode && !decision.illegal.contains(*choices.mode);
  ImageMode asked = namedMode(choices, program, kernel, decision.argument)
                        .value_or(general ? *choices.mode : ImageMode::Auto);
  property(title, now);
  std::string name = cat("mode/", program.signature.isPipeline ? kernel.signature.name + '.' : "",
                         kernel.signature.arguments[decision.argument].name);
  if (std::optional<size_t> chosen = segmented(name, options, static_cast<size_t>(asked)))
    setNamedMode(choices, program, kernel, decision.argument, static_cast<ImageMode>(*chosen));
  // A line under what `auto` picked.
  if (auto picked = landmarks().find(cat(name, '/', decision.mode));
      asked == ImageMode::Auto && picked != landmarks().end()) {
    Box box = picked->second;
    ImGui::GetWindowDrawList()->AddRectFilled({box.min.x + px(6), box.max.y - px(2)},
                                              {box.max.x - px(6), box.max.y - px(1)}, color::kAccent);
  }
}

void drawChoices(Ui &ui) {
  Choices &choices = ui.work.session.choices;
  drawModuleChoice(choices, ui.work.session.document.text());
  if (ui.build() != nullptr)
    drawBuildChoices(ui, choices, *ui.build());
  heading("Code");
  drawEnum("Optimise", "--opt", choices.opt);
  drawEnum("Lowering", "--lowering", choices.lowering);
  drawEnum("Layout", "--layout", choices.layout);
  property("GPU", helpOf("--gpu"));
  drawGpuPicker(ui, "gpu");
  property("Passes", helpOf("--passes"));
  choices.passes = field("passes", choices.passes, "canonicalize,cse").value_or(choices.passes);
  heading("These change results");
  for (auto [title, flag, value] : {std::tuple{"No range guards", "--unchecked", &choices.unchecked},
                                    {"Relaxed maths", "--relaxed", &choices.relaxed}})
    if (checkbox(title, *value, helpOf(flag)))
      *value = !*value;
  drawWorkarounds(ui);
  drawRunSettings(ui);
  heading("As flags");
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (std::optional<std::string> typed =
          field("flags", quoteWords(toFlags(choices)), "--kernel NAME --mode read …"))
    ui.work.notices.attempt(Cause::Input, [&] { choices = parseChoices(*typed); });
  actionButton(ui, "Copy as command", "Copy as command");
  ImGui::SameLine();
  actionButton(ui, "Reset the choices", "Reset");
}

} // namespace texel
