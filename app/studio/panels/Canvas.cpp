// The picture itself: zooming, panning, comparing, and what is drawn over it.
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

constexpr float kMinZoom = 1.0F / 128;
constexpr float kMaxZoom = 256;

Box overlap(Box a, Box b) {
  return {{std::max(a.min.x, b.min.x), std::max(a.min.y, b.min.y)},
          {std::min(a.max.x, b.max.x), std::min(a.max.y, b.max.y)}};
}

ImVec2 sizeOf(Dim3 extent) {
  return {static_cast<float>(std::max(extent[0], 1U)), static_cast<float>(std::max(extent[1], 1U))};
}

/// One picture in one part of the canvas.
struct Placement {
  const Picture *picture = nullptr;
  Dim3 extent{};
  Box clip;
  Box placed;

  ImVec2 texelSize() const {
    return {placed.size().x / sizeOf(extent).x, placed.size().y / sizeOf(extent).y};
  }
  ImVec2 corner(float x, float y) const { return placed.min + ImVec2(x * texelSize().x, y * texelSize().y); }
  ImVec2 texelAt(ImVec2 point) const {
    return {(point.x - placed.min.x) / texelSize().x, (point.y - placed.min.y) / texelSize().y};
  }
};

/// All pictures take the size of B's first level, so that they share the zoom.
Placement place(const Ui &ui, const Picture &picture, Box frame, Box clip) {
  const PreviewState &state = ui.preview;
  ImVec2 size = sizeOf(ui.work.preview.shown().b->extent(0)) * state.zoom.value_or(state.fittedZoom);
  // One row would be too thin to see.
  size.y = std::max(size.y, picture.extent(0)[1] == 1 ? px(32) : 1);
  ImVec2 corner = frame.center() - ImVec2(size.x * state.center.x, size.y * state.center.y);
  corner = {std::floor(corner.x), std::floor(corner.y)};
  return {&picture, picture.extent(ui.work.preview.level), clip, {corner, corner + size}};
}

/// Each texel's values, written on it once there is room.
void drawTexelValues(const Ui &ui, const Placement &at) {
  UseFont font(Font::Code);
  if (at.texelSize().x < px(72) || at.texelSize().y < px(72))
    return;
  Box visible = overlap(at.clip, at.placed);
  ImVec2 first = at.texelAt(visible.min);
  ImVec2 last = at.texelAt(visible.max);
  for (auto y = static_cast<uint32_t>(first.y); static_cast<float>(y) < last.y; ++y)
    for (auto x = static_cast<uint32_t>(first.x); static_cast<float>(x) < last.x; ++x) {
      std::vector<std::string> lanes = lanesShown(ui, *at.picture, {x, y, ui.work.preview.slice});
      ImVec2 corner = at.corner(static_cast<float>(x), static_cast<float>(y));
      ImGui::GetWindowDrawList()->AddRect(corner, corner + at.texelSize() + ImVec2(1, 1), color::rgb(0, 70));
      ImVec2 center = corner + at.texelSize() * 0.5F;
      ImVec2 half{std::min(at.texelSize().x / 2 - px(4), px(48)),
                  ImGui::GetFontSize() * static_cast<float>(lanes.size()) / 2};
      ImGui::GetWindowDrawList()->AddRectFilled(center - half, center + half, color::rgb(0, 150), px(3));
      for (size_t lane = 0; lane < lanes.size(); ++lane) {
        std::string value = elided(lanes[lane], 2 * half.x);
        drawText(center +
                     ImVec2(-widthOf(value) / 2, (static_cast<float>(lane) * ImGui::GetFontSize()) - half.y),
                 value, color::kBrightChannels[lanes.size() == 1 ? 3 : lane]);
      }
    }
}

