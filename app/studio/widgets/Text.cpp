// The widgets that only show something.
#include "app/studio/widgets/Widgets.h"

#include "app/model/editor/Utf8.h"

#include <cstdio>

namespace texel {
namespace {

std::map<std::string, Box> marks;
double lastActivity = 0;
bool typedLast = false;

const char *endOf(std::string_view text) { return std::to_address(text.end()); }
/// Dear ImGui takes a null end to mean that the text ends with a zero.
const char *beginOf(std::string_view text) { return std::to_address(text.begin()); }

} // namespace

Box lastItemBox() { return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}; }

Box remainingBox() {
  ImVec2 room = ImGui::GetContentRegionAvail();
  return {ImGui::GetCursorScreenPos(),
          ImGui::GetCursorScreenPos() + ImVec2(std::max(room.x, 1.0F), std::max(room.y, 1.0F))};
}

void beginWidgets(const FrameInput &input) {
  marks.clear();
  const ImGuiIO &io = ImGui::GetIO();
  if (io.MouseDelta.x != 0 || io.MouseDelta.y != 0 || io.MouseWheel != 0) {
    lastActivity = ImGui::GetTime();
    typedLast = false;
  }
  typedLast = typedLast || !input.keystrokes.empty() || ImGui::IsAnyMouseDown();
}

bool pointerRests() { return !typedLast && ImGui::GetTime() - lastActivity >= kRestSeconds; }

const std::map<std::string, Box> &landmarks() { return marks; }

void mark(std::string_view name, Box box) {
  if (ImGui::IsRectVisible(box.min, box.max))
    marks[std::string(name)] = box;
}

float widthOf(std::string_view text) {
  return text.empty() ? 0 : ImGui::CalcTextSize(beginOf(text), endOf(text)).x;
}

std::string elided(std::string_view text, float width) {
  constexpr size_t kLongest = 600;
  std::string_view line = text.substr(0, std::min(text.find('\n'), kLongest));
  if (line.size() == text.size() && widthOf(line) <= width)
    return std::string(line);
  size_t end = 0;
  for (width -= widthOf("…"); end < line.size(); end = utf8::next(line, end)) {
    width -= widthOf(line.substr(end, utf8::next(line, end) - end));
    if (width < 0)
      break;
  }
  return cat(line.substr(0, end), "…");
}

std::string formatNumber(double number, int digits) {
  char text[40];
  return {text, static_cast<size_t>(std::snprintf(text, sizeof text, "%.*g", digits, number))};
}

std::string formatTime(double milliseconds) {
  if (milliseconds >= 999.5)
    return formatNumber(milliseconds / 1000, 3) + " s";
  return milliseconds >= 0.1 ? formatNumber(milliseconds, 3) + " ms"
                             : formatNumber(milliseconds * 1000, 3) + " µs";
}

void drawText(ImVec2 at, std::string_view text, ImU32 tint) {
  requestGlyphs(text);
  if (!text.empty())
    ImGui::GetWindowDrawList()->AddText({std::floor(at.x), std::floor(at.y)}, ImGui::GetColorU32(tint),
                                        beginOf(text), endOf(text));
}

void text(std::string_view text, ImU32 tint) {
  requestGlyphs(text);
  ImGui::PushStyleColor(ImGuiCol_Text, tint);
  ImGui::TextUnformatted(text.empty() ? "" : beginOf(text), text.empty() ? nullptr : endOf(text));
  ImGui::PopStyleColor();
}

void label(std::string_view content, ImU32 tint) {
  ImGui::AlignTextToFramePadding();
  text(content, tint);
}

void paragraph(std::string_view content, ImU32 tint) {
  ImGui::PushTextWrapPos(0);
  text(content, tint);
  ImGui::PopTextWrapPos();
}

void heading(std::string_view content) {
  if (ImGui::GetCursorPosY() > ImGui::GetFrameHeight())
    ImGui::Dummy({0, px(2)});
  UseFont font(Font::Strong);
  text(elided(content, ImGui::GetContentRegionAvail().x));
}

void placeholder(std::string_view content) {
  requestGlyphs(content);
  Box room = remainingBox();
  float wrap = std::max(std::min(room.size().x - px(32), px(420)), px(40));
  ImVec2 size = ImGui::CalcTextSize(beginOf(content), endOf(content), false, wrap);
  ImVec2 at = room.center() - size * 0.5F;
  ImGui::GetWindowDrawList()->AddText(nullptr, 0, {std::floor(at.x), std::floor(std::max(at.y, room.min.y))},
                                      color::faded(color::kDim, 200), beginOf(content), endOf(content), wrap);
}

void showErrors(const std::vector<Diagnostic> &errors) {
  for (const Diagnostic &error : errors)
    paragraph(cat(error.location.line > 0 ? cat("Line ", error.location.line, ": ") : "", error.message),
              color::of(error.severity));
}

void tooltip(std::string_view content) {
  if (content.empty() || !pointerRests() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled))
    return;
  UseFont font(Font::Text);
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(8), px(6)));
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(px(380));
  text(content);
  ImGui::PopTextWrapPos();
  mark(cat("tooltip/", content));
  ImGui::EndTooltip();
  ImGui::PopStyleVar(2);
}

Box drawBadge(ImVec2 at, std::string_view content, ImU32 tint) {
  ImVec2 padding{px(7), px(2)};
  Box box{at, at + ImVec2(widthOf(content), ImGui::GetFontSize()) + padding * 2};
  ImGui::GetWindowDrawList()->AddRectFilled(box.min, box.max, color::faded(color::kChrome, 235), px(4));
  drawText(at + padding, content, tint);
  return box;
}

void progressBar(float share, float width) {
  ImGui::Dummy({width, ImGui::GetFrameHeight()});
  ImVec2 start{lastItemBox().min.x, lastItemBox().center().y - px(3)};
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(start, start + ImVec2(width, px(6)), color::kField, px(3));
  list.AddRectFilled(start, start + ImVec2(std::max(width * share, px(6)), px(6)), color::kAccent, px(3));
}

void property(std::string_view name, std::string_view help, ImU32 tint) {
  float left = ImGui::GetCursorPosX();
  float width = std::floor(std::clamp(ImGui::GetContentRegionAvail().x * 0.3F, px(72), px(130)));
  std::string shown = elided(name, width - px(3));
  label(shown, tint);
  tooltip(shown == name ? std::string(help) : cat(name, help.empty() ? "" : "\n", help));
  ImGui::SameLine(left + width);
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
}

} // namespace texel
