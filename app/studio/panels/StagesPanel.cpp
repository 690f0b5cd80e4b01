// The IR after each pass that changed it: against the IR before, or against that of variant A.
#include "app/studio/panels/CodePane.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

std::string_view shortName(std::string_view pass) {
  constexpr std::string_view kPrefix = "texel-";
  return pass.substr(pass.starts_with(kPrefix) ? kPrefix.size() : 0);
}

void listPasses(StagesState &state) {
  state.passes.clear();
  state.comparison.reset();
  if (!state.b || !state.b->order.stages || (state.a && !state.a->order.stages))
    return;
  state.source = linesOf(state.b->order.variant.source.text);
  const Program &b = state.b->program;
  const Program &a = state.a ? state.a->program : b;
  auto textOf = [](const KernelCode &kernel) -> const std::string & { return kernel.listing.text; };
  for (const PassName &pass : passesOf(a, b))
    if (pass.changedIr)
      state.passes.emplace_back(
          pass.name,
          state.a && !std::ranges::equal(irAfter(a, pass.name), irAfter(b, pass.name), {}, textOf, textOf));
  // The first pass at which the variants part is the one to see.
  if (auto parting = std::ranges::find(state.passes, true, &std::pair<std::string, bool>::second);
      state.pass.empty() && parting != state.passes.end())
    state.pass = parting->first;
}

/// Returns the one that is chosen.
size_t drawPassList(Ui &ui, size_t shown) {
  const auto &passes = ui.stages.passes;
  bool keyed = ui.hasKeyboard(Pane::Spirv) || ui.hasKeyboard(Pane::Shader);
  bool up = keyed && ui.take(Key::Up) && shown > 0;
  bool down = keyed && ui.take(Key::Down) && shown + 1 < passes.size();
  size_t chosen = shown + (down ? 1 : 0) - (up ? 1 : 0);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(6), px(6)));
  beginPaddedChild("passes", {std::min(px(170), ImGui::GetWindowWidth() / 4), 0});
  for (size_t index = 0; index < passes.size(); ++index) {
    const auto &[name, differs] = passes[index];
    Box room = remainingBox();
    if (listRow(index, index == chosen))
      chosen = index;
    mark(cat("stage/", index));
    tooltip(name);
    drawText(room.min, elided(shortName(name), room.size().x),
             index == chosen ? color::kText
             : differs       ? color::kWarning
                             : color::kDim);
    if (index == chosen && (up || down || ImGui::IsWindowAppearing()))
      ImGui::SetScrollHereY();
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  ImGui::SameLine(0, 0);
  return chosen;
}

} // namespace

void drawStages(Ui &ui) {
  StagesState &state = ui.stages;
  const Session &session = ui.work.session;
  if (auto a = ui.comparesCode() ? session.a().build : nullptr;
      a != state.a || session.b().build != state.b) {
    state.a = a;
    state.b = session.b().build;
    listPasses(state);
  }
  size_t shown = std::ranges::find(state.passes, state.pass, &std::pair<std::string, bool>::first) -
                 state.passes.begin();
  shown = shown < state.passes.size() ? shown : 0;
  if (!state.comparison && !state.passes.empty()) {
    const Program &b = state.b->program;
    const std::string &pass = state.passes[shown].first;
    state.comparison = std::make_shared<const CodeComparison>(
        state.a
            ? compareAfter(pass, state.a->program, b, session.diff()->sources)
            : compareCode("", Syntax::Mlir, irAfter(b, state.passes[std::max<size_t>(shown, 1) - 1].first),
                          irAfter(b, pass), {}));
  }
  CodeContent content{"stage", Syntax::Mlir, nullptr, state.comparison, state.comparison != nullptr};
  drawCodeStrip(ui, Pane::Spirv, content, state.view);
  if (!state.comparison)
    return placeholder(
        session.b().buildErrors.empty() ? "" : "The steps of the lowering appear once the text compiles.");

  size_t chosen = drawPassList(ui, shown);
  std::string_view name = shortName(state.passes[shown].first);
  ImGui::BeginGroup();
  drawKernelDiff(ui, Pane::Spirv, content, state.view,
                 state.a ? variantStyle(ui, Syntax::Mlir, ui.linkedLine)
                         : DiffStyle{Syntax::Mlir,
                                     ui.work.settings.foldBoilerplate,
                                     state.source,
                                     {cat("Before ", name), cat("After ", name)},
                                     ui.linkedLine});
  ImGui::EndGroup();
  if (chosen != shown) {
    state.pass = state.passes[chosen].first;
    state.comparison.reset();
  }
}

} // namespace texel
