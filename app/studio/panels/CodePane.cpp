#include "app/studio/panels/CodePane.h"

#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawTabs(Ui &ui, Pane pane) {
  bool focused = ui.focus == pane;
  auto codeTab = [&](std::string_view title, CodeTab kind, Pane side, bool suits = true) {
    bool pressed = tab(title, suits && ui.codeTab == kind && pane == side, focused);
    if (pressed) {
      ui.codeTab = kind;
      ui.focusOn(side);
    }
    if (ui.code.single)
      ImGui::SameLine(0, 0);
    return pressed;
  };
  bool left = ui.code.single || pane == Pane::Spirv;
  bool imports = ui.build() != nullptr && !ui.build()->imported.empty() && !ui.comparesCode();
  if (left && imports && codeTab("MLIR", CodeTab::Code, Pane::Spirv, ui.code.imported))
    ui.code.imported = true;
  if (left && codeTab("SPIR-V", CodeTab::Code, Pane::Spirv, !imports || !ui.code.imported))
    ui.code.imported = false;
  for (Language language :
       ui.code.single || pane == Pane::Shader ? shaderLanguages() : std::vector<Language>())
    if (codeTab(infoOf(language).title, CodeTab::Code, Pane::Shader, ui.work.settings.language == language))
      ui.work.settings.language = language;
  if (left) {
    codeTab("Machine", CodeTab::Machine, Pane::Spirv);
    codeTab("Lowering", CodeTab::Lowering, Pane::Spirv);
  }
}

struct KernelOption {
  std::string name;
  Option option;
};

std::vector<KernelOption> kernelOptions(const CodeContent &content) {
  std::vector<KernelOption> kernels;
  if (content.compares)
    for (const KernelDiff &kernel : content.comparison->kernels)
      kernels.push_back(
          {kernel.name,
           {cat(kernel.name, "   ", describeCounts(kernel.code.removed, kernel.code.added)), kernel.remark}});
  else if (content.code)
    for (const KernelCode &kernel : *content.code)
      kernels.push_back({kernel.name, {kernel.name}});
  return kernels;
}

void drawKernelPicker(Ui &ui, const std::vector<KernelOption> &kernels, float width) {
  size_t shown = chosenKernel(ui, kernels);
  ImGui::SetNextItemWidth(width);
  std::optional<size_t> chosen = picker("code/kernel", kernels[shown].option.title, [&] {
    std::vector<Option> options(kernels.size());
    std::ranges::transform(kernels, options.begin(), &KernelOption::option);
    return options;
  });
  if (std::exchange(ui.code.stepsKernel, false))
    chosen = (shown + 1) % kernels.size();
  if (chosen)
    ui.code.kernel = kernels[*chosen].name;
  ImGui::SameLine();
}

/// Past a kernel's last change comes the first of the next kernel that has any.
void stepChange(Ui &ui, const CodeComparison &comparison, DiffView &view, bool forward) {
  if (view.step(forward))
    return;
  const std::vector<KernelDiff> &kernels = comparison.kernels;
  size_t index = chosenKernel(ui, kernels);
  for (size_t tries = 0; tries < kernels.size(); ++tries) {
    index = (index + (forward ? 1 : kernels.size() - 1)) % kernels.size();
    if (!kernels[index].code.same()) {
      ui.code.kernel = kernels[index].name;
      return;
    }
  }
}

/// In a pane that fills the window, which hides the Diff report.
void drawSentences(Ui &ui) {
  float &height = ui.code.sentencesHeight;
  beginPaddedChild("sentences", {0, std::clamp(height, px(24), ImGui::GetWindowHeight() / 4)});
  drawExplanations(ui);
  height = ImGui::GetCursorPosY() + px(4);
  ImGui::EndChild();
}

} // namespace

void followKernel(Ui &ui) {
  CodeState &state = ui.code;
  if (ui.build() == nullptr || ui.build()->spirv.empty())
    return;
  const ProgramCode &kernels = ui.build()->spirv;
  auto hasLine = [&](const KernelCode &kernel) {
    return std::ranges::count(kernel.listing.sourceLines, ui.linkedLine) != 0;
  };
  bool fromCode = ui.linkOrigin == Pane::Spirv || ui.linkOrigin == Pane::Shader;
  if (std::exchange(state.linkSerial, ui.linkSerial) != ui.linkSerial && !fromCode && ui.linkedLine != 0 &&
      !hasLine(kernels[chosenKernel(ui, kernels)]))
    if (auto kernel = std::ranges::find_if(kernels, hasLine); kernel != kernels.end())
      state.kernel = kernel->name;
  std::shared_ptr<const BuildDiff> before = std::exchange(state.diff, ui.work.session.diff());
  if (before == state.diff || !ui.comparesCode())
    return;
  if (const Explanation &first = state.diff->explanations.front();
      !first.kernels.empty() && (!before || before->explanations.front().text != first.text))
    state.kernel = first.kernels.front();
  const std::vector<KernelDiff> &compared = state.diff->spirv.kernels;
  auto differs = [](const KernelDiff &kernel) { return kernel.a && kernel.b && !kernel.code.same(); };
  if (auto kernel = std::ranges::find_if(compared, differs);
      kernel != compared.end() && !differs(compared[chosenKernel(ui, compared)]))
    state.kernel = kernel->name;
}

