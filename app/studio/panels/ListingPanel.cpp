// SPIR-V, or the language beside it, linked to the source by the source map.
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

uint32_t sourceLineOf(const Listing &listing, size_t line) {
  return line < listing.sourceLines.size() ? listing.sourceLines[line] : 0;
}

void drawHeader(Ui &ui, Pane pane, const CodeDiff *diff) {
  beginStrip();
  bool focused = ui.focus == pane;
  if (pane == Pane::Spirv) {
    tab("SPIR-V", true, focused);
    if (tab("Pipeline", false, focused))
      ui.codeTab = CodeTab::Pipeline;
  } else {
    for (Language language : shaderLanguages())
      if (tab(infoOf(language).title, ui.work.settings.language == language, focused))
        ui.work.settings.language = language;
  }
  if (diff != nullptr) {
    std::string counts =
        diff->added + diff->removed == 0 ? "No difference" : cat("+", diff->added, "  -", diff->removed);
    alignRight(buttonWidth(counts));
    actionButton(ui, "Show the code as a diff", counts, ui.showDiff ? Emphasis::On : Emphasis::Quiet);
  } else if (!ui.work.session.b().buildErrors.empty() && ui.build() != nullptr) {
    alignRight(widthOf("stale") + px(4));
    label("stale", color::kWarning);
  }
  endStrip();
}

} // namespace

void drawListing(Ui &ui, Pane pane) {
  bool isSpirv = pane == Pane::Spirv;
  ListingState &state = isSpirv ? ui.spirv : ui.shader;
  const Session &session = ui.work.session;
  const CodeDiff *diff = !session.diff() ? nullptr
                         : isSpirv       ? &session.diff()->spirv
                                         : &session.diff()->shader;
  drawHeader(ui, pane, diff);
  bool broken = !session.b().buildErrors.empty();
  if (ui.build() == nullptr ||
      (broken && !isSpirv && ui.build()->order.language != ui.work.settings.language))
    return placeholder(!broken ? "" : "The code appears once the text compiles.");
  const Listing &listing = isSpirv ? ui.build()->spirv : ui.build()->shader;
  if (!listing.error.empty())
    return placeholder(listing.error);

  Language language = isSpirv ? Language::SpirvAssembly : ui.build()->order.language;
  bool fold = ui.work.settings.foldBoilerplate;
  bool renewed = state.build != session.b().build || state.folded != fold;
  if (renewed) {
    if (!state.build || state.folded != fold ||
        (isSpirv ? state.build->spirv : state.build->shader).text != listing.text) {
      state.editor.reset(listing.text);
      state.view.setFolds(fold ? findBoilerplate(listing.text, language) : std::vector<Fold>{});
      state.view.ignoreCursor(state.editor);
    }
    state.build = session.b().build;
    state.folded = fold;
    state.linked = state.editor.cursor();
  }
  if (std::exchange(state.difference, session.diff()) != session.diff())
    state.diff.invalidate();
  auto inlined = ui.build()->inlinedLines.find(ui.linkedLine);
  uint32_t linked = !isSpirv && inlined != ui.build()->inlinedLines.end() ? inlined->second : ui.linkedLine;
  bool moved = std::exchange(state.linkSerial, ui.linkSerial) != ui.linkSerial;
  if (auto line = std::ranges::find(listing.sourceLines, linked);
      (moved || renewed) && ui.linkOrigin != pane && ui.linkedLine != 0 &&
      line != listing.sourceLines.end()) {
    state.view.reveal(line - listing.sourceLines.begin());
    if (moved)
      state.diff.reveal(line - listing.sourceLines.begin());
  }

  const char *name = isSpirv ? "spirv" : "shader";
  auto isLit = [&](size_t line) { return ui.linkedLine != 0 && sourceLineOf(listing, line) == linked; };
  if (diff != nullptr && ui.showDiff) {
    if (std::optional<size_t> line = state.diff.draw(name, *diff, language, fold, isLit))
      ui.link(sourceLineOf(listing, *line), pane);
    return;
  }
  if (ui.hasKeyboard(pane))
    std::erase_if(ui.input.keystrokes, [&](const Keystroke &stroke) {
      return handleEditorKey(state.editor, stroke, state.view.pageLines(), false);
    });
  CodeEvents events =
      state.view.draw(name, state.editor, {language, ui.hasKeyboard(pane), [&](size_t line) {
                                             return isLit(line) ? color::faded(color::kAccent, 34) : 0;
                                           }});
  if (TextPosition cursor = state.editor.cursor();
      std::exchange(state.linked, cursor) != cursor || events.clicked)
    ui.link(sourceLineOf(listing, cursor.line), pane);
}

} // namespace texel
