#include "app/studio/widgets/CodeView.h"

#include "app/model/editor/Utf8.h"

namespace texel {
namespace {

/// Bytes [begin, end) of a line, the first of them at `origin`.
void drawCode(ImVec2 origin, std::string_view line, size_t begin, size_t end, Syntax syntax, bool inComment) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  float advance = codeCell().x;
  float left = list.GetClipRectMin().x - advance;
  auto room = static_cast<size_t>(std::max((list.GetClipRectMax().x - origin.x) / advance + 16, 0.0F));
  line = line.substr(0, begin + byteAtColumn(line.substr(begin), room));
  end = std::min(end, line.size());
  requestGlyphs(line.substr(begin, end - begin));
  std::vector<Token> tokens = tokenize(line, syntax, inComment);
  auto token = tokens.begin();
  size_t column = 0;
  for (size_t at = begin, next = 0; at < end; at = next) {
    next = utf8::next(line, at);
    while (token != tokens.end() && token->end <= at)
      ++token;
    float x = origin.x + (static_cast<float>(column) * advance);
    column = columnAfter(line, at, column);
    if (token == tokens.end() || line[at] == ' ' || line[at] == '\t' || x < left ||
        x > list.GetClipRectMax().x)
      continue;
    auto code = static_cast<ImWchar>(std::min<uint32_t>(utf8::decode(line.substr(at, next - at)), 0xFFFD));
    ImGui::GetFont()->RenderChar(&list, ImGui::GetFontSize(), {x, origin.y + px(1)}, color::of(token->kind),
                                 code);
  }
}

} // namespace

ImVec2 codeCell() { return {widthOf("0000000000") / 10, ImGui::GetFontSize() + (2 * px(1))}; }

void drawCodeLine(ImVec2 origin, std::string_view line, Syntax syntax) {
  drawCode(origin, line, 0, line.size(), syntax, false);
}

struct CodeView::Geometry {
  /// The visible part, without scroll bars.
  Box view;
  /// Where column 0 of row 0 is on the screen.
  ImVec2 origin;
  ImVec2 cell;
  float gutter = 0;
  size_t rows = 0;

  ImVec2 at(size_t row, size_t column) const {
    return origin + ImVec2(static_cast<float>(column) * cell.x, static_cast<float>(row) * cell.y);
  }
  size_t rowAt(float y) const {
    return std::min(static_cast<size_t>(std::clamp((y - origin.y) / cell.y, 0.0F, 1e9F)), rows - 1);
  }
};

const Fold *CodeView::foldAt(size_t line) const {
  auto found =
      std::ranges::find_if(folds_, [&](const Fold &fold) { return fold.begin <= line && line < fold.end; });
  return found != folds_.end() ? &*found : nullptr;
}

void CodeView::unfold(size_t line) {
  if (const Fold *fold = foldAt(line)) {
    folds_.erase(folds_.begin() + (fold - folds_.data()));
    arranged_ = {};
  }
}

void CodeView::arrange(const TextBuffer &buffer, Syntax syntax, size_t width) {
  if (std::pair now(buffer.revision(), width); std::exchange(arranged_, now) == now)
    return;
  rows_ = Rows(buffer, folds_, width);
  inComment_.assign(buffer.lineCount(), false);
  for (size_t line = 1; syntax == Syntax::Shader && line < buffer.lineCount(); ++line)
    inComment_[line] = endsInComment(buffer.line(line - 1), inComment_[line - 1]);
}

ImVec2 CodeView::placeOf(const TextBuffer &buffer, TextPosition position, const Geometry &geometry) const {
  size_t row = rows_.rowOf(position);
  return geometry.at(row, rows_.columnOf(buffer, row, position.byte));
}

bool CodeView::moveByRows(TextEditor &editor, const Keystroke &stroke) const {
  bool isCurrent = arranged_.second != 0 && arranged_.first == editor.buffer().revision();
  if (!isCurrent || (stroke.key != Key::Up && stroke.key != Key::Down) || stroke.modifiers.control ||
      stroke.modifiers.alt)
    return false;
  size_t row = rows_.rowOf(editor.cursor());
  size_t next = stroke.key == Key::Up ? row - 1 : row + 1;
  if (next < rows_.size())
    editor.moveTo(
        rows_.positionAt(editor.buffer(), next, rows_.columnOf(editor.buffer(), row, editor.cursor().byte)),
        stroke.modifiers.shift);
  return next < rows_.size();
}

