#include "app/model/live/Controls.h"
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawHeader(Ui &ui) {
  const Document &document = ui.work.session.document;
  beginStrip();
  if (tab(elided(document.title(), ImGui::GetWindowWidth() - px(130)), true, ui.focus == Pane::Source,
          document.modified() ? "•" : "", color::kWarning))
    ui.focusOn(Pane::Source);
  tooltip(document.hasFile() ? document.path() : "");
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

/// True on Enter, which leaves the keyboard in the box. Tab moves it to the other.
bool findBox(Ui &ui, FindBox box, std::string &text, float width) {
  SourceState &state = ui.source;
  bool isFind = box == FindBox::Find;
  if (state.focusBox == box) {
    ImGui::SetKeyboardFocusHere();
    state.focusBox.reset();
  }
  ImGui::SetNextItemWidth(width);
  bool entered = textBox(isFind ? "find" : "replacement", text, isFind ? "Find" : "Replace with",
                         ImGuiInputTextFlags_AutoSelectAll);
  if (entered)
    state.focusBox = box;
  else if (state.replacing && ImGui::IsItemActive() &&
           (ui.take(Key::Tab) || ui.take(Key::Tab, {.shift = true})))
    state.focusBox = isFind ? FindBox::Replace : FindBox::Find;
  return entered;
}

void drawReplaceBar(Ui &ui, float boxWidth) {
  SourceState &state = ui.source;
  TextEditor &editor = ui.editor();
  beginStrip();
  bool entered = findBox(ui, FindBox::Replace, state.replacement, boxWidth);
  bool all = entered && ImGui::GetIO().KeyCtrl;

  ImGui::SameLine();
  if (button("Replace", Emphasis::Normal, "Enter") || (entered && !all)) {
    if (std::ranges::count(state.matches, editor.selection().range()) > 0)
      editor.insert(state.replacement);
    editor.findNext(state.query, false);
  }
  ImGui::SameLine();
  if (button("Replace all", Emphasis::Normal, "Ctrl+Enter") || all)
    ui.work.notify(Severity::Note, cat("Replaced ", editor.replaceAll(state.query, state.replacement)));
  endStrip();
}

void drawFindBar(Ui &ui) {
  SourceState &state = ui.source;
  TextEditor &editor = ui.editor();
  float boxWidth = std::clamp(ImGui::GetWindowWidth() - px(270), px(60), px(320));
  beginStrip();

  Query before = state.query;
  if (findBox(ui, FindBox::Find, state.query.text, boxWidth))
    editor.findNext(state.query, ImGui::GetIO().KeyShift);
  for (auto [title, help, key, flag] : {std::tuple{"Aa", "Match case   Alt+C", 'C', &state.query.matchCase},
                                        {"Word", "Whole words   Alt+W", 'W', &state.query.wholeWord}}) {
    ImGui::SameLine();
    if (button(title, *flag ? Emphasis::On : Emphasis::Quiet, help) ||
        ui.take(static_cast<Key>(key), {.alt = true}))
      *flag = !*flag;
  }
  if (state.query != before) {
    editor.moveTo(editor.selection().range().begin);
    editor.findNext(state.query, false);
  }
  if (std::pair now(state.query, editor.buffer().revision()); std::exchange(state.matched, now) != now)
    state.matches = findAll(editor.buffer(), state.query);
  auto current = std::ranges::find(state.matches, editor.selection().range());
  ImGui::SameLine();
  label(current != state.matches.end()
            ? cat(current - state.matches.begin() + 1, " of ", state.matches.size())
        : state.query.text.empty() ? ""
                                   : cat(state.matches.size(), " found"),
        state.matches.empty() ? color::kError : color::kDim);
  alignRight((3 * ImGui::GetFrameHeight()) + (2 * px(4)));
  actionIcon(ui, "Find previous", Icon::Up);
  ImGui::SameLine();
  actionIcon(ui, "Find next", Icon::Down);
  ImGui::SameLine();
  state.finding = !iconButton(Icon::Close, "close find", "Close   Esc");
  endStrip();
  if (state.replacing)
    drawReplaceBar(ui, boxWidth);
}

void handleKeys(Ui &ui) {
  SourceState &state = ui.source;
  if (state.finding && ui.focus == Pane::Source && ui.work.assistant.completions().empty() &&
      ui.take(Key::Escape))
    state.finding = false;
  if (!state.finding)
    state.focusBox.reset();
  if (!ui.hasKeyboard(Pane::Source) || state.focusBox)
    return ui.work.assistant.dismiss();
  std::erase_if(ui.input.keystrokes, [&](const Keystroke &stroke) {
    state.explaining = false;
    return handleCompletionKey(ui, stroke) ||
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
  if (location.line == 0 || location.file != (document.path().empty() ? document.title() : document.path()))
    return std::nullopt;
  const TextBuffer &buffer = ui.editor().buffer();
  TextPosition at = buffer.clamp({location.line - 1, std::max(location.column, 1U) - 1});
  for (const Token &token : tokenize(buffer.line(at.line), Syntax::Mlir))
    if (token.end > at.byte)
      return TextRange{{at.line, token.begin}, {at.line, token.end}};
  return TextRange{at, at};
}

void drawSource(Ui &ui) {
  constexpr size_t kMaxUnderlines = 100;
  SourceState &state = ui.source;
  handleKeys(ui);
  drawHeader(ui);
  if (state.finding)
    drawFindBar(ui);

  CodeStyle style{.focused = ui.hasKeyboard(Pane::Source),
                  .tint = [&](size_t line) { return tintFor(ui, line); },
                  .note = [&](size_t line) { return noteFor(ui, line); }};
  std::vector<TextRange> probed;
  if (const std::optional<Probe> &probe = ui.work.session.probe)
    probed = findAll(ui.editor().buffer(), {'%' + probe->value, true, true});
  style.highlights = state.finding ? state.matches : probed;
  for (const Diagnostic &problem : ui.problems)
    if (problem.severity != Severity::Note && style.underlines.size() < kMaxUnderlines)
      if (std::optional<TextRange> range = rangeOf(ui, problem.location))
        style.underlines.emplace_back(*range, problem.severity);
  CodeEvents events = state.view.draw("source", ui.editor(), style);

  if (events.clicked) {
    ui.work.assistant.dismiss();
    state.explaining = false;
    if (events.hovered && (state.probing || ImGui::GetIO().KeyCtrl))
      if (std::optional<Probe> value = probeAt(ui.editor().buffer(), *events.hovered))
        ui.probe(value);
  }
  if (TextPosition cursor = ui.editor().cursor();
      std::exchange(state.linked, cursor) != cursor || events.clicked) {
    ui.link(cursor.line + 1, Pane::Source);
    if (state.finding && !ImGui::IsMouseDown(0))
      state.view.reveal(cursor.line);
  }
  drawAssistance(ui, events);
}

} // namespace texel
