// SPIR-V, the language beside it, and machine code; the source map links the first two to the source.
#include "app/model/machine/Gpus.h"
#include "app/studio/Actions.h"
#include "app/studio/panels/CodePane.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

uint32_t sourceLineOf(const Listing &listing, size_t line) {
  return line < listing.sourceLines.size() ? listing.sourceLines[line] : 0;
}

/// True if the listing is another than before.
bool adopt(ListingState &state, const std::shared_ptr<const Listing> &listing, Syntax syntax, bool fold) {
  if (state.listing == listing && state.folded == fold)
    return false;
  if (!state.listing || state.folded != fold || state.listing->text != listing->text) {
    state.editor.reset(listing->text);
    state.view.setFolds(fold ? findBoilerplate(listing->text, syntax) : std::vector<Fold>{});
    state.view.ignoreCursor(state.editor);
  }
  state.listing = listing;
  state.folded = fold;
  state.linked = state.editor.cursor();
  return true;
}

/// `linked` is the source line that stands for `ui.linkedLine` in this form of the code.
void drawCode(Ui &ui, Pane pane, ListingState &state, const CodeContent &content, uint32_t linked) {
  bool moved = std::exchange(state.linkSerial, ui.linkSerial) != ui.linkSerial && ui.linkOrigin != pane;
  if (content.compares) {
    if (moved)
      state.diff.revealLit();
    return drawKernelDiff(ui, pane, content, state.diff, variantStyle(ui, content.syntax, linked));
  }
  if (content.code->empty())
    return placeholder("No kernel is launched.");
  const KernelCode &kernel = (*content.code)[chosenKernel(ui, *content.code)];
  const Listing &listing = kernel.listing;
  if (!listing.error.empty())
    return placeholder(listing.error);
  bool renewed = adopt(state, {content.code, &listing}, content.syntax, ui.work.settings.foldBoilerplate);
  std::string subject = cat(kernel.name, ' ', pane == Pane::Shader ? nameOf(ui.build()->order.language) : "",
                            &state == &ui.machine ? ui.work.session.choices.gpu : "");
  if (std::exchange(state.subject, subject) != subject) {
    state.editor.moveTo(state.linked = {});
    state.view.startAt(0);
  }
  std::span<const TextRange> matches = drawFindBar(ui, pane, state.editor);
  if (auto line = std::ranges::find(listing.sourceLines, linked);
      (moved || (renewed && ui.linkOrigin != pane)) && linked != 0 && line != listing.sourceLines.end())
    state.view.reveal(line - listing.sourceLines.begin());

  if (ui.hasKeyboard(pane) && !ui.find.focusBox)
    std::erase_if(ui.input.keystrokes, [&](const Keystroke &stroke) {
      return state.view.moveByRows(state.editor, stroke) ||
             handleEditorKey(state.editor, stroke, state.view.pageLines(), false);
    });
  auto tint = [&](size_t line) {
    return linked != 0 && sourceLineOf(listing, line) == linked ? color::faded(color::kAccent, 34) : 0;
  };
  CodeEvents events = state.view.draw(content.name, state.editor,
                                      {.syntax = content.syntax,
                                       .focused = ui.hasKeyboard(pane),
                                       .tint = tint,
                                       .highlights = matches,
                                       .wraps = ui.work.settings.wrapLines});
  contextMenu(ui, "code menu", events.wantsMenu,
              {"Copy", "Select all", "Find", "", "Fold boilerplate", "Wrap long lines", "Export code…"});
  if (TextPosition cursor = state.editor.cursor();
      std::exchange(state.linked, cursor) != cursor || events.clicked)
    ui.link(sourceLineOf(listing, cursor.line), pane);
}

} // namespace

void drawListing(Ui &ui, Pane pane) {
  bool isSpirv = pane == Pane::Spirv;
  ListingState &state = isSpirv ? ui.spirv : ui.shader;
  const std::shared_ptr<const Build> &build = ui.work.session.b().build;
  if (isSpirv && ui.showsImported()) {
    CodeContent kernel{"imported", Syntax::Mlir, {build, &build->imported}};
    drawCodeStrip(ui, pane, kernel, ui.imported.diff);
    return drawCode(ui, pane, ui.imported, kernel, ui.linkedLine);
  }
  CodeContent content{isSpirv ? "spirv" : "shader", isSpirv ? Syntax::Spirv : Syntax::Shader};
  if (build)
    content.code = {build, isSpirv ? &build->spirv : &build->shader};
  if (const std::shared_ptr<const BuildDiff> &diff = ui.work.session.diff())
    content.comparison = {diff, isSpirv ? &diff->spirv : &diff->shader};
  content.compares = ui.comparesCode();
  drawCodeStrip(ui, pane, content, state.diff);
  bool broken = !ui.work.session.b().buildErrors.empty();
  if (!build || (broken && !isSpirv && build->order.language != ui.work.settings.language))
    return placeholder(!broken ? "" : "The code appears once the text compiles.");

  uint32_t linked = ui.linkedLine;
  if (!isSpirv && !build->shader.empty()) {
    const std::map<uint32_t, uint32_t> &inlined = build->inlinedLines[chosenKernel(ui, build->shader)];
    linked = inlined.contains(linked) ? inlined.at(linked) : linked;
  }
  drawCode(ui, pane, state, content, linked);
}

void drawGpuPicker(Ui &ui, std::string_view name) {
  constexpr std::string_view kPresent = "this device";
  std::string &gpu = ui.work.session.choices.gpu;
  auto titleOf = [](const GpuInfo &info) { return cat(info.name, "   ", info.product); };
  auto known = std::ranges::find(knownGpus(), gpu, &GpuInfo::name);
  std::string shown = known != knownGpus().end()          ? titleOf(*known)
                      : gpu.empty() || gpu == kPresentGpu ? std::string(kPresent)
                                                          : gpu;
  std::optional<size_t> chosen = picker(name, shown, [&] {
    std::vector<Option> options = {{std::string(kPresent), ui.work.device().name}};
    for (const GpuInfo &info : knownGpus())
      options.push_back({titleOf(info), std::string(info.generation)});
    return options;
  });
  // With no name at all, B would take the GPU of A.
  const std::optional<Variant> &pinned = ui.work.session.pinned;
  if (chosen)
    gpu = *chosen > 0                              ? knownGpus()[*chosen - 1].name
          : pinned && !pinned->choices.gpu.empty() ? kPresentGpu
                                                   : "";
}

void drawMachineCode(Ui &ui) {
  const Disassembler &disassembler = ui.work.disassembler;
  CodeContent content{"machine", Syntax::Machine};
  if (const auto &code = disassembler.code())
    content.code = {code, &code->code};
  if (const auto &diff = disassembler.diff())
    content.comparison = {diff, &diff->code};
  content.compares = ui.comparesCode() && content.comparison;
  drawCodeStrip(ui, Pane::Spirv, content, ui.machine.diff);
  beginStrip(0);
  label(" GPU");
  ImGui::SameLine();
  ImGui::SetNextItemWidth(px(220));
  drawGpuPicker(ui, "machine/gpu");
  ImGui::SameLine();
  label(disassembler.busy() ? "Compiling…" : "", color::kFaint);
  endStrip();
  if (content.code)
    drawCode(ui, Pane::Spirv, ui.machine, content, 0);
  else if (!disassembler.errors().empty())
    placeholder(disassembler.errors().front().message);
  else if (ui.build() == nullptr)
    placeholder("The machine code appears once the text compiles.");
}

} // namespace texel
