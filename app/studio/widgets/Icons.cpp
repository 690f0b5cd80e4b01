#include "app/studio/widgets/Icons.h"

#include "app/studio/widgets/Theme.h"

namespace texel {

void drawIcon(Icon icon, ImVec2 center, ImU32 tint) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  center = {std::floor(center.x), std::floor(center.y)};
  auto at = [&](float x, float y) { return center + ImVec2(px(x), px(y)); };
  auto box = [&](float left, float top, float right, float bottom) {
    list.AddRectFilled(at(left, top), at(right, bottom), tint);
  };
  auto triangle = [&](float base, float tip) {
    float down = tip > base ? 5 : -5;
    list.AddTriangleFilled(at(base, -down), at(tip, 0), at(base, down), tint);
  };
  auto stroke = [&](std::initializer_list<ImVec2> points) {
    for (ImVec2 point : points)
      list.PathLineTo(at(point.x, point.y) + ImVec2(0.5F, 0.5F));
    strokePath(list, tint, px(10) / 8);
  };
  switch (icon) {
  case Icon::Play:
    return triangle(-3, 5);
  case Icon::Pause:
    box(-4, -5, -1, 5);
    return box(1, -5, 4, 5);
  case Icon::Step:
    triangle(-4, 3);
    return box(3, -5, 5, 5);
  case Icon::Back:
    triangle(4, -3);
    return box(-5, -5, -3, 5);
  case Icon::Rewind:
    triangle(6, 0);
    triangle(1, -5);
    return box(-6, -5, -5, 5);
  case Icon::Close:
    stroke({{-4, -4}, {3, 3}});
    return stroke({{3, -4}, {-4, 3}});
  case Icon::Up:
    return stroke({{-4, 1}, {0, -3}, {4, 1}});
  case Icon::Down:
    return stroke({{-4, -2}, {0, 2}, {4, -2}});
  case Icon::Right:
    return stroke({{-2, -4}, {2, 0}, {-2, 4}});
  case Icon::Fit:
    for (float x : {-1.0F, 1.0F})
      for (float y : {-1.0F, 1.0F})
        stroke({{2 * x, 5 * y}, {5 * x, 5 * y}, {5 * x, 2 * y}});
    return;
  case Icon::Histogram:
    box(-6, 1, -4, 6);
    box(-3, -5, -1, 6);
    box(0, -2, 2, 6);
    return box(3, 2, 5, 6);
  case Icon::Plot:
    return stroke({{-6, 4}, {-3, -4}, {1, 3}, {6, -5}});
  case Icon::Table:
    stroke({{-6, -5}, {5, -5}, {5, 5}, {-6, 5}, {-6, -5}});
    stroke({{-6, -1}, {5, -1}});
    return stroke({{-2, -5}, {-2, 5}});
  case Icon::Sliders:
    box(-6, -3, 6, -2);
    box(-6, 3, 6, 4);
    box(-4, -5, -1, 0);
    return box(1, 1, 4, 6);
  case Icon::Save:
    stroke({{0, -6}, {0, 1}});
    stroke({{-3, -2}, {0, 1}, {3, -2}});
    return stroke({{-5, 2}, {-5, 5}, {5, 5}, {5, 2}});
  case Icon::Folder:
    return stroke({{-6, 4}, {-6, -5}, {-2, -5}, {0, -3}, {6, -3}, {6, 4}, {-6, 4}});
  case Icon::File:
    return stroke({{-4, 5}, {-4, -6}, {1, -6}, {4, -3}, {4, 5}, {-4, 5}});
  case Icon::Swap:
    stroke({{-5, -2}, {5, -2}, {2, -5}});
    return stroke({{5, 2}, {-5, 2}, {-2, 5}});
  case Icon::Tick:
    return stroke({{-4, 0}, {-1, 3}, {4, -3}});
  case Icon::Dot:
    return list.AddCircleFilled(center, px(7) / 2, tint, 12);
  case Icon::Logo:
    list.AddRectFilled(at(-7, -7), at(-1, -1), color::kError, px(1));
    list.AddRectFilled(at(1, -7), at(7, -1), color::kWarning, px(1));
    list.AddRectFilled(at(-7, 1), at(-1, 7), color::kAccent, px(1));
    return list.AddRectFilled(at(1, 1), at(7, 7), color::kGood, px(1));
  }
}

} // namespace texel
