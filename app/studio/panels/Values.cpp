// The preview's other views of a memref: a histogram, a plot and a table.
#include "app/studio/panels/Panels.h"

#include <bit>

namespace texel {

void drawHistogram(const Statistics &statistics, Box box) {
  mark("histogram", box);
  ImDrawList &list = *ImGui::GetWindowDrawList();
  Box plot{box.min + ImVec2(px(10), px(4)), box.max - ImVec2(px(10), ImGui::GetFontSize() + px(3))};
  std::span<const ChannelStatistics> channels = statistics.channels;
  uint64_t nans = 0;
  uint64_t infinities = 0;
  for (const ChannelStatistics &channel : channels) {
    nans += channel.nans;
    infinities += channel.infinities;
  }
  // An alpha that is the same everywhere would dwarf the rest.
  if (channels.size() == 4 && channels[3].min == channels[3].max)
    channels = channels.first(3);
  uint64_t tallest = 1;
  for (const ChannelStatistics &channel : channels)
    tallest = std::max(tallest, std::ranges::max(channel.histogram));
  for (size_t index = 0; index < channels.size(); ++index) {
    const std::vector<uint64_t> &bins = channels[index].histogram;
    ImU32 tint = color::kChannels[channels.size() == 1 ? 3 : index];
    float width = plot.size().x / static_cast<float>(bins.size());
    for (size_t bin = 0; bin < bins.size(); ++bin) {
      // The root keeps small counts visible.
      float top = plot.max.y -
                  (plot.size().y * std::sqrt(static_cast<float>(bins[bin]) / static_cast<float>(tallest)));
      float left = plot.min.x + (static_cast<float>(bin) * width);
      list.AddRectFilled({left, top}, {left + width, plot.max.y}, color::faded(tint, 44));
      list.PathLineTo({left + (width / 2), top});
    }
    strokePath(list, color::faded(tint, 210), 1);
  }
  float y = plot.max.y + px(2);
  std::string high = formatNumber(statistics.high);
  drawText({plot.min.x, y}, formatNumber(statistics.low), color::kDim);
  drawText({plot.max.x - widthOf(high), y}, high, color::kDim);
  std::string middle =
      nans + infinities > 0
          ? cat(nans, " NaN, ", infinities, " infinite")
          : cat("from ", formatNumber(std::ranges::min(channels, {}, &ChannelStatistics::min).min), " to ",
                formatNumber(std::ranges::max(channels, {}, &ChannelStatistics::max).max));
  drawText({plot.center().x - (widthOf(middle) / 2), y}, middle,
           nans + infinities > 0 ? color::kWarning : color::kFaint);
}

void drawPlot(Ui &ui, const Picture &picture, Box box) {
  // Past this many to a column of the screen, elements are skipped.
  constexpr uint32_t kMostPerColumn = 32;
  const Preview &preview = ui.work.preview;
  Dim3 extent = picture.extent(preview.level);
  uint32_t row =
      std::min(static_cast<uint32_t>(ui.preview.plotted.y * static_cast<float>(extent[1])), extent[1] - 1);
  Box plot{box.min + ImVec2(px(10), px(6)), box.max - ImVec2(px(10), ImGui::GetFontSize() + px(4))};
  uint32_t step = (extent[0] / (kMostPerColumn * static_cast<uint32_t>(std::max(plot.size().x, 1.0F)))) + 1;
  bool scales = ui.preview.asBytes && (picture.layout().isImage ? !infoOf(picture.layout().format).isInteger()
                                                                : picture.layout().element.isFloat());
  std::array<std::vector<ImVec2>, 4> curves;
  float low = INFINITY;
  float high = -INFINITY;
  for (uint32_t x = 0; x < extent[0]; x += step) {
    std::vector<double> lanes = picture.numbersAt({x, row, preview.slice}, preview.level);
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      if (auto value = static_cast<float>(lanes[lane] * (scales ? 255 : 1)); std::isfinite(value)) {
        curves[lane].emplace_back((static_cast<float>(x) + 0.5F) / static_cast<float>(extent[0]), value);
        low = std::min(low, value);
        high = std::max(high, value);
      }
  }
  if (low > high)
    return;
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(plot.min - ImVec2(0, px(3)), plot.max + ImVec2(0, px(3)), color::kChrome);
  for (size_t lane = curves.size(); lane-- > 0;) {
    ImU32 tint = color::faded(color::kChannels[curves[1].empty() ? 3 : lane], 220);
    std::optional<ImVec2> last;
    // Each column of the screen goes from its least value to its greatest.
    for (auto first = curves[lane].begin(); first != curves[lane].end();) {
      float column = std::floor(first->x * plot.size().x);
      auto end = std::find_if(first + 1, curves[lane].end(),
                              [&](ImVec2 point) { return point.x * plot.size().x >= column + 1; });
      auto [least, most] = std::ranges::minmax(std::span(first, end), {}, &ImVec2::y);
      auto placeOf = [&](float value) {
        return ImVec2(plot.min.x + column,
                      plot.max.y - (plot.size().y * (high > low ? (value - low) / (high - low) : 0.5F)));
      };
      if (last)
        list.AddLine(*last, placeOf(first->y), tint, px(1));
      list.AddRectFilled(placeOf(most.y), placeOf(least.y) + ImVec2(px(1), px(1)), tint);
      last = placeOf((end - 1)->y);
      first = end;
    }
  }
  std::string about = cat(extent[1] > 1 ? cat("row ", row, ", ") : "", "from ", formatNumber(low), " to ",
                          formatNumber(high));
  std::string last = cat(extent[0] - 1);
  drawText({plot.min.x, plot.max.y + px(4)}, "0", color::kFaint);
  drawText({plot.max.x - widthOf(last), plot.max.y + px(4)}, last, color::kFaint);
  drawText({plot.center().x - (widthOf(about) / 2), plot.max.y + px(4)}, about, color::kDim);
  mark("plot/" + about, box);
}

void drawValueTable(Ui &ui, const Picture &picture) {
  // Scroll positions are floats, which count pixels exactly only so far.
  constexpr float kMaxScroll = 8e6F;
  const Preview &preview = ui.work.preview;
  const Picture &shown =
      preview.shown().a && ui.preview.compare == CompareMode::A ? *preview.shown().a : picture;
  if (!shown.values)
    return;
  UseFont font(Font::Code);
  Dim3 extent = shown.extent(preview.level);
  size_t lanes = shown.lanesAt({0, 0, 0}, preview.level).size();
  float header = codeCell().x * static_cast<float>(cat(std::max(extent[0], extent[1])).size() + 3);
  bool wide = !shown.layout().isImage && shown.layout().element.bits > 32;
  ImVec2 cell{codeCell().x * (wide                               ? 25.0F
                              : shown.argument.element.isFloat() ? 15.0F
                                                                 : 13.0F),
              (codeCell().y * static_cast<float>(std::max<size_t>(lanes, 1))) + px(2)};
  // One long row is wrapped to the width.
  bool wrapped = extent[1] == 1;
  uint32_t columns = wrapped ? std::clamp(std::bit_floor(static_cast<uint32_t>(std::max(
                                              (ImGui::GetWindowWidth() - header - px(12)) / cell.x, 1.0F))),
                                          1U, std::max(extent[0], 1U))
                             : extent[0];
  uint32_t rows = wrapped ? (extent[0] + columns - 1) / columns : extent[1];
  std::array<double, 2> whole = {header + (1.0 * columns * cell.x),
                                 codeCell().y + px(4) + (1.0 * rows * cell.y)};
  ImGui::SetNextWindowContentSize({std::min(static_cast<float>(whole[0]), kMaxScroll),
                                   std::min(static_cast<float>(whole[1]), kMaxScroll)});
  ImGui::BeginChild("table", {0, 0}, 0, ImGuiWindowFlags_HorizontalScrollbar);
  ImDrawList &list = *ImGui::GetWindowDrawList();
  Box view{list.GetClipRectMin(), list.GetClipRectMax()};
  Box body{view.min + ImVec2(header, codeCell().y + px(4)), view.max};
  auto scrolled = [](float scroll, float most, double length) {
    return most > 0 ? scroll / static_cast<double>(most) * length : 0;
  };
  double left =
      scrolled(ImGui::GetScrollX(), ImGui::GetScrollMaxX(), std::max(whole[0] - view.size().x, 0.0));
  double top = scrolled(ImGui::GetScrollY(), ImGui::GetScrollMaxY(), std::max(whole[1] - view.size().y, 0.0));
  auto xOf = [&](uint32_t column) { return body.min.x + static_cast<float>((1.0 * column * cell.x) - left); };
  auto yOf = [&](uint32_t row) { return body.min.y + static_cast<float>((1.0 * row * cell.y) - top); };
  auto firstColumn = static_cast<uint32_t>(left / cell.x);
  auto drawRight = [&](float right, float y, const std::string &value, ImU32 tint) {
    drawText({right - widthOf(value) - px(8), y + px(2)}, value, tint);
  };

  for (uint32_t column = firstColumn; column < columns && xOf(column) < view.max.x; ++column)
    drawRight(xOf(column + 1), view.min.y, cat(wrapped ? "+" : "", column), color::kFaint);
  list.PushClipRect({view.min.x, body.min.y}, view.max, true);
  for (auto row = static_cast<uint32_t>(top / cell.y); row < rows && yOf(row) < view.max.y; ++row) {
    if (row % 2 == 0)
      list.AddRectFilled({view.min.x, yOf(row)}, {view.max.x, yOf(row + 1)}, color::kChrome);
    drawRight(body.min.x, yOf(row), cat(wrapped ? row * columns : row), color::kFaint);
    list.PushClipRect(body.min, body.max, true);
    for (uint32_t column = firstColumn; column < columns && xOf(column) < view.max.x; ++column) {
      Dim3 element = {wrapped ? (row * columns) + column : column, wrapped ? 0 : row, preview.slice};
      std::vector<std::string> values = lanesShown(ui, shown, element);
      Box box{{xOf(column), yOf(row)}, {xOf(column + 1), yOf(row + 1)}};
      if (!values.empty() && ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(box.min, box.max) &&
          ImGui::IsMouseClicked(0))
        ui.trace(element);
      if (ui.work.debugger.memref() == shown.name && ui.work.debugger.element() == element &&
          ui.work.debugger.level() == preview.level)
        list.AddRectFilled(box.min, box.max, color::kSelected, px(3));
      for (size_t lane = 0; lane < values.size(); ++lane)
        drawRight(box.max.x, box.min.y + (static_cast<float>(lane) * codeCell().y), values[lane],
                  ui.work.session.b().stale() ? color::kDim
                  : lanes == 1                ? color::kText
                                              : color::kChannels[lane]);
      mark(cat("element/", element[0], ',', element[1], '=', join(values, ",")), box);
    }
    list.PopClipRect();
  }
  list.PopClipRect();
  if (ui.work.session.b().stale())
    drawBadge(view.min, "Stale", color::kWarning);
  ImGui::EndChild();
}

} // namespace texel
