// How a picture's values become colours, and what is written over it to say so.
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

bool holdsFractions(const Picture &picture) {
  const Layout &layout = picture.layout();
  return layout.isImage ? !infoOf(layout.format).isInteger() : layout.element.isFloat();
}

} // namespace

PictureLook lookOf(const Ui &ui, const Picture &picture) {
  const PreviewState &state = ui.preview;
  const Preview &preview = ui.work.preview;
  const Layout &layout = picture.layout();
  bool integer = layout.isImage ? infoOf(layout.format).isInteger()
                                : !layout.element.isFloat() && layout.element.bits > 1;
  double low = 0;
  double high = integer ? 255 : 1;
  const std::optional<Statistics> &statistics = preview.shown().statistics;
  // A probed value can have any range; one within 0 to 1 is most likely a colour.
  if (statistics && (state.fitRange ||
                     (picture.role == MemrefRole::Probe && (statistics->low < 0 || statistics->high > 1)))) {
    std::span<const ChannelStatistics> channels = statistics->channels;
    if (state.channels >= Channels::Red)
      channels =
          channels.subspan(std::min<size_t>(static_cast<size_t>(state.channels) - 2, channels.size() - 1), 1);
    channels = channels.first(std::min<size_t>(channels.size(), 3));
    low = std::ranges::min(channels, {}, &ChannelStatistics::min).min;
    high = std::ranges::max(channels, {}, &ChannelStatistics::max).max;
  }
  bool srgb = layout.isImage && infoOf(layout.format).numeric == Numeric::Srgb;
  // A probed vector's fourth lane is rarely an opacity, nor is that of a step of an effect.
  bool opaque = state.channels == Channels::Rgba &&
                (picture.role == MemrefRole::Probe || picture.role == MemrefRole::Snapshot);
  Channels channels = opaque ? Channels::Rgb : state.channels;
  if (channels == Channels::Rgb && picture.lanes == 1)
    channels = Channels::Red;
  return {channels,
          preview.level,
          preview.slice,
          static_cast<float>(low),
          static_cast<float>(std::exp2(state.exposure) / (high > low ? high - low : 1)),
          state.srgbCurve.value_or(srgb)};
}

std::vector<std::string> lanesShown(const Ui &ui, const Picture &picture, Dim3 element) {
  if (!ui.preview.asBytes || !holdsFractions(picture))
    return picture.lanesAt(element, ui.work.preview.level);
  std::vector<std::string> lanes;
  // To a hundredth, so that a value between two codes shows as one.
  for (double number : picture.numbersAt(element, ui.work.preview.level))
    lanes.push_back(formatNumber(std::round(number * 25500) / 100, 7));
  return lanes;
}

void drawLegend(const Ui &ui, const PictureLook &look, Box canvas) {
  double scale = ui.preview.asBytes && holdsFractions(*ui.work.preview.shown().b) ? 255 : 1;
  std::string low = formatNumber(scale * look.low, 3);
  std::string high = formatNumber(scale * (look.low + (1 / look.gain)), 3);
  ImVec2 size{widthOf(low) + widthOf(high) + px(64), ImGui::GetFontSize() + px(4)};
  Box box{canvas.max - size - ImVec2(px(4), px(4)), canvas.max - ImVec2(px(4), px(4))};
  Box ramp{box.min + ImVec2(widthOf(low) + px(11), px(5)), box.max - ImVec2(widthOf(high) + px(11), px(5))};
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(box.min, box.max, color::faded(color::kChrome, 235), px(4));
  list.AddRectFilledMultiColor(ramp.min, ramp.max, IM_COL32_BLACK, IM_COL32_WHITE, IM_COL32_WHITE,
                               IM_COL32_BLACK);
  list.AddRect(ramp.min, ramp.max, color::kFaint);
  drawText(box.min + ImVec2(px(6), px(2)), low, color::kDim);
  drawText({ramp.max.x + px(5), box.min.y + px(2)}, high, color::kDim);
  mark(cat("legend/", low, " to ", high), box);
}

