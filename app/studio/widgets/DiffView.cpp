#include "app/studio/widgets/DiffView.h"

namespace texel {
namespace {

constexpr size_t kContextRows = 2;
constexpr float kWideColumns = 130;

void drawHalf(Box box, float scroll, const std::vector<std::string> &lines, int32_t line, ImU32 change,
              bool lit, Language language) {
  if (line < 0)
    return;
  ImDrawList &list = *ImGui::GetWindowDrawList();
  if (change != 0)
    list.AddRectFilled(box.min, box.max, color::faded(change, 30));
  if (lit)
    list.AddRectFilled(box.min, box.max, color::faded(color::kAccent, 34));
  float gutter = (5 * codeCell().x) + px(8);
  std::string number = cat(line + 1, change == color::kError ? " -" : change != 0 ? " +" : "  ");
  drawText({box.min.x + gutter - px(4) - widthOf(number), box.min.y + px(1)}, number,
           change != 0 ? change : color::kFaint);
  list.PushClipRect(box.min + ImVec2(gutter, 0), box.max, true);
  drawCodeLine(box.min + ImVec2(gutter - scroll, 0), lines[line], language);
  list.PopClipRect();
}

} // namespace

void DiffView::arrange(const CodeDiff &diff) {
  std::vector<Row> &rows = rows_.emplace();
  for (auto first = diff.rows.begin(); first != diff.rows.end();) {
    bool same = first->kind == DiffKind::Same;
    auto last = std::find_if(first, diff.rows.end(),
                             [&](const DiffRow &row) { return (row.kind == DiffKind::Same) != same; });
    std::span<const DiffRow> run(first, last);
    size_t before = first == diff.rows.begin() ? 0 : kContextRows;
    size_t after = last == diff.rows.end() ? 0 : kContextRows;
    bool folds = same && fold_ && run.size() < diff.rows.size() && run.size() > before + after + 1 &&
                 std::ranges::none_of(run, [&](const DiffRow &row) { return opened_.contains(row.b); });
    for (size_t index = 0; index < run.size(); ++index) {
      if (folds && index == before) {
        rows.push_back({run[index], run.size() - before - after});
        index = run.size() - after - 1;
      } else if (same || wide_) {
        rows.push_back({run[index]});
      } else if (run[index].a >= 0) {
        rows.push_back({{DiffKind::Removed, run[index].a, -1}});
      }
    }
    for (const DiffRow &row : run)
      if (!same && !wide_ && row.b >= 0)
        rows.push_back({{DiffKind::Added, -1, row.b}});
    first = last;
  }
  columns_ = 0;
  for (const auto *lines : {&diff.linesA, &diff.linesB})
    for (const std::string &line : *lines)
      columns_ = std::max(columns_, line.size());
}

std::optional<size_t> DiffView::draw(const char *name, const CodeDiff &diff, Language language, bool fold,
                                     const std::function<bool(size_t)> &isLit) {
  UseFont font(Font::Code);
  ImVec2 cell = codeCell();
  float width = ImGui::GetContentRegionAvail().x;
  bool wide = width > kWideColumns * cell.x;
  if (!rows_)
    opened_.clear();
  if (!rows_ || wide != wide_ || fold != fold_) {
    wide_ = wide;
    fold_ = fold;
    arrange(diff);
  }
  const std::vector<Row> &rows = *rows_;
  ImGui::SetNextWindowContentSize({(static_cast<float>(columns_ + 9) * cell.x) + (wide ? width / 2 : 0),
                                   (static_cast<float>(rows.size() + 1) * cell.y) + px(4)});
  ImGui::BeginChild(name, {0, 0}, 0, ImGuiWindowFlags_HorizontalScrollbar);
  ImDrawList &list = *ImGui::GetWindowDrawList();
  Box view{list.GetClipRectMin(), list.GetClipRectMax()};
  mark(name, view);
  float top = ImGui::GetCursorScreenPos().y + px(4);
  if (std::optional<size_t> line = std::exchange(reveal_, std::nullopt)) {
    auto row = std::ranges::find_if(rows, [&](const Row &each) {
      return each.lines.b >= 0 && each.lines.b + std::max<size_t>(each.folded, 1) > *line;
    });
    float y = static_cast<float>(row - rows.begin()) * cell.y;
    if (top + y < view.min.y || top + y + cell.y > view.max.y)
      ImGui::SetScrollY(y - (std::floor(view.size().y / 4 / cell.y) * cell.y));
  }

  std::optional<size_t> clicked;
  std::optional<int32_t> opening;
  float middle = std::floor(view.center().x);
  for (auto index = static_cast<size_t>(std::max((view.min.y - top) / cell.y, 0.0F)); index < rows.size();
       ++index) {
    const auto &[lines, folded] = rows[index];
    float y = top + (static_cast<float>(index) * cell.y);
    if (y > view.max.y)
      break;
    Box box{{view.min.x, y}, {view.max.x, y + cell.y}};
    bool pressed =
        ImGui::IsWindowHovered() && ImGui::IsMouseClicked(0) && ImGui::IsMouseHoveringRect(box.min, box.max);
    if (folded > 0) {
      drawIcon(Icon::Right, box.min + ImVec2(px(20), cell.y / 2), color::kFaint);
      drawText(box.min + ImVec2((5 * cell.x) + px(8), px(1)), cat(folded, " equal lines"), color::kFaint);
      opening = pressed ? lines.b : opening;
      continue;
    }
    bool same = lines.kind == DiffKind::Same;
    bool lit = lines.b >= 0 && isLit && isLit(lines.b);
    if (wide || lines.b < 0)
      drawHalf({box.min, {wide ? middle : box.max.x, box.max.y}}, ImGui::GetScrollX(), diff.linesA, lines.a,
               same ? 0 : color::kError, false, language);
    drawHalf({{wide ? middle : box.min.x, y}, box.max}, ImGui::GetScrollX(), diff.linesB, lines.b,
             same ? 0 : color::kGood, lit, language);
    if (pressed && lines.b >= 0)
      clicked = lines.b;
  }
  if (wide)
    list.AddRectFilled({middle, view.min.y}, {middle + 1, view.max.y}, color::kBorder);
  ImGui::EndChild();
  if (opening) {
    opened_.insert(*opening);
    arrange(diff);
  }
  return clicked;
}

} // namespace texel
