#include "app/model/live/Controls.h"
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawHeader(Ui &ui) {
  const Document &document = ui.work.session.document;
  beginStrip();
  drawFileTabs(ui, ImGui::GetWindowWidth() - buttonWidth("Probe") - px(20));
  alignRight(buttonWidth("Probe"));
  if (button("Probe", ui.source.probing ? Emphasis::On : Emphasis::Quiet,
             "Click a value to see it as a picture   F4")) {
    if (ui.source.probing)
      ui.probe(std::nullopt);
    else
      ui.source.probing = true;
  }
  endStrip();
  if (!document.inConflict())
    return;
  beginStrip(color::faded(color::kWarning, 36));
  float buttons = buttonWidth("Load it") + buttonWidth("Keep my edits") + px(4);
  label(elided(" Another program changed this file.", ImGui::GetWindowWidth() - buttons - px(16)),
        color::kWarning);
  alignRight(buttons);
  actionButton(ui, "Load the changed file", "Load it");
  ImGui::SameLine();
  actionButton(ui, "Keep my edits", "Keep my edits");
  endStrip();
}

void handleKeys(Ui &ui) {
  SourceState &state = ui.source;
  if (!ui.hasKeyboard(Pane::Source) || (ui.find.pane == Pane::Source && ui.find.focusBox))
    return ui.work.assistant.dismiss();
  std::erase_if(ui.input.keystrokes, [&](const Keystroke &stroke) {
    state.explaining = false;
    bool closesBar =
        stroke.key == Key::Escape && ui.find.pane == Pane::Source && ui.work.assistant.completions().empty();
    if (closesBar)
      ui.find.pane.reset();
    return closesBar || handleCompletionKey(ui, stroke) || state.view.moveByRows(ui.editor(), stroke) ||
           handleEditorKey(ui.editor(), stroke, state.view.pageLines(), true);
  });
  if (state.probing && ui.take(Key::Escape))
    ui.probe(std::nullopt);
}

/// A vector of floats with four digits to a lane, so that it hides less of its line.
std::string shortened(const TraceStep &step) {
  if (!step.value.starts_with('[') || step.value.find('.') == std::string::npos)
    return step.value;
  std::vector<std::string> lanes;
  for (std::string_view lane : split(std::string_view(step.value).substr(1, step.value.size() - 2), ',')) {
    lane.remove_prefix(lane.starts_with(' ') ? 1 : 0);
    std::optional<double> number = parseNumber<double>(lane);
    lanes.push_back(number ? formatNumber(*number) : std::string(lane));
  }
  return cat('[', join(lanes, ", "), ']');
}

LineNote noteFor(Ui &ui, size_t line) {
  const Debugger &debugger = ui.work.debugger;
  if (auto found = debugger.lineValues().find(line + 1); found != debugger.lineValues().end()) {
    const TraceStep &step = *found->second;
    return {shortened(step),
            step.isNan                    ? color::kError
            : &step == debugger.current() ? color::kWarning
                                          : color::kGood,
            true};
  }
  for (const Diagnostic &problem : ui.problems)
    if (problem.severity == Severity::Error && problem.location.line == line + 1 &&
        rangeOf(ui, problem.location))
      return {problem.message, color::faded(color::kError, 190)};
  return {};
}

ImU32 tintFor(const Ui &ui, size_t line) {
  if (const TraceStep *step = ui.work.debugger.current(); step != nullptr && step->location.line == line + 1)
    return color::faded(color::kWarning, 30);
  return ui.linkOrigin != Pane::Source && ui.linkedLine == line + 1 ? color::faded(color::kAccent, 34) : 0;
}

} // namespace

std::optional<TextRange> rangeOf(Ui &ui, const SourceLocation &location) {
  const Document &document = ui.work.session.document;
  if (location.line == 0 || (location.file != document.title() && location.file != document.path() &&
                             location.file != document.path() + " (imported)"))
    return std::nullopt;
  const TextBuffer &buffer = ui.editor().buffer();
  TextPosition at = buffer.clamp({location.line - 1, std::max(location.column, 1U) - 1});
  for (const Token &token : tokenize(buffer.line(at.line), document.syntax()))
    if (token.end > at.byte)
      return TextRange{{at.line, token.begin}, {at.line, token.end}};
  return TextRange{at, at};
}

void drawSource(Ui &ui) {
  constexpr size_t kMaxUnderlines = 100;
  SourceState &state = ui.source;
  handleKeys(ui);
  drawHeader(ui);
  ui.followTab();
  std::span<const TextRange> matches = drawFindBar(ui, Pane::Source, ui.editor());

  Syntax syntax = ui.work.session.document.syntax();
  CodeStyle style{.syntax = syntax,
                  .focused = ui.hasKeyboard(Pane::Source),
                  .tint = [&](size_t line) { return tintFor(ui, line); },
                  .note = [&](size_t line) { return noteFor(ui, line); },
                  .wraps = ui.work.settings.wrapLines};
  std::vector<TextRange> probed;
  if (const std::optional<Probe> &probe = ui.work.session.probe)
    probed =
        findAll(ui.editor().buffer(), {cat(syntax == Syntax::Mlir ? "%" : "", probe->value), true, true});
  style.highlights = ui.find.pane == Pane::Source ? matches : probed;
  for (const Diagnostic &problem : ui.problems)
    if (problem.severity != Severity::Note && style.underlines.size() < kMaxUnderlines)
      if (std::optional<TextRange> range = rangeOf(ui, problem.location))
        style.underlines.emplace_back(*range, problem.severity);
  CodeEvents events = state.view.draw("source", ui.editor(), style);
  ui.work.tab().top = state.view.firstLine();
  contextMenu(ui, "source menu", events.wantsMenu,
              {"Fix the problem", "Expand the expression", "Rename…", "Format", "", "Cut", "Copy", "Paste",
               "Select all", "", "Probe a value", "Explain the word at the cursor", "Toggle comment",
               "Wrap long lines"});

  if (events.clicked) {
    ui.work.assistant.dismiss();
    state.explaining = false;
    if (events.hovered && (state.probing || ImGui::GetIO().KeyCtrl))
      if (std::optional<Probe> value = probeAt(ui.editor().buffer(), *events.hovered, syntax))
        ui.probe(value);
  }
  if (TextPosition cursor = ui.editor().cursor();
      std::exchange(state.linked, cursor) != cursor || events.clicked) {
    ui.link(cursor.line + 1, Pane::Source);
    if (ui.find.pane == Pane::Source && !ImGui::IsMouseDown(0))
      state.view.reveal(cursor.line);
  }
  drawAssistance(ui, events);
}

} // namespace texel
