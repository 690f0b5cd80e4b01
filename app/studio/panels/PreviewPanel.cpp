// The bars around the picture.
#include "app/studio/Actions.h"
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

void drawPictureTabs(Ui &ui, float room) {
  constexpr const char *kRoles[] = {
      "Output", "Input", "Intermediate", "Probed value", "What the program printed", "After a launch"};
  const std::optional<Picture> &shown = ui.work.preview.shown().b;
  if (!ui.work.session.b().outcome || !shown) {
    tab("Preview", true, ui.focus == Pane::Preview);
    return;
  }
  std::vector<Viewable> all = viewablesOf(*ui.work.session.b().outcome);
  if (shown->role == MemrefRole::Snapshot)
    all.push_back(*shown);
  std::vector<Option> options;
  float needed = 0;
  for (const Viewable &viewable : all) {
    bool isText = viewable.role == MemrefRole::Printed;
    options.push_back({viewable.name, cat(kRoles[static_cast<size_t>(viewable.role)],
                                          isText ? "" : ", " + viewable.summary())});
    needed += widthOf(viewable.name) + px(18);
  }
  if (needed > room) {
    ImGui::SetNextItemWidth(std::min(room, px(200)));
    if (std::optional<size_t> chosen = picker("picture", shown->name, [&] { return options; }))
      ui.work.preview.selected = all[*chosen].name;
    return;
  }
  for (const Option &option : options) {
    if (tab(option.title, option.title == shown->name, ui.focus == Pane::Preview))
      ui.work.preview.selected = option.title;
    tooltip(option.help);
  }
}

