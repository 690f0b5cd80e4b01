#include "app/model/stored/Examples.h"
#include "app/studio/dialogs/Dialogs.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawCard(Ui &ui, const Example &example, Box card, bool lit) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(card.min, card.max, lit ? color::kSelected : color::kField, px(6));
  Box frame{card.min + ImVec2(px(4), px(4)), card.max - ImVec2(px(4), px(27))};
  if (const Gallery::Thumbnail *thumbnail = ui.work.gallery.thumbnailOf(example.name)) {
    Dim3 extent = extentOf(thumbnail->resource.layout().shape);
    ImVec2 size{static_cast<float>(extent[0]), static_cast<float>(extent[1])};
    size = extent[1] == 1 ? frame.size() : size * std::max(frame.size().x / size.x, frame.size().y / size.y);
    drawPicture(
        ui, {thumbnail->resource, thumbnail->serial, {.channels = Channels::Rgb, .gain = thumbnail->gain}},
        extent, {frame.center() - size * 0.5F, frame.center() + size * 0.5F}, frame);
    mark(cat("thumbnail/", example.name), frame);
  } else {
    list.AddRectFilled(frame.min, frame.max, color::kPane, px(3));
  }
  drawText({frame.min.x + px(4), frame.max.y + px(5)}, elided(example.title, frame.size().x - px(8)),
           color::kText);
}

} // namespace

void drawGallery(Ui &ui) {
  std::span<const Example> all = examples();
  heading("Examples");
  ImGui::BeginChild("cards", {0, -ImGui::GetFrameHeightWithSpacing()}, 0, ImGuiWindowFlags_NoNav);
  float gap = ImGui::GetStyle().ItemSpacing.x;
  auto columns = static_cast<size_t>(std::max(ImGui::GetContentRegionAvail().x / px(190), 1.0F));
  float width =
      std::floor((ImGui::GetContentRegionAvail().x + gap - px(2)) / static_cast<float>(columns)) - gap;
  ui.highlighted = std::min(ui.highlighted, all.size() - 1);
  size_t before = ui.highlighted;
  for (auto [key, next] : {std::pair{Key::Left, before - 1},
                           {Key::Right, before + 1},
                           {Key::Up, before - columns},
                           {Key::Down, before + columns}})
    if (ui.take(key) && next < all.size())
      ui.highlighted = next;
  bool keyed = ui.highlighted != before;
  bool chosen = false;
  for (size_t index = 0; index < all.size(); ++index) {
    if (index % columns != 0)
      ImGui::SameLine();
    std::string name = cat("example/", all[index].name);
    bool pressed = ImGui::InvisibleButton(name.c_str(), {width, std::floor(width * 0.56F) + px(27)});
    mark(name);
    ImVec2 moved = ImGui::GetIO().MouseDelta;
    if (pressed || (ImGui::IsItemHovered() && (moved.x != 0 || moved.y != 0)))
      ui.highlighted = index;
    chosen = chosen || pressed;
    if (keyed && index == ui.highlighted)
      ImGui::SetScrollHereY();
    if (ImGui::IsItemVisible())
      drawCard(ui, all[index], lastItemBox(), index == ui.highlighted);
  }
  ImGui::EndChild();

  const Example &example = all[ui.highlighted];
  label(elided(cat(example.title, ": ", example.summary), ImGui::GetContentRegionAvail().x - px(150)));
  ImGui::SameLine();
  std::optional<size_t> answer = dialogButtons(ui, {"Cancel", "Open"});
  if (answer || chosen)
    ui.dialog = Dialog::None;
  if (answer == 1U || chosen)
    ui.open(cat(kExamplePrefix, example.name));
}

} // namespace texel