void drawReadout(Ui &ui, Box canvas,
                 const std::vector<std::pair<std::string, std::vector<std::string>>> &texels) {
  UseFont font(Font::Code);
  ui.preview.readout = cat(texels.back().first, ": ", join(texels.back().second, " "));
  float width = 0;
  for (const auto &[place, lanes] : texels)
    width = std::max(width, widthOf(cat(place, "  ", join(lanes, " "))));
  ImVec2 size{width + px(12), (static_cast<float>(texels.size()) * ImGui::GetFontSize()) + px(6)};
  bool inTheWay = ImGui::GetMousePos().y > canvas.max.y - size.y - px(16);
  ImVec2 corner{canvas.min.x + px(4), inTheWay ? canvas.min.y + px(4) : canvas.max.y - size.y - px(4)};
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, color::faded(color::kChrome, 240), px(4));
  corner = corner + ImVec2(px(6), px(3));
  for (const auto &[place, lanes] : texels) {
    drawText(corner, place, color::kDim);
    float x = widthOf(place + "  ");
    for (size_t lane = 0; lane < lanes.size(); x += widthOf(lanes[lane++] + ' '))
      drawText(corner + ImVec2(x, 0), lanes[lane], color::kChannels[lanes.size() == 1 ? 3 : lane]);
    corner.y += ImGui::GetFontSize();
  }
}

void drawCross(Ui &ui, const Picture &picture, Box canvas) {
  // As seen from within, looking along +Z, so that the faces' edges meet.
  constexpr struct {
    std::string_view name;
    float column;
    float row;
  } kFaces[] = {{"+X", 2, 1}, {"-X", 0, 1}, {"+Y", 1, 0}, {"-Y", 1, 2}, {"+Z", 1, 1}, {"-Z", 3, 1}};
  Preview &preview = ui.work.preview;
  bool clicked = ImGui::InvisibleButton("canvas", canvas.size());
  mark("canvas");
  float side =
      std::max(std::floor(std::min((canvas.size().x - px(12)) / 4, (canvas.size().y - px(12)) / 3)), 1.0F);
  ImVec2 origin{std::floor(canvas.center().x - (2 * side)), std::floor(canvas.center().y - (1.5F * side))};
  Dim3 extent = picture.extent(preview.level);
  PictureDraw draw{picture.onDisplay, picture.serial, lookOf(ui, picture)};
  std::vector<std::pair<std::string, std::vector<std::string>>> hovered;
  for (uint32_t face = 0; face < std::size(kFaces); ++face) {
    ImVec2 corner = origin + ImVec2(kFaces[face].column, kFaces[face].row) * side;
    Box box{corner, corner + ImVec2(side, side)};
    draw.look.slice = (preview.slice / 6 * 6) + face;
    drawPicture(ui, draw, extent, box, canvas);
    drawText(corner + ImVec2(px(4), px(2)), kFaces[face].name, color::rgb(0xFFFFFF, 200));
    mark(cat("face/", kFaces[face].name), box);
    if (!ImGui::IsItemHovered() || !ImGui::IsMouseHoveringRect(box.min, box.max))
      continue;
    ImVec2 at = (ImGui::GetMousePos() - corner) * (static_cast<float>(extent[0]) / side);
    Dim3 texel = {static_cast<uint32_t>(at.x), static_cast<uint32_t>(at.y), draw.look.slice};
    hovered = {{cat(kFaces[face].name, ' ', texel[0], ", ", texel[1]), lanesShown(ui, picture, texel)}};
    if (clicked) {
      preview.slice = texel[2];
      ui.preview.cross = false;
    }
  }
  drawLegend(ui, draw.look, canvas);
  if (!hovered.empty())
    drawReadout(ui, canvas, hovered);
}

} // namespace texel