/// The traced element, and the texels that its invocation has read so far.
void drawTrace(const Ui &ui, const Placement &at) {
  const Debugger &debugger = ui.work.debugger;
  auto outline = [&](Dim3 element, ImU32 tint, float least) {
    if (element[2] != ui.work.preview.slice)
      return;
    ImVec2 center = at.corner(static_cast<float>(element[0]) + 0.5F, static_cast<float>(element[1]) + 0.5F);
    ImVec2 half{std::max(at.texelSize().x / 2, least), std::max(at.texelSize().y / 2, least)};
    ImGui::GetWindowDrawList()->AddRect(center - half - ImVec2(1, 1), center + half + ImVec2(1, 1),
                                        color::rgb(0, 160));
    ImGui::GetWindowDrawList()->AddRect(center - half, center + half, tint);
  };
  std::string name = allocOf(at.picture->name);
  if (debugger.trace()) {
    std::set<Dim3> read;
    for (bool current : {false, true})
      for (const TraceRead &each : debugger.trace()->reads)
        if (each.memref == name && each.level == ui.work.preview.level && each.step <= debugger.step() &&
            (current ? each.step == debugger.step() : read.insert(each.element).second))
          outline(each.element, current ? color::kWarning : color::kGood, px(2));
    if (!read.empty())
      mark(cat("texels read/", read.size()), at.clip);
  }
  if ((at.picture->name == debugger.memref() && ui.work.preview.level == debugger.level()) ||
      (debugger.active() && at.picture->role == MemrefRole::Probe))
    outline(debugger.element(), IM_COL32_WHITE, px(4));
}

void drawPlacement(Ui &ui, const Placement &at, bool stale) {
  const Preview::Shown &shown = ui.work.preview.shown();
  PictureDraw draw{at.picture->onDisplay, at.picture->serial, lookOf(ui, *at.picture)};
  if (shown.difference && at.picture == &*shown.difference)
    draw.look = {.channels = Channels::Red,
                 .slice = draw.look.slice,
                 .gain = shown.largestDifference > 0 ? static_cast<float>(1 / shown.largestDifference) : 1,
                 .errors = true};
  drawPicture(ui, draw, at.extent, at.placed, at.clip, stale ? color::rgb(0xA0A0A0) : IM_COL32_WHITE);
  ImGui::PushClipRect(at.clip.min, at.clip.max, true);
  drawTexelValues(ui, at);
  drawTrace(ui, at);
  ImGui::PopClipRect();
}

void readOut(Ui &ui, Box canvas, ImVec2 share, bool comparing) {
  const Preview &preview = ui.work.preview;
  std::vector<std::pair<std::string, std::vector<std::string>>> rows;
  for (const std::optional<Picture> *picture : {&preview.shown().a, &preview.shown().b}) {
    if (!*picture || (picture == &preview.shown().a && !comparing))
      continue;
    ImVec2 size = sizeOf((*picture)->extent(preview.level));
    Dim3 texel = {static_cast<uint32_t>(share.x * size.x), static_cast<uint32_t>(share.y * size.y),
                  preview.slice};
    rows.emplace_back(cat(!comparing                      ? ""
                          : picture == &preview.shown().a ? sideTitles(preview.shown())[0] + ' '
                                                          : sideTitles(preview.shown())[1] + ' ',
                          texel[0], ", ", texel[1]),
                      lanesShown(ui, **picture, texel));
  }
  ui.preview.plotted = share;
  drawReadout(ui, canvas, rows);
}

void pan(PreviewState &state, const Placement &at, ImVec2 pixels) {
  state.zoom = state.zoom.value_or(state.fittedZoom);
  state.center = {std::clamp(state.center.x - (pixels.x / at.placed.size().x), 0.0F, 1.0F),
                  std::clamp(state.center.y - (pixels.y / at.placed.size().y), 0.0F, 1.0F)};
}

