#include "app/studio/widgets/DiffView.h"

namespace texel {
namespace {

/// The widths, in characters, from which there are two columns, and from which their lines have numbers.
constexpr size_t kTwoColumns = 84;
constexpr size_t kNumberedColumns = 130;
/// For the number of the source line.
constexpr size_t kGutter = 4;

ImU32 tintOf(size_t side) { return side == 0 ? color::kError : color::kGood; }
bool isWide(size_t columns) { return columns >= kTwoColumns; }
/// For a line's number and its sign.
size_t marginOf(size_t columns) { return columns >= kNumberedColumns ? 7 : 2; }

void drawRightAligned(ImVec2 end, const std::string &text, ImU32 tint) {
  drawText({end.x - widthOf(text), end.y + px(1)}, text, tint);
}

} // namespace

struct DiffView::Frame {
  const DiffStyle &style;
  ImVec2 cell;
  /// The visible part, without the scroll bar.
  Box view;
  /// Where the first line is on the screen.
  float top = 0;

  float left() const { return view.min.x + (kGutter * cell.x) + px(4); }
  float middle() const { return std::floor((left() + view.max.x) / 2); }
};

void DiffView::arrange(Syntax syntax) {
  const CodeDiff &diff = *diff_;
  bool wide = isWide(columns_);
  size_t room = (std::max(columns_, 4 * kGutter) - kGutter - 1) / (wide ? 2 : 1) - marginOf(columns_);
  lines_.clear();
  changes_.clear();
  for (const DiffEntry &entry :
       layOut(diff, fold_ && !diff.same() ? kContextRows : diff.rows.size(), opened_)) {
    if (entry.startsChange)
      changes_.push_back(lines_.size());
    if (entry.kind != EntryKind::Row) {
      lines_.push_back({entry});
      continue;
    }
    const DiffRow &row = diff.rows[entry.row];
    bool same = row.kind == DiffKind::Same;
    size_t first = lines_.size();
    for (size_t side = 0; side < 2; ++side) {
      int32_t line = side == 0 ? row.a : row.b;
      if (line < 0 || (!wide && same && side == 0 && row.b >= 0))
        continue;
      const std::string &text = (side == 0 ? diff.linesA : diff.linesB)[line];
      std::vector<Piece> pieces = wrapCode(text, room, syntax);
      // Where room is short, what is only context is cut off.
      if (same && columns_ < kNumberedColumns)
        pieces = {{{pieces.front().bytes.begin, text.size()}, pieces.front().column}};
      first = wide ? first : lines_.size();
      lines_.resize(std::max(lines_.size(), first + pieces.size()), {entry});
      for (size_t i = 0; i < pieces.size(); ++i) {
        lines_[first + i].pieces[side] = pieces[i];
        lines_[first + i].continued = i > 0;
      }
    }
  }
  if (current_ >= changes_.size())
    current_.reset();
}

bool DiffView::step(bool forward) {
  if (changes_.empty() || current_ == (forward ? changes_.size() - 1 : 0)) {
    entering_ = forward;
    return false;
  }
  current_ = !current_ ? (forward ? 0 : changes_.size() - 1) : forward ? *current_ + 1 : *current_ - 1;
  return revealsCurrent_ = true;
}

std::string DiffView::describePlace() const {
  return current_ ? cat(*current_ + 1, " of ", changes_.size())
                  : cat(changes_.size(), changes_.size() == 1 ? " change" : " changes");
}

void DiffView::findMatches() {
  matched_ = query_;
  matches_.clear();
  for (size_t row = 0; row < diff_->rows.size() && !query_.text.empty(); ++row)
    for (size_t side = 0; side < 2; ++side) {
      const DiffRow &both = diff_->rows[row];
      int32_t line = side == 0 ? both.a : both.b;
      if (line < 0 || (side == 0 && both.kind == DiffKind::Same && both.b >= 0))
        continue;
      TextBuffer text;
      text.reset((side == 0 ? diff_->linesA : diff_->linesB)[line]);
      for (const TextRange &range : findAll(text, query_))
        matches_.push_back({row, side, {range.begin.byte, range.end.byte}});
    }
  match_.reset();
  findNext(false);
}

void DiffView::findNext(bool backward) {
  if (!matches_.empty())
    match_ = !match_ ? 0 : (*match_ + (backward ? matches_.size() - 1 : 1)) % matches_.size();
  revealsMatch_ = true;
}

void DiffView::scroll(const Frame &frame, bool renewed) {
  auto firstWhere = [&](auto suits) {
    return static_cast<size_t>(std::ranges::find_if(lines_,
                                                    [&](const Line &line) {
                                                      return line.entry.kind != EntryKind::Fold &&
                                                             suits(diff_->rows[line.entry.row]);
                                                    }) -
                               lines_.begin());
  };
  auto changeAt = [&](uint32_t line) {
    return firstWhere([&](const DiffRow &row) {
      return line != 0 && row.sourceLine == line && row.kind != DiffKind::Same;
    });
  };
  uint32_t lit = frame.style.litLine;
  bool revealsLit = std::exchange(revealsLit_, false) && lit != 0;
  size_t target = revealsLit || renewed ? changeAt(lit) : lines_.size();
  if (revealsLit && target == lines_.size())
    target = firstWhere([&](const DiffRow &row) { return row.sourceLine == lit; });
  for (uint32_t line : frame.style.keyLines)
    target = renewed && target == lines_.size() ? changeAt(line) : target;
  // Declarations come first, and say less than the code does.
  if (renewed && target == lines_.size())
    target = firstWhere([](const DiffRow &row) { return row.kind != DiffKind::Same && row.sourceLine != 0; });
  if (std::exchange(revealsCurrent_, false) && current_)
    target = changes_[*current_];
  if (std::exchange(revealsMatch_, false) && match_)
    target = firstWhere([&](const DiffRow &row) { return &row == &diff_->rows[matches_[*match_].row]; });
  if (target == lines_.size())
    return renewed ? ImGui::SetScrollY(0) : void();
  float y = static_cast<float>(target) * frame.cell.y;
  if (frame.top + y < frame.view.min.y ||
      frame.top + y > frame.view.max.y - std::min(7 * frame.cell.y, frame.view.size().y / 2))
    ImGui::SetScrollY(y - (std::floor(frame.view.size().y / 8 / frame.cell.y) * frame.cell.y));
}

void DiffView::drawHalf(const Frame &frame, const Line &line, size_t side, Box box) const {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  const DiffRow &row = diff_->rows[line.entry.row];
  int32_t number = side == 0 ? row.a : row.b;
  bool differs = row.kind != DiffKind::Same;
  ImU32 tint = differs ? tintOf(side) : color::kFaint;
  if (differs && number >= 0)
    list.AddRectFilled(box.min, box.max, color::faded(tint, 26));
  if (!line.pieces[side])
    return;
  auto [bytes, column] = *line.pieces[side];
  float advance = frame.cell.x;
  float left = box.min.x + (static_cast<float>(marginOf(columns_)) * advance);
  if (!line.continued)
    drawRightAligned(
        {left - px(4), box.min.y},
        cat(columns_ >= kNumberedColumns ? cat(number + 1, ' ') : "", differs ? "-+"[side] : ' '), tint);
  const std::string &text = (side == 0 ? diff_->linesA : diff_->linesB)[number];
  left += static_cast<float>(column) * advance;
  float origin = left - (static_cast<float>(columnOf(text, bytes.begin)) * advance);
  auto xOf = [&](size_t byte) { return origin + (static_cast<float>(columnOf(text, byte)) * advance); };
  list.PushClipRect({left, box.min.y}, {std::min(xOf(bytes.end), box.max.x - px(2)), box.max.y}, true);
  for (Span mark : side == 0 ? row.marksA : row.marksB)
    list.AddRectFilled({xOf(mark.begin), box.min.y + 1}, {xOf(mark.end), box.max.y - 1},
                       color::faded(tint, 84), px(2));
  for (const Match &match : std::ranges::equal_range(matches_, line.entry.row, {}, &Match::row))
    if (match.side == side)
      list.AddRectFilled({xOf(match.bytes.begin), box.min.y}, {xOf(match.bytes.end), box.max.y},
                         color::faded(color::kWarning, &match == &matches_[match_.value_or(0)] ? 130 : 56),
                         px(2));
  drawCodeLine({origin, box.min.y}, text, frame.style.syntax);
  list.PopClipRect();
}

void DiffView::drawLine(const Frame &frame, const Line &line, Box box) const {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  const DiffRow &row = diff_->rows[line.entry.row];
  ImVec2 start{frame.left(), box.min.y};
  if (line.entry.kind == EntryKind::Fold) {
    list.AddRectFilled(box.min, box.max, color::kChrome);
    drawIcon(Icon::Right, {start.x - px(12), box.center().y}, color::kFaint);
    return drawText(start + ImVec2(px(4), px(1)), cat(line.entry.count, " equal lines"), color::kFaint);
  }
  bool isSource = line.entry.kind == EntryKind::Source;
  if (bool lit = row.sourceLine != 0 && row.sourceLine == frame.style.litLine; lit || isSource)
    list.AddRectFilled(box.min, box.max, color::faded(color::kAccent, isSource ? 38 : 24));
  if (line.entry.sourceLine != 0 && !line.continued)
    drawRightAligned(start - ImVec2(px(4), 0), cat(line.entry.sourceLine),
                     color::faded(color::kAccent, isSource ? 255 : 170));
  if (isSource)
    return drawCodeLine(start + ImVec2(px(4), 0), sourceText(frame.style.source, line.entry.sourceLine),
                        frame.style.sourceSyntax);
  if (!isWide(columns_))
    return drawHalf(frame, line, line.pieces[0] ? 0 : 1, {start, box.max});
  drawHalf(frame, line, 0, {start, {frame.middle(), box.max.y}});
  drawHalf(frame, line, 1, {{frame.middle(), box.min.y}, box.max});
  list.AddRectFilled({frame.middle(), box.min.y}, {frame.middle() + 1, box.max.y}, color::kBorder);
}

std::optional<uint32_t> DiffView::draw(const char *name, const std::shared_ptr<const CodeDiff> &diff,
                                       const DiffStyle &style) {
  Box room = remainingBox();
  room.max.x -= ImGui::GetStyle().ScrollbarSize;
  Frame frame{style, {}, room};
  {
    UseFont font(Font::Code);
    frame.cell = codeCell();
  }
  for (size_t side = 0; side < 2; ++side)
    drawText({(side == 0 ? frame.left() : frame.middle()) + px(4), room.min.y + px(2)},
             elided(style.titles[side], frame.middle() - frame.left() - px(8)), tintOf(side));
  ImGui::SetCursorScreenPos(room.min + ImVec2(0, ImGui::GetFontSize() + px(5)));

  UseFont font(Font::Code);
  auto columns = static_cast<size_t>(std::max(room.size().x, 0.0F) / frame.cell.x);
  bool renewed = std::exchange(diff_, diff) != diff;
  if (renewed) {
    opened_.clear();
    current_.reset();
  }
  if (renewed || query_ != matched_)
    findMatches();
  bool folds = style.fold && query_.text.empty();
  if (renewed || columns != columns_ || folds != fold_) {
    renewed = renewed || !current_;
    revealsCurrent_ = columns_ != columns;
    columns_ = columns;
    fold_ = folds;
    arrange(style.syntax);
  }
  if (std::optional<bool> forward = std::exchange(entering_, std::nullopt); forward && !changes_.empty()) {
    current_.reset();
    step(*forward);
  }

  // Scrolled to the end, it still starts with a whole line.
  float spare = std::fmod(ImGui::GetContentRegionAvail().y, frame.cell.y);
  ImGui::SetNextWindowContentSize({0, (static_cast<float>(lines_.size()) * frame.cell.y) + spare});
  ImGui::BeginChild(name, {0, 0}, 0, ImGuiWindowFlags_NoNav);
  ImDrawList &list = *ImGui::GetWindowDrawList();
  frame.view = {list.GetClipRectMin(), {room.max.x, list.GetClipRectMax().y}};
  frame.top = ImGui::GetCursorScreenPos().y;
  mark(name, frame.view);
  scroll(frame, renewed);
  std::optional<DiffEntry> clicked;
  for (auto index = static_cast<size_t>(std::max((frame.view.min.y - frame.top) / frame.cell.y, 0.0F));
       index < lines_.size(); ++index) {
    float y = frame.top + (static_cast<float>(index) * frame.cell.y);
    if (y > frame.view.max.y)
      break;
    const Line &line = lines_[index];
    Box box{{frame.view.min.x, y}, {frame.view.max.x, y + frame.cell.y}};
    drawLine(frame, line, box);
    if (current_ && changes_[*current_] == index) {
      list.AddRectFilled(box.min, {box.min.x + px(3), box.max.y}, color::kAccent);
      mark(cat(name, "/change ", *current_ + 1), box);
    }
    if (line.entry.kind == EntryKind::Source)
      mark(cat(name, "/source ", line.entry.sourceLine), box);
    if (ImGui::IsWindowHovered() && ImGui::IsMouseClicked(0) && ImGui::IsMouseHoveringRect(box.min, box.max))
      clicked = line.entry;
  }
  ImGui::EndChild();
  if (clicked && clicked->kind == EntryKind::Fold) {
    opened_.insert(clicked->row);
    arrange(style.syntax);
    return std::nullopt;
  }
  if (!clicked)
    return std::nullopt;
  return clicked->kind == EntryKind::Source ? clicked->sourceLine : diff->rows[clicked->row].sourceLine;
}

} // namespace texel