void CodeView::handlePointer(TextEditor &editor, const Geometry &geometry, CodeEvents &events) {
  const ImGuiIO &io = ImGui::GetIO();
  if ((!ImGui::IsItemHovered() && !ImGui::IsItemActive()) || !ImGui::IsMousePosValid())
    return;
  size_t row = geometry.rowAt(io.MousePos.y);
  size_t line = rows_[row].line;
  float column = std::clamp((io.MousePos.x - geometry.origin.x) / geometry.cell.x, 0.0F, 1e9F);
  TextPosition nearest = rows_.positionAt(editor.buffer(), row, std::lround(column));
  bool inGutter = io.MousePos.x < geometry.view.min.x + geometry.gutter - px(4);
  bool folded = foldAt(line) != nullptr;
  ImGui::SetMouseCursor(folded     ? ImGuiMouseCursor_Hand
                        : inGutter ? ImGuiMouseCursor_Arrow
                                   : ImGuiMouseCursor_TextInput);
  if (TextPosition under = rows_.positionAt(editor.buffer(), row, static_cast<size_t>(column));
      under.byte < rows_[row].end && !inGutter && !folded && io.MousePos.y < geometry.at(geometry.rows, 0).y)
    events.hovered = under;

  events.wantsMenu = ImGui::IsMouseClicked(ImGuiMouseButton_Right);
  if (TextRange selected = editor.selection().range();
      events.wantsMenu && !folded && (nearest < selected.begin || nearest > selected.end))
    editor.moveTo(nearest);

  if (ImGui::IsItemActivated()) {
    bool again = nearest.line == editor.selection().anchor.line &&
                 ImGui::GetTime() - clickTime_ < io.MouseDoubleClickTime;
    clicks_ = ImGui::IsMouseDoubleClicked(0) ? 2 : again && clicks_ == 2 ? 3 : 1;
    clickTime_ = ImGui::GetTime();
    events.clicked = true;
    if (folded) {
      clicks_ = 0;
      return unfold(line);
    }
    editor.moveTo(nearest, io.KeyShift);
    if (clicks_ == 3 || inGutter)
      editor.selectLines();
    else if (clicks_ == 2)
      editor.selectWord(nearest);
  } else if (ImGui::IsItemActive() && clicks_ == 1 && ImGui::IsMouseDragging(0, px(2)) &&
             (io.MouseDelta.x != 0 || io.MouseDelta.y != 0 || io.MouseWheel != 0)) {
    editor.moveTo(nearest, true);
  }
}

void CodeView::scroll(const TextEditor &editor, const Geometry &geometry) {
  const auto &[view, origin, cell, gutter, rows] = geometry;
  auto bringIntoView = [&](TextPosition position, float context) {
    float top = geometry.at(rows_.rowOf(position), 0).y;
    float above = view.min.y + px(4) - top;
    float below = top + geometry.cell.y + px(4) - geometry.view.max.y;
    // After a jump, show what surrounds the line.
    if (std::max(above, below) > context)
      ImGui::SetScrollY(ImGui::GetScrollY() - above -
                        (std::floor(geometry.view.size().y / 4 / geometry.cell.y) * geometry.cell.y));
    else if (above > 0 || below > 0)
      ImGui::SetScrollY(ImGui::GetScrollY() + (above > 0 ? -above : below));
  };
  if (std::optional<size_t> first = std::exchange(start_, std::nullopt)) {
    ImGui::SetScrollX(0);
    ImGui::SetScrollY(static_cast<float>(rows_.rowOf({*first, 0})) * cell.y);
    followed_ = editor.selection();
    // A line to reveal waits until this has taken effect.
    return;
  }
  std::optional<size_t> line = std::exchange(reveal_, std::nullopt);
  if (line)
    bringIntoView({*line, 0}, -std::min(2 * cell.y, view.size().y / 5));
  if (std::exchange(followed_, editor.selection()) == editor.selection())
    return;
  TextPosition cursor = editor.cursor();
  if (line != cursor.line)
    bringIntoView(cursor, view.size().y);
  float x = placeOf(editor.buffer(), cursor, geometry).x;
  if (x < view.min.x + gutter)
    ImGui::SetScrollX(x - origin.x < view.size().x / 2 ? 0 : x - origin.x - (8 * cell.x));
  else if (x > view.max.x - (2 * cell.x))
    ImGui::SetScrollX(ImGui::GetScrollX() + x - view.max.x + (8 * cell.x));
}