void drawAdjustments(Ui &ui) {
  PreviewState &state = ui.preview;
  const std::optional<Picture> &shown = ui.work.preview.shown().b;
  if (iconButton(Icon::Sliders, "adjust", "Exposure and range",
                 state.exposure != 0 || state.fitRange || state.srgbCurve.value_or(false)))
    ImGui::OpenPopup("adjust");
  if (!ImGui::IsPopupOpen("adjust"))
    return;
  ImGui::SetNextWindowPos(lastItemBox().max + ImVec2(0, px(4)), ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSize({px(250), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(6), px(5)));
  if (ImGui::BeginPopup("adjust", ImGuiWindowFlags_NoMove)) {
    property("Exposure", "In stops   e, E");
    if (slider("exposure", state.exposure, {{-10, 10}}, false))
      state.exposure = std::round(state.exposure * 10) / 10;
    if (checkbox("Fit the range", state.fitRange, "The smallest value is black, and the largest white   n"))
      state.fitRange = !state.fitRange;
    bool curve = state.srgbCurve.value_or(shown && shown->layout().isImage &&
                                          infoOf(shown->layout().format).numeric == Numeric::Srgb);
    if (checkbox("sRGB curve", curve, "For values that are linear light"))
      state.srgbCurve = !curve;
    if (checkbox("Values from 0 to 255", state.asBytes, "In place of 0 to 1   8"))
      state.asBytes = !state.asBytes;
    if (button("Reset")) {
      state.exposure = 0;
      state.fitRange = false;
      state.srgbCurve.reset();
    }
    ImGui::EndPopup();
  }
  ImGui::PopStyleVar();
}

void drawHeader(Ui &ui) {
  constexpr std::string_view kChannels[] = {"RGBA", "RGB", "R", "G", "B", "A"};
  PreviewState &state = ui.preview;
  // The menus have the last four tools too, so they give way to the picture's name.
  bool narrow = ImGui::GetWindowWidth() < px(300);
  float tools = px(68) + ((narrow ? 1.0F : 5.0F) * (ImGui::GetFrameHeight() + px(4)));
  beginStrip();
  drawPictureTabs(ui, ImGui::GetWindowWidth() - tools - px(16));
  alignRight(tools);
  ImGui::SetNextItemWidth(px(68));
  if (auto chosen = picker("channels", kChannels[static_cast<size_t>(state.channels)],
                           [&] { return optionsOf(kChannels); }))
    state.channels = static_cast<Channels>(*chosen);
  ImGui::SameLine();
  drawAdjustments(ui);
  if (narrow)
    return endStrip();
  ImGui::SameLine();
  actionIcon(ui, "Histogram", Icon::Histogram, state.histogram);
  ImGui::SameLine();
  actionIcon(ui, "Plot of a row", Icon::Plot, state.plot);
  ImGui::SameLine();
  actionIcon(ui, "Table of values", Icon::Table, showsTable(ui));
  ImGui::SameLine();
  actionIcon(ui, "Save picture…", Icon::Save);
  endStrip();
}

void drawCompareBar(Ui &ui) {
  std::array<std::string, 2> titles = sideTitles(ui.work.preview.shown());
  const std::string_view modes[] = {titles[1], titles[0], "Side by side", "Wipe", "Difference"};
  beginStrip(0);
  ImGui::SetNextItemWidth(std::min(px(330), ImGui::GetWindowWidth() - px(42)));
  if (auto chosen = segmented("compare", optionsOf(modes), static_cast<size_t>(ui.preview.compare)))
    ui.preview.compare = static_cast<CompareMode>(*chosen);
  if (ui.work.session.pinned) {
    alignRight(ImGui::GetFrameHeight());
    actionIcon(ui, "Swap A and B", Icon::Swap);
  }
  endStrip();
}

/// Sliders for the level and for what z stands for.
void drawSliceBar(Ui &ui, const Picture &picture) {
  Preview &preview = ui.work.preview;
  const Layout &layout = picture.layout();
  preview.level = std::min(preview.level, layout.levels - 1);
  uint32_t depth = std::max(picture.extent(preview.level)[2], 1U);
  preview.slice = std::min(preview.slice, depth - 1);
  bool cube = isCube(picture);
  uint32_t faces = cube ? 6 : 1;
  int controls = (layout.levels > 1 ? 1 : 0) + (depth > faces ? 1 : 0) + (cube ? 2 : 0);
  if (controls == 0)
    return;
  float width =
      std::min(px(170), std::floor((ImGui::GetWindowWidth() - px(8)) / static_cast<float>(controls)) - px(4));
  auto pick = [&](std::string_view name, uint32_t index, uint32_t count) {
    double value = index;
    if (count > 1) {
      ImGui::SetNextItemWidth(width);
      slider(name, value, {{0.0, count - 1.0}}, true, cat(name, ' '));
      ImGui::SameLine();
    }
    return static_cast<uint32_t>(std::clamp(value, 0.0, count - 1.0));
  };
  beginStrip(0);
  preview.level = pick("Level", preview.level, layout.levels);
  std::string_view name = !layout.isImage || layout.kind == ImageKind::Plain ? "Slice"
                          : layout.kind == ImageKind::Multisample            ? "Sample"
                                                                             : "Layer";
  uint32_t layer = pick(name, preview.slice / faces, std::max(depth / faces, 1U));
  size_t face = preview.slice % faces;
  if (cube) {
    constexpr std::string_view kFaces[] = {"+X", "-X", "+Y", "-Y", "+Z", "-Z", "All"};
    ImGui::SetNextItemWidth(std::min(2 * width, px(240)));
    if (std::optional<size_t> chosen =
            segmented("Face", optionsOf(kFaces), ui.preview.cross ? faces : face)) {
      ui.preview.cross = *chosen == faces;
      face = ui.preview.cross ? face : *chosen;
    }
  }
  preview.slice = (layer * faces) + face;
  endStrip();
}

void drawProbeBar(Ui &ui) {
  Session &session = ui.work.session;
  uint32_t &iteration = session.fields.probeIteration;
  beginStrip(0);
  if (!session.probe) {
    label(" Click a value in the source.", color::kWarning);
  } else if (ui.build() != nullptr && !ui.build()->probeError.empty()) {
    label(elided(ui.build()->probeError, ImGui::GetWindowWidth() - px(44)), color::kWarning);
    tooltip(ui.build()->probeError);
  } else {
    label(" Iteration");
    ImGui::SameLine();
    if (iconButton(Icon::Back, "earlier iteration", "The one before", false, iteration != kLastIteration))
      --iteration;
    ImGui::SameLine();
    ImGui::SetNextItemWidth(px(56));
    if (std::optional<std::string> typed =
            field("iteration", iteration == kLastIteration ? "" : cat(iteration), "last"))
      iteration = parseNumber<uint32_t>(*typed).value_or(kLastIteration);
    tooltip("Which time that the line ran, from 0. An invocation that did not get so far shows as NaN.");
    ImGui::SameLine();
    if (iconButton(Icon::Step, "later iteration", "The next; after the last comes the first"))
      ++iteration;
  }
  alignRight(ImGui::GetFrameHeight());
  if (iconButton(Icon::Close, "stop probing", "Stop probing   Esc"))
    ui.probe(std::nullopt);
  endStrip();
}

void drawPrinted(const std::vector<std::string> &lines, bool stale) {
  constexpr size_t kLongestLine = 4000;
  UseFont font(Font::Code);
  ImGui::SetCursorPos({px(10), px(6)});
  ImGui::BeginChild("printed", {0, 0}, 0, ImGuiWindowFlags_HorizontalScrollbar);
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(lines.size()));
  while (clipper.Step())
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      std::string_view line = lines[index];
      text(line.size() > kLongestLine ? cat(line.substr(0, kLongestLine), "…") : cat(line),
           stale ? color::kDim : color::kText);
      mark(cat("printed/", index, '=', line.substr(0, kLongestLine)));
    }
  ImGui::EndChild();
}

