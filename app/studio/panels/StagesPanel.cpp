// The IR after each pass that changed it, as a diff against the IR before.
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawHeader(Ui &ui) {
  StagesState &state = ui.stages;
  beginStrip();
  if (tab("SPIR-V", false, false))
    ui.codeTab = CodeTab::Code;
  tab("Pipeline", true, ui.focus == Pane::Spirv || ui.focus == Pane::Shader);
  if (state.build && state.kernel < state.build->program.kernels.size() &&
      state.build->program.kernels.size() > 1) {
    const std::vector<Kernel> &kernels = state.build->program.kernels;
    ImGui::SetNextItemWidth(px(160));
    if (auto chosen = picker("stages/kernel", kernels[state.kernel].signature.name, [&] {
          std::vector<Option> options;
          options.reserve(kernels.size());
          for (const Kernel &kernel : kernels)
            options.push_back({kernel.signature.name});
          return options;
        })) {
      state.kernel = *chosen;
      state.diff.reset();
    }
  }
  if (state.diff) {
    std::string counts = cat("+", state.diff->added, "  -", state.diff->removed);
    alignRight(widthOf(counts) + px(4));
    label(counts);
  }
  endStrip();
}

} // namespace

void drawStages(Ui &ui) {
  StagesState &state = ui.stages;
  if (std::exchange(state.build, ui.work.session.b().build) != ui.work.session.b().build)
    state.diff.reset();
  drawHeader(ui);
  if (!state.build || state.build->program.kernels.empty())
    return placeholder("The passes appear once the text compiles.");
  state.kernel = std::min(state.kernel, state.build->program.kernels.size() - 1);
  const std::vector<Stage> &stages = state.build->program.kernels[state.kernel].stages;
  if (stages.empty())
    return placeholder(ui.work.session.b().buildErrors.empty() ? ""
                                                               : "The passes appear once the text compiles.");

  size_t stage = std::min(state.stage, stages.size() - 1);
  bool keyed = ui.hasKeyboard(Pane::Spirv) || ui.hasKeyboard(Pane::Shader);
  bool up = keyed && ui.take(Key::Up) && stage > 0;
  bool down = keyed && ui.take(Key::Down) && stage + 1 < stages.size();
  stage = stage + (down ? 1 : 0) - (up ? 1 : 0);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(6), px(6)));
  beginPaddedChild("passes", {std::min(px(200), ImGui::GetWindowWidth() / 3), 0});
  for (size_t index = 0; index < stages.size(); ++index) {
    Box room = remainingBox();
    if (listRow(index, index == stage))
      stage = index;
    mark(cat("stage/", index));
    tooltip(stages[index].pass);
    drawText(room.min, elided(stages[index].pass, room.size().x),
             index == stage ? color::kText : color::kDim);
    if (index == stage && (up || down))
      ImGui::SetScrollHereY();
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  ImGui::SameLine(0, 0);

  const std::string &after = stages[stage].ir;
  Language language =
      after.find("OpCapability") != std::string::npos ? Language::SpirvAssembly : Language::Mlir;
  if (std::exchange(state.stage, stage) != stage || !state.diff) {
    state.diff = diffCode(stages[std::max<size_t>(stage, 1) - 1].ir, after, language);
    state.view.invalidate();
  }
  ImGui::PushID(static_cast<int>(stage));
  state.view.draw("stage", *state.diff, language, ui.work.settings.foldBoilerplate);
  ImGui::PopID();
}

} // namespace texel