void drawCodeStrip(Ui &ui, Pane pane, const CodeContent &content, DiffView &view) {
  beginStrip();
  drawTabs(ui, pane);
  bool last = ui.code.single || pane == Pane::Shader;
  bool roomy = ImGui::GetWindowWidth() > px(820);
  std::vector<KernelOption> kernels = last ? kernelOptions(content) : std::vector<KernelOption>();
  const CodeComparison *comparison =
      content.compares || roomy || !last || ui.code.single ? content.comparison.get() : nullptr;
  std::string counts = comparison != nullptr ? describeCounts(comparison->removed, comparison->added) : "";
  bool stale = comparison == nullptr && !ui.work.session.b().buildErrors.empty() && ui.build() != nullptr;
  std::string remark = stale ? "stale" : content.compares && roomy ? view.describePlace() : "";

  float icon = ImGui::GetFrameHeight() + px(4);
  float width = (counts.empty() ? 0 : buttonWidth(counts) + px(4)) +
                (remark.empty() ? 0 : widthOf(remark) + px(4)) + (content.compares ? 2 * icon : 0) +
                (last ? icon : 0);
  float pickerWidth =
      kernels.size() < 2 ? 0
                         : std::min(px(roomy ? 280 : 170), ImGui::GetContentRegionAvail().x - width - px(10));
  alignRight(width + pickerWidth);
  if (kernels.size() > 1)
    drawKernelPicker(ui, kernels, pickerWidth);
  if (!remark.empty()) {
    label(remark, stale ? color::kWarning : color::kDim);
    ImGui::SameLine();
  }
  if (content.compares)
    for (auto [title, arrow] :
         {std::pair("Previous change", Icon::Up), std::pair("Next change", Icon::Down)}) {
      actionIcon(ui, title, arrow);
      ImGui::SameLine();
    }
  if (!counts.empty()) {
    actionButton(ui, "Show the code as a diff", counts, ui.comparesCode() ? Emphasis::On : Emphasis::Quiet);
    ImGui::SameLine();
  }
  if (last)
    actionIcon(ui, "Fill the window with the code", Icon::Fit, ui.maximized);
  endStrip();
  if (ui.maximized && ui.comparesCode())
    drawSentences(ui);
}

void drawKernelDiff(Ui &ui, Pane pane, const CodeContent &content, DiffView &view, const DiffStyle &style) {
  const std::vector<KernelDiff> &kernels = content.comparison->kernels;
  if (kernels.empty())
    return placeholder("No kernel is launched.");
  if (ui.code.stepsForward && (ui.code.single || pane == ui.code.side))
    stepChange(ui, *content.comparison, view, *std::exchange(ui.code.stepsForward, std::nullopt));
  const KernelDiff &kernel = kernels[chosenKernel(ui, kernels)];
  drawFindBar(ui, pane, view);
  DiffStyle remarked = style;
  remarked.sourceSyntax = ui.work.session.document.syntax();
  if (!kernel.remark.empty())
    remarked.titles[1] += cat("   (", kernel.remark, ")");
  if (std::optional<uint32_t> line = view.draw(content.name, {content.comparison, &kernel.code}, remarked))
    ui.link(*line, pane);
  contextMenu(ui, "diff menu", ImGui::IsItemHovered() && ImGui::IsMouseClicked(ImGuiMouseButton_Right),
              {"Next change", "Previous change", "Find", "", "Fold boilerplate", "Show the code as a diff",
               "Export the diff report…"});
}

DiffStyle variantStyle(const Ui &ui, Syntax syntax, uint32_t litLine) {
  const Session &session = ui.work.session;
  auto titleOf = [](std::string_view name, const Side &side) {
    return cat(name, "   ", side.build ? describeChoices(side.build->order.variant.choices) : "");
  };
  DiffStyle style{syntax,
                  ui.work.settings.foldBoilerplate,
                  session.diff()->source,
                  {titleOf("A", session.a()), titleOf("B", session.b())},
                  litLine};
  for (const Explanation &explanation : session.diff()->explanations)
    style.keyLines.push_back(explanation.line);
  return style;
}

} // namespace texel