void CodeView::drawRow(const TextEditor &editor, size_t row, const CodeStyle &style,
                       const Geometry &geometry) const {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  const Row &part = rows_[row];
  size_t line = part.line;
  const std::string &text = editor.buffer().line(line);
  ImVec2 start = geometry.at(row, part.indent);
  bool isLast = part.end == text.size();
  auto columnAt = [&](size_t byte) { return rows_.columnOf(editor.buffer(), row, byte); };
  auto span = [&](TextRange range) {
    size_t first = columnAt(range.begin.line < line ? 0 : range.begin.byte);
    size_t last = range.end.line > line ? columnAt(text.size()) + (isLast ? 1 : 0) : columnAt(range.end.byte);
    return Box{geometry.at(row, first), geometry.at(row + 1, last)};
  };
  for (auto range = std::ranges::partition_point(style.highlights,
                                                 [&](const TextRange &each) { return each.end.line < line; });
       range != style.highlights.end() && range->begin.line == line; ++range)
    list.AddRectFilled(span(*range).min, span(*range).max, color::faded(color::kWarning, 56), px(2));
  if (TextRange range = editor.selection().range();
      !range.empty() && range.begin.line <= line && line <= range.end.line)
    list.AddRectFilled(span(range).min, span(range).max,
                       color::faded(color::kAccent, style.focused ? 76 : 48));
  drawCode(start, text, part.begin, part.end, style.syntax, inComment_[line]);

  for (const auto &[range, severity] : style.underlines) {
    if (range.begin.line != line || rows_.rowOf(range.begin) != row)
      continue;
    Box box = span(range);
    float end = std::min(std::max(box.max.x, box.min.x + geometry.cell.x), geometry.view.max.x);
    float begin = std::max(box.min.x, geometry.view.min.x);
    for (int step = 0; begin + (static_cast<float>(step) * px(2)) <= end; ++step)
      list.PathLineTo(
          {begin + (static_cast<float>(step) * px(2)), box.max.y - (step % 2 == 0 ? 0.5F : px(2) + 0.5F)});
    strokePath(list, color::of(severity), px(1));
  }
  LineNote note = style.note && isLast ? style.note(line) : LineNote{};
  if (note.text.empty())
    return;
  float x = geometry.at(row, columnAt(text.size()) + 2).x;
  if (note.pinned) {
    note.text = elided(note.text, geometry.view.size().x * 0.6F);
    x = geometry.view.max.x - widthOf(note.text) - px(8);
    list.AddRectFilled({x - px(6), start.y + 1}, {geometry.view.max.x, start.y + geometry.cell.y - 1},
                       color::kField, px(3));
  }
  if (geometry.view.max.x - x > 8 * geometry.cell.x || note.pinned)
    drawText({x, start.y + px(1)}, elided(note.text, geometry.view.max.x - x), note.tint);
}

void CodeView::drawCursor(const TextEditor &editor, Syntax syntax, const Geometry &geometry) const {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  auto place = [&](TextPosition at) { return placeOf(editor.buffer(), at, geometry); };
  if (auto pair = matchBracket(editor.buffer(), editor.cursor(), syntax))
    for (TextPosition bracket : {pair->first, pair->second})
      if (foldAt(bracket.line) == nullptr)
        list.AddRect(place(bracket), place(bracket) + geometry.cell + ImVec2(1, 0), color::kFaint, px(2));
  ImVec2 caret = place(editor.cursor());
  // It does not blink, so that an idle window draws nothing.
  if (foldAt(editor.cursor().line) == nullptr)
    list.AddRectFilled(caret - ImVec2(px(1), 0), caret + ImVec2(px(1), geometry.cell.y), color::kAccent);
}