void drawFooter(Ui &ui) {
  const Session &session = ui.work.session;
  const std::optional<Picture> &shown = ui.work.preview.shown().b;
  std::string time =
      session.b().outcome ? cat("GPU ", formatTime(session.b().outcome->result.milliseconds)) : "";
  std::string zoom = cat(std::lround(ui.preview.zoom.value_or(ui.preview.fittedZoom) * 100), '%');
  float right = widthOf(time) + widthOf(zoom) + ImGui::GetFrameHeight() + px(16);
  beginStrip(0);
  if (session.animated()) {
    actionIcon(ui, "Play or pause", session.playing ? Icon::Pause : Icon::Play);
    ImGui::SameLine();
    actionIcon(ui, "Step one frame", Icon::Step);
    ImGui::SameLine();
    actionIcon(ui, "Reset to frame 0", Icon::Rewind);
    ImGui::SameLine();
  }
  std::string about = session.animated()                            ? cat("Frame ", session.frame())
                      : shown && shown->role != MemrefRole::Printed ? toString(shown->resource.layout())
                                                                    : "";
  if (shown && ui.work.preview.level != 0 && ui.work.preview.level < shown->layout().levels) {
    Dim3 extent = shown->extent(ui.work.preview.level);
    about = cat(extent[0], 'x', extent[1], " of ", about);
  }
  if (const std::optional<Comparison> &error = ui.work.preview.shown().encodingError) {
    about = error->mismatch.empty()
                ? cat("PSNR ", briefly(error->psnr), " dB, largest error ", briefly(error->largestError))
                : error->mismatch;
    mark(cat("encoding/", about));
  }
  label(elided(cat(' ', about), ImGui::GetContentRegionAvail().x - right - px(10)));
  if (shown) {
    alignRight(showsTable(ui) ? widthOf(time) + px(4) : right);
    label(time);
  }
  if (shown && !showsTable(ui)) {
    ImGui::SameLine(0, px(12));
    label(zoom);
    ImGui::SameLine();
    actionIcon(ui, ui.preview.zoom ? "Fit the picture" : "Actual size", Icon::Fit);
  }
  endStrip();
}

} // namespace

bool isCube(const Picture &picture) {
  const Layout &layout = picture.layout();
  return layout.isImage && (layout.kind == ImageKind::Cube || layout.kind == ImageKind::CubeArray);
}

bool showsTable(const Ui &ui) {
  constexpr int64_t kFewElements = 256;
  const std::optional<Picture> &shown = ui.work.preview.shown().b;
  return shown && ui.preview.table.value_or(!shown->layout().isImage && shown->role != MemrefRole::Probe &&
                                            (shown->layout().shape.size() < 2 ||
                                             elementCount(shown->layout().shape) <= kFewElements));
}

void drawPreview(Ui &ui) {
  Preview &preview = ui.work.preview;
  Session &session = ui.work.session;
  drawHeader(ui);
  if (session.held) {
    beginStrip(color::faded(color::kWarning, 36));
    label(elided(" Not run: Texel was killed with this text open.", ImGui::GetWindowWidth() - px(76)),
          color::kWarning);
    alignRight(buttonWidth("Run it"));
    actionButton(ui, "Run again", "Run it");
    endStrip();
  }
  if (ui.source.probing)
    drawProbeBar(ui);
  if (session.pinned || preview.shown().encodingError)
    drawCompareBar(ui);
  if (preview.shown().b)
    drawSliceBar(ui, *preview.shown().b);

  float height = std::max(ImGui::GetContentRegionAvail().y - stripHeight(), 1.0F);
  ImVec2 footer = ImGui::GetCursorScreenPos() + ImVec2(0, height);
  bool plots = ui.preview.plot && preview.shown().b && !preview.shown().printedLines;
  if (plots) {
    height -= std::min(px(120), std::floor(height / 2));
    drawPlot(ui, *preview.shown().b,
             {ImGui::GetCursorScreenPos() + ImVec2(0, height), footer + ImVec2(ImGui::GetWindowWidth(), 0)});
  }
  ImGui::BeginChild("view", {0, height}, 0,
                    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
                        ImGuiWindowFlags_NoNav);
  preview.wantsValues = plots || showsTable(ui) || ImGui::IsWindowHovered() ||
                        ui.preview.zoom.value_or(ui.preview.fittedZoom) > px(40);
  preview.wantsStatistics = ui.preview.histogram || ui.preview.fitRange;
  preview.wantsDifference = ui.preview.compare == CompareMode::Difference;
  // Each picture has a scroll position of its own.
  ImGui::PushID(preview.shown().b ? cat(preview.shown().b->name, preview.shown().b->summary()).c_str() : "");
  if (!preview.errors().empty())
    placeholder(preview.errors().front().message);
  else if (!preview.shown().b)
    placeholder(session.b().stale() ? "There is no picture yet: see Problems."
                : session.running() ? "Running…"
                                    : "");
  else if (preview.shown().printedLines)
    drawPrinted(*preview.shown().printedLines, session.b().stale());
  else if (showsTable(ui))
    drawValueTable(ui, *preview.shown().b);
  else
    drawCanvas(ui);
  ImGui::PopID();
  contextMenu(ui, "picture menu",
              ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows |
                                     ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) &&
                  ImGui::IsMouseReleased(ImGuiMouseButton_Right) &&
                  ImGui::GetIO().MouseDragMaxDistanceSqr[1] < px(3) * px(3),
              {"Fit the picture", "Actual size", "Fit the range", "", "Values from 0 to 255", "Histogram",
               "Plot of a row", "Table of values", "Cube map as a cross", "", "Save picture…"});
  ImGui::EndChild();
  ImGui::SetCursorScreenPos(footer);
  drawFooter(ui);
}

} // namespace texel