/// `frame` is the part of the canvas that `at` is centred in. The canvas is the last item.
void handlePointer(Ui &ui, const Placement &at, Box frame) {
  PreviewState &state = ui.preview;
  const ImGuiIO &io = ImGui::GetIO();
  Session &session = ui.work.session;
  ImVec2 texel = at.texelAt(io.MousePos);
  bool onPicture = ImGui::IsItemHovered() && ImGui::IsMouseHoveringRect(at.placed.min, at.placed.max);
  bool feeds = session.takesMouse() && !io.KeyCtrl;
  bool pressed = feeds && onPicture && ImGui::IsItemActive() && ImGui::IsMouseDown(0);
  // A new run would start the trace afresh, so a passing pointer leaves that alone.
  bool tracing = ui.work.debugger.active() && !session.playing;
  if (session.takesMouse() && onPicture && (pressed || !tracing))
    session.mouse = {std::floor(texel.x), std::floor(texel.y), 0};
  session.mouse[2] = pressed ? 1 : 0;
  if (ImGui::IsItemActive() && ((!feeds && ImGui::IsMouseDragging(0, px(3))) || ImGui::IsMouseDragging(1) ||
                                ImGui::IsMouseDragging(2)))
    pan(state, at, io.MouseDelta);
  else if (onPicture && !feeds && ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(0) &&
           io.MouseDragMaxDistanceSqr[0] < px(3) * px(3))
    ui.trace({static_cast<uint32_t>(texel.x), static_cast<uint32_t>(texel.y), ui.work.preview.slice});
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    float before = state.zoom.value_or(state.fittedZoom);
    zoomPreview(state, std::exp2(io.MouseWheel / 2));
    // What is under the pointer stays there.
    pan(state, at, (frame.center() - io.MousePos) * (1 - (before / *state.zoom)));
  }
}

/// Returns where the line is.
float dragWipe(PreviewState &state, Box canvas) {
  float x = std::floor(canvas.min.x + (state.wipe * canvas.size().x));
  ImGui::SetCursorScreenPos({x - px(5), canvas.min.y});
  ImGui::InvisibleButton("wipe", {px(10), canvas.size().y});
  mark("wipe");
  if (ImGui::IsItemHovered() || ImGui::IsItemActive())
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive())
    state.wipe = std::clamp((ImGui::GetMousePos().x - canvas.min.x) / canvas.size().x, 0.01F, 0.99F);
  ImGui::SetCursorScreenPos(canvas.min);
  return x;
}

void drawBadges(Ui &ui, Box canvas, CompareMode mode, float divide) {
  const Preview::Shown &shown = ui.work.preview.shown();
  ImVec2 corner = canvas.min + ImVec2(px(6), px(6));
  if (mode == CompareMode::SideBySide || mode == CompareMode::Wipe) {
    ImDrawList &list = *ImGui::GetWindowDrawList();
    bool wipe = mode == CompareMode::Wipe;
    list.AddRectFilled({divide, canvas.min.y}, {divide + px(1), canvas.max.y},
                       wipe ? IM_COL32_WHITE : color::kBorder);
    if (wipe)
      list.AddRectFilled({divide - px(2), canvas.center().y - px(12)},
                         {divide + px(3), canvas.center().y + px(12)}, IM_COL32_WHITE, px(2));
    auto [titleA, titleB] = sideTitles(shown);
    drawBadge({divide - widthOf(titleA) - px(20), corner.y}, titleA, color::kText);
    drawBadge({divide + px(7), corner.y}, titleB, color::kText);
  } else if (mode == CompareMode::Difference) {
    corner.y = drawBadge(corner,
                         shown.largestDifference > 0
                             ? cat("Yellow is an error of ", formatNumber(shown.largestDifference))
                             : "Black is equal",
                         color::kText)
                   .max.y +
               px(4);
  }
  if (ui.work.session.b().stale())
    mark("stale", drawBadge(corner, "Stale", color::kWarning));
}

} // namespace

std::array<std::string, 2> sideTitles(const Preview::Shown &shown) {
  if (!shown.encodingError)
    return {"A", "B"};
  return {shown.a->name, cat(*shown.b->argument.encodes)};
}

void zoomPreview(PreviewState &state, float factor) {
  float zoom = state.zoom.value_or(state.fittedZoom) * factor;
  // Powers of two give even texels, so steps land on them.
  state.zoom =
      std::clamp(std::abs(std::log2(factor)) >= 0.5F ? std::exp2(std::round(std::log2(zoom) * 2) / 2) : zoom,
                 kMinZoom, kMaxZoom);
}

