// Finding in any pane of code, and replacing in the source.
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

/// True on Enter, which leaves the keyboard in the box. Tab moves it to the other.
bool findBox(Ui &ui, FindBox box, std::string &text, float width) {
  FindState &state = ui.find;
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
  FindState &state = ui.find;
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
    ui.work.notices.post(Severity::Note, cat("Replaced ", editor.replaceAll(state.query, state.replacement)));
  endStrip();
}

float boxWidth() { return std::clamp(ImGui::GetWindowWidth() - px(270), px(60), px(320)); }

/// Begins the strip. True if the query has changed.
bool drawQuery(Ui &ui) {
  FindState &state = ui.find;
  beginStrip();
  Query before = state.query;
  if (findBox(ui, FindBox::Find, state.query.text, boxWidth()))
    state.stepsBackward = ImGui::GetIO().KeyShift;
  for (auto [title, help, key, flag] : {std::tuple{"Aa", "Match case   Alt+C", 'C', &state.query.matchCase},
                                        {"Word", "Whole words   Alt+W", 'W', &state.query.wholeWord}}) {
    ImGui::SameLine();
    if (button(title, *flag ? Emphasis::On : Emphasis::Quiet, help) ||
        ui.take(static_cast<Key>(key), {.alt = true}))
      *flag = !*flag;
  }
  return state.query != before;
}

/// Ends the strip.
void drawCount(Ui &ui, std::optional<size_t> current, size_t count) {
  std::string found = current                      ? cat(*current + 1, " of ", count)
                      : ui.find.query.text.empty() ? ""
                                                   : cat(count, " found");
  ImGui::SameLine();
  label(found, count == 0 ? color::kError : color::kDim);
  mark(cat("found/", found));
  alignRight((3 * ImGui::GetFrameHeight()) + (2 * px(4)));
  actionIcon(ui, "Find previous", Icon::Up);
  ImGui::SameLine();
  actionIcon(ui, "Find next", Icon::Down);
  ImGui::SameLine();
  if (iconButton(Icon::Close, "close find", "Close   Esc"))
    ui.find.pane.reset();
  endStrip();
}

bool isOpenIn(Ui &ui, Pane pane) {
  if (ui.find.pane == pane && ui.focus == pane && ui.work.assistant.completions().empty() &&
      ui.take(Key::Escape))
    ui.find.pane.reset();
  if (!ui.find.pane)
    ui.find.focusBox.reset();
  return ui.find.pane == pane;
}

/// With no bar, the step is for the pane in focus.
std::optional<bool> takeStep(Ui &ui, Pane pane) {
  bool isOurs = pane == ui.find.pane.value_or(ui.focusesCode() ? ui.focus : Pane::Source);
  return isOurs ? std::exchange(ui.find.stepsBackward, std::nullopt) : std::nullopt;
}

} // namespace

std::span<const TextRange> drawFindBar(Ui &ui, Pane pane, TextEditor &editor) {
  FindState &state = ui.find;
  bool open = isOpenIn(ui, pane);
  if (open && drawQuery(ui)) {
    editor.moveTo(editor.selection().range().begin);
    editor.findNext(state.query, false);
  }
  if (std::optional<bool> backward = takeStep(ui, pane))
    editor.findNext(state.query, *backward);
  if (!open)
    return {};
  if (std::pair now(state.query, editor.buffer().revision()); std::exchange(state.matched, now) != now)
    state.matches = findAll(editor.buffer(), state.query);
  auto current = std::ranges::find(state.matches, editor.selection().range());
  drawCount(ui,
            current != state.matches.end() ? std::optional<size_t>(current - state.matches.begin())
                                           : std::nullopt,
            state.matches.size());
  if (state.replacing && pane == Pane::Source)
    drawReplaceBar(ui, boxWidth());
  return state.matches;
}

void drawFindBar(Ui &ui, Pane pane, DiffView &view) {
  if (!isOpenIn(ui, pane))
    return view.search({});
  drawQuery(ui);
  view.search(ui.find.query);
  if (std::optional<bool> backward = takeStep(ui, pane))
    view.findNext(*backward);
  drawCount(ui, view.currentMatch(), view.matchCount());
}

} // namespace texel