void CodeView::drawGutter(const char *name, const TextEditor &editor, size_t row, const CodeStyle &style,
                          const Geometry &geometry) const {
  const auto &[view, origin, cell, gutter, rows] = geometry;
  size_t line = rows_[row].line;
  float top = geometry.at(row, 0).y;
  if (const Fold *fold = rows_[row].folded ? foldAt(line) : nullptr) {
    drawIcon(Icon::Right, {view.min.x + gutter - px(16), top + (cell.y / 2)}, color::kFaint);
    return drawText({view.min.x + gutter, top + px(1)},
                    cat(fold->end - fold->begin, " lines of ", fold->label), color::kFaint);
  }
  bool current = style.focused && line == editor.cursor().line;
  if (ImU32 tint = style.tint ? style.tint(line) : 0; tint != 0 || current)
    ImGui::GetWindowDrawList()->AddRectFilled({view.min.x, top}, {view.max.x, top + cell.y},
                                              tint != 0 ? tint : color::faded(color::kText, 12));
  if (rows_[row].begin != 0)
    return;
  ImU32 numberTint = current ? color::kDim : color::faded(color::kFaint, 200);
  for (const auto &[range, severity] : style.underlines)
    if (range.begin.line == line && numberTint != color::kError)
      numberTint = color::of(severity);
  std::string number = cat(line + 1);
  drawText({view.min.x + gutter - px(12) - widthOf(number), top + px(1)}, number, numberTint);
  mark(cat(name, '/', number), {{origin.x, top}, {view.max.x, top + cell.y}});
}

CodeEvents CodeView::draw(const char *name, TextEditor &editor, const CodeStyle &style) {
  constexpr float kFewestColumns = 16;
  UseFont font(Font::Code);
  const TextBuffer &buffer = editor.buffer();
  Geometry geometry{.cell = codeCell()};
  ImVec2 cell = geometry.cell;
  geometry.gutter =
      (static_cast<float>(std::max<size_t>(cat(buffer.lineCount()).size(), 2)) * cell.x) + px(20);
  float room = ImGui::GetContentRegionAvail().x - geometry.gutter - ImGui::GetStyle().ScrollbarSize;
  if (reveal_)
    unfold(*reveal_);
  if (followed_ != editor.selection())
    unfold(editor.cursor().line);
  arrange(buffer, style.syntax,
          style.wraps ? static_cast<size_t>(std::max((room / cell.x) - 2, kFewestColumns)) : 0);
  geometry.rows = rows_.size();
  ImGui::SetNextWindowContentSize({geometry.gutter + (static_cast<float>(rows_.columns() + 3) * cell.x),
                                   (static_cast<float>(geometry.rows + 1) * cell.y) + px(4)});
  ImGui::BeginChild(name, {0, 0}, 0, ImGuiWindowFlags_HorizontalScrollbar | ImGuiWindowFlags_NoNav);
  ImDrawList &list = *ImGui::GetWindowDrawList();
  Box &view = geometry.view = {list.GetClipRectMin(), list.GetClipRectMax()};
  geometry.origin = ImGui::GetCursorScreenPos() + ImVec2(geometry.gutter, px(4));
  pageLines_ = static_cast<size_t>(std::max(view.size().y / cell.y - 1, 1.0F));

  CodeEvents events;
  ImGui::SetCursorScreenPos(view.min);
  ImGui::InvisibleButton("text", {std::max(view.size().x, 1.0F), std::max(view.size().y, 1.0F)});
  mark(name);
  mark(cat(name, "/cell"), {view.min, view.min + cell});
  handlePointer(editor, geometry, events);
  scroll(editor, geometry);
  firstLine_ = rows_[geometry.rowAt(view.min.y + cell.y / 2)].line;

  for (size_t row = geometry.rowAt(view.min.y); row <= geometry.rowAt(view.max.y); ++row)
    drawGutter(name, editor, row, style, geometry);
  list.PushClipRect(view.min + ImVec2(geometry.gutter - px(2), 0), view.max, true);
  for (size_t row = geometry.rowAt(view.min.y); row <= geometry.rowAt(view.max.y); ++row)
    if (!rows_[row].folded)
      drawRow(editor, row, style, geometry);
  if (style.focused)
    drawCursor(editor, style.syntax, geometry);
  list.PopClipRect();
  events.caret = placeOf(buffer, editor.cursor(), geometry);
  ImGui::EndChild();
  return events;
}

} // namespace texel
