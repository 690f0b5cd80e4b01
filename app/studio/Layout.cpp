// Where the panes are, and their tabs.
#include "app/studio/Actions.h"
#include "app/studio/dialogs/Dialogs.h"
#include "app/studio/panels/CodePane.h"
#include "app/studio/panels/Panels.h"
#include "compiler/core/support/Files.h"

namespace texel {
namespace {

constexpr ImGuiWindowFlags kFixed = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                    ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoFocusOnAppearing;

void beginFixed(const char *name, Box box, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(box.min);
  ImGui::SetNextWindowSize({std::max(box.size().x, 1.0F), std::max(box.size().y, 1.0F)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(0, 0));
  ImGui::Begin(name, nullptr, kFixed | flags);
  ImGui::PopStyleVar();
}

/// Cuts a box in two at a line that can be dragged; a double click puts it back.
std::pair<Box, Box> split(Ui &ui, const char *name, Box box, bool sideBySide, double usual) {
  float ImVec2::*axis = sideBySide ? &ImVec2::x : &ImVec2::y;
  std::map<std::string, double> &splits = ui.work.settings.splits;
  float length = box.size().*axis;
  float least = std::min(px(sideBySide ? 240 : 96), length / 2);
  auto share = static_cast<float>(splits.contains(name) ? splits[name] : usual);
  float cut = std::floor(box.min.*axis + std::clamp(length * share, least, length - least));
  Box first = box;
  Box second = box;
  Box line = box;
  first.max.*axis = line.min.*axis = cut;
  second.min.*axis = line.max.*axis = cut + px(1);
  Box grip = line;
  grip.min.*axis -= px(2);
  grip.max.*axis += px(3);

  beginFixed(name, grip, ImGuiWindowFlags_NoNav);
  ImGui::InvisibleButton("grip", {std::max(grip.size().x, 1.0F), std::max(grip.size().y, 1.0F)});
  mark(cat("splitter/", name));
  bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
  if (lit)
    ImGui::SetMouseCursor(sideBySide ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  if (lit && ImGui::IsMouseDoubleClicked(0))
    splits.erase(name);
  else if (ImGui::IsItemActive() && ImGui::IsMouseDragging(0, 1))
    splits[name] = std::clamp((ImGui::GetMousePos().*axis - box.min.*axis) / length, 0.0F, 1.0F);
  ImGui::GetWindowDrawList()->AddRectFilled(line.min, line.max, lit ? color::kAccent : color::kBorder);
  ImGui::End();
  return {first, second};
}

/// The scrolling part of a pane, below its tabs.
void drawBody(Ui &ui, Pane pane, int tab, void (*draw)(Ui &)) {
  if (ui.focusMoved && ui.focus == pane)
    ImGui::SetNextWindowFocus();
  ImGui::PushID(tab);
  beginPaddedChild("body");
  ImGui::BeginGroup();
  draw(ui);
  ImGui::EndGroup();
  ImGui::EndChild();
  ImGui::PopID();
}

void drawInspector(Ui &ui) {
  constexpr std::pair<std::string_view, void (*)(Ui &)> kTabs[] = {
      {"Inputs", drawInputs}, {"Choices", drawChoices}, {"Target", drawTarget}};
  beginStrip();
  for (size_t index = 0; index < std::size(kTabs); ++index)
    if (auto each = static_cast<InspectorTab>(index);
        tab(kTabs[index].first, ui.inspectorTab == each, ui.focus == Pane::Inspector))
      ui.inspectorTab = each;
  endStrip();
  auto shown = static_cast<int>(ui.inspectorTab);
  drawBody(ui, Pane::Inspector, shown, kTabs[shown].second);
}

void drawReports(Ui &ui) {
  constexpr std::pair<std::string_view, void (*)(Ui &)> kTabs[] = {
      {"Problems", drawProblems}, {"Notes", drawNotes}, {"Launches", drawLaunches}, {"Diff", drawDiffReport},
      {"Variants", drawVariants}, {"Check", drawCheck}, {"Tune", drawTune},         {"Debug", drawDebugger}};
  auto count = [&](Severity severity) {
    return std::ranges::count(ui.problems, severity, &Diagnostic::severity);
  };
  size_t problems =
      count(Severity::Error) + count(Severity::Warning) + ui.work.session.b().messages.messages.size() -
      std::ranges::count_if(ui.work.session.b().messages.messages,
                            [](const KernelMessage &each) { return each.kind != ReportKind::Print; });
  ImU32 tint = count(Severity::Error) > 0     ? color::kError
               : count(Severity::Warning) > 0 ? color::kWarning
                                              : color::kDim;
  beginStrip();
  for (size_t index = 0; index < std::size(kTabs); ++index) {
    if (index > 0 && ImGui::GetWindowWidth() < px(540))
      ImGui::SameLine(0, 0);
    if (auto each = static_cast<ReportTab>(index);
        tab(kTabs[index].first, ui.reportTab == each, ui.focus == Pane::Reports,
            each == ReportTab::Problems && problems > 0 ? cat(problems) : "", tint))
      ui.reportTab = each;
  }
  endStrip();
  auto shown = static_cast<int>(ui.reportTab);
  drawBody(ui, Pane::Reports, shown, kTabs[shown].second);
}

void drawPane(Ui &ui, Pane pane, Box box) {
  constexpr const char *kNames[] = {"source pane",  "spirv pane",     "shader pane",
                                    "preview pane", "inspector pane", "reports pane"};
  if (ui.focusMoved && ui.focus == pane && !anyPopupOpen())
    ImGui::SetNextWindowFocus();
  const char *name = kNames[static_cast<size_t>(pane)];
  beginFixed(name, box,
             ImGuiWindowFlags_NoBringToFrontOnFocus | (pane < Pane::Inspector ? ImGuiWindowFlags_NoNav : 0));
  mark(name, box);
  if (ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows |
                             ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) &&
      (ImGui::IsMouseClicked(0) || ImGui::IsMouseClicked(1)))
    ui.focus = pane;
  // Each file has scroll positions of its own.
  ImGui::PushID(static_cast<int>(ui.tabId));
  if (pane == Pane::Source)
    drawSource(ui);
  else if (pane == Pane::Preview)
    drawPreview(ui);
  else if (pane == Pane::Inspector)
    drawInspector(ui);
  else if (pane == Pane::Reports)
    drawReports(ui);
  else if (ui.codeTab == CodeTab::Lowering)
    drawStages(ui);
  else if (ui.codeTab == CodeTab::Machine)
    drawMachineCode(ui);
  else
    drawListing(ui, pane);
  ImGui::PopID();
  ImGui::End();
}

void drawCodePanes(Ui &ui, Box box) {
  if (ui.codeTab != CodeTab::Code && ui.focus == Pane::Shader)
    ui.focus = ui.focusMoved && ui.code.side == Pane::Spirv && !ui.maximized ? Pane::Preview : Pane::Spirv;
  ui.code.side = ui.codeTab != CodeTab::Code ? Pane::Spirv : ui.focusesCode() ? ui.focus : ui.code.side;
  // The two columns of a diff need all of a small screen's width.
  ui.code.single =
      ui.codeTab != CodeTab::Code || ui.maximized || (ui.comparesCode() && box.size().x < px(1400));
  followKernel(ui);
  if (ui.code.single)
    return drawPane(ui, ui.code.side, box);
  auto [spirv, shader] = split(ui, "code", box, true, 0.5);
  drawPane(ui, Pane::Spirv, spirv);
  drawPane(ui, Pane::Shader, shader);
}

void drawPanes(Ui &ui, Box box) {
  if (ui.maximized && ui.focusesCode())
    return drawCodePanes(ui, box);
  if (ui.maximized)
    return drawPane(ui, ui.focus, box);
  auto [left, right] = split(ui, "columns", box, true, std::min(0.45F, px(800) / box.size().x));
  // A comparison is mostly in the code and in its report.
  bool pinned = ui.work.session.pinned.has_value();
  auto [source, reports] = split(ui, "left", left, false, pinned ? 0.64 : 0.74);
  auto [code, lower] = split(ui, "right", right, false, pinned ? 0.52 : 0.42);
  auto [preview, inspector] = split(ui, "lower", lower, true,
                                    1 - std::clamp(lower.size().x * 0.3F, px(272), px(340)) / lower.size().x);
  drawPane(ui, Pane::Source, source);
  drawCodePanes(ui, code);
  drawPane(ui, Pane::Preview, preview);
  drawPane(ui, Pane::Inspector, inspector);
  drawPane(ui, Pane::Reports, reports);
}

/// The key that chose from a menu must not reach the editor too. Space comes as a key, then as a character.
void swallowKey(Ui &ui) {
  std::deque<InputEvent> &events = ui.window.events();
  const auto *next = events.empty() ? nullptr : std::get_if<Keystroke>(&events.front());
  if (ui.take(Key::Space) && next != nullptr && next->character == ' ')
    events.pop_front();
  ui.input.keystrokes.clear();
}

void takeDroppedFiles(Ui &ui) {
  for (const std::string &path : ui.input.droppedFiles)
    if (extensionOf(path) == "json")
      ui.work.session.choices.target = path;
    else
      ui.open(path);
}

} // namespace

void drawWindow(Ui &ui) {
  beginWidgets(ui.input);
  ui.pictures = {};
  ui.problems = ui.work.session.problems();
  ui.preview.readout.clear();
  takeDroppedFiles(ui);
  dispatchKeys(ui);
  ui.followTab();

  ImVec2 size = ImGui::GetIO().DisplaySize;
  Box panes{{0, stripHeight() + px(4) + px(1)}, {size.x, size.y - px(24)}};
  constexpr ImGuiWindowFlags kBar = ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoNav;
  beginFixed("menu bar", {{0, 0}, {size.x, panes.min.y}}, kBar);
  bool inMenu = anyPopupOpen();
  drawMenuBar(ui);
  ImGui::End();
  if (inMenu && !anyPopupOpen())
    swallowKey(ui);
  ui.followTab();
  // A pane that asks for the focus while they are drawn gets it in the next frame.
  Pane asked = ui.focus;
  drawPanes(ui, panes);
  ui.code.stepsKernel = false;
  ui.code.stepsForward.reset();
  // A bar in a pane that is out of view must not hold the keys.
  if (ui.find.pane && ui.find.pane != ui.focus)
    ui.find.focusBox.reset();
  ui.focusMoved = ui.focusMoved && (ui.focus != asked || anyPopupOpen());
  beginFixed("status bar", {{0, panes.max.y}, size}, kBar);
  drawStatusBar(ui);
  ImGui::End();
  drawNotices(ui, panes.max);
  drawDialogs(ui);
  ui.work.session.wantsStages = ui.codeTab == CodeTab::Lowering;
  ui.work.filmstrip.shown = ui.reportTab == ReportTab::Launches;
  ui.work.variantTable.shown = ui.reportTab == ReportTab::Variants;
  ui.work.disassembler.shown = ui.codeTab == CodeTab::Machine;
}

} // namespace texel