void drawPicture(Ui &ui, PictureDraw picture, Dim3 extent, Box placed, Box clip, ImU32 tint) {
  Placement at{nullptr, extent, clip, placed};
  Box visible = overlap(placed, clip);
  if (visible.size().x <= 0 || visible.size().y <= 0)
    return;
  picture.texelsPerPixel = 1 / at.texelSize().x;
  picture.checkerPixels = px(8);
  ui.pictures.add(*ImGui::GetWindowDrawList(), picture, visible.min, visible.max, at.texelAt(visible.min),
                  at.texelAt(visible.max), tint);
}

void drawCanvas(Ui &ui) {
  PreviewState &state = ui.preview;
  const Preview::Shown &shown = ui.work.preview.shown();
  Box canvas = remainingBox();
  if (state.histogram && shown.statistics) {
    float top = canvas.max.y - std::min(px(96), std::floor(canvas.size().y / 2));
    drawHistogram(*shown.statistics, {{canvas.min.x, top}, canvas.max});
    canvas.max.y = top;
  }
  if (state.cross && isCube(*shown.b))
    return drawCross(ui, shown.a && state.compare == CompareMode::A ? *shown.a : *shown.b, canvas);
  CompareMode mode =
      shown.a && (ui.work.session.pinned || shown.encodingError) ? state.compare : CompareMode::B;
  if (mode == CompareMode::Difference && !shown.difference)
    mode = CompareMode::B;
  bool apart = mode == CompareMode::SideBySide;
  float divide = mode == CompareMode::Wipe ? dragWipe(state, canvas)
                 : apart                   ? std::floor(canvas.center().x)
                                           : canvas.min.x;
  Box left{canvas.min, {divide, canvas.max.y}};
  Box right{{divide, canvas.min.y}, canvas.max};
  ImVec2 room = (apart ? right : canvas).size() - ImVec2(px(12), px(12));
  ImVec2 size = sizeOf(shown.b->extent(0));
  state.fittedZoom = std::clamp(std::min(room.x / size.x, room.y / size.y), kMinZoom, kMaxZoom);
  // A whole number gives even texels, and is worth a little room.
  if (std::floor(state.fittedZoom) > 0.8F * state.fittedZoom)
    state.fittedZoom = std::floor(state.fittedZoom);
  if (!state.zoom)
    state.center = {0.5F, 0.5F};

  ImGui::InvisibleButton("canvas", canvas.size(),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                             ImGuiButtonFlags_MouseButtonMiddle);
  mark("canvas");
  const Picture &main = mode == CompareMode::A            ? *shown.a
                        : mode == CompareMode::Difference ? *shown.difference
                                                          : *shown.b;
  Placement at = place(ui, main, apart ? right : canvas, right);
  mark("picture area", at.placed);
  drawPlacement(ui, at, ui.work.session.b().stale() && mode != CompareMode::A);
  if (divide > canvas.min.x)
    drawPlacement(ui, place(ui, *shown.a, apart ? left : canvas, left), ui.work.session.a().stale());
  drawBadges(ui, canvas, mode, divide);
  if (mode != CompareMode::Difference)
    drawLegend(ui, lookOf(ui, main), canvas);
  if (float y = std::floor(at.placed.min.y + (state.plotted.y * at.placed.size().y));
      state.plot && at.extent[1] > 1)
    ImGui::GetWindowDrawList()->AddRectFilled({at.placed.min.x, y}, {at.placed.max.x, y + 1},
                                              color::rgb(0xFFFFFF, 150));

  Box frame = !apart ? canvas : ImGui::GetMousePos().x < divide ? left : right;
  at = place(ui, *shown.b, frame, frame);
  if (ImGui::IsItemHovered() && ImGui::IsMouseHoveringRect(at.placed.min, at.placed.max)) {
    ImVec2 offset = ImGui::GetMousePos() - at.placed.min;
    readOut(ui, canvas, {offset.x / at.placed.size().x, offset.y / at.placed.size().y}, shown.a.has_value());
  }
  handlePointer(ui, at, frame);
  if (ui.hasKeyboard(Pane::Preview))
    for (auto [key, way] :
         {std::pair{Key::Left, ImVec2(1, 0)}, {Key::Right, {-1, 0}}, {Key::Up, {0, 1}}, {Key::Down, {0, -1}}})
      if (ui.take(key))
        pan(state, at, way * std::max(px(32), at.texelSize().x));
}

} // namespace texel
