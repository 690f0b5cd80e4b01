// The widgets that take input.
#include "app/studio/widgets/Widgets.h"

#include <imgui_stdlib.h>

namespace texel {
namespace {

/// Where each open strip began.
std::vector<ImVec2> stripOrigins;

std::string hiddenLabel(std::string_view name) { return cat("##", name); }

/// A button with no label of its own.
bool surface(std::string_view name, ImVec2 size, Emphasis emphasis, bool enabled) {
  ImU32 fill = emphasis == Emphasis::On ? color::kSelected : emphasis == Emphasis::Normal ? color::kField : 0;
  ImGui::PushStyleColor(ImGuiCol_Button, fill);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                        emphasis == Emphasis::On ? color::kSelectedHover : color::kHover);
  ImGui::BeginDisabled(!enabled);
  bool pressed = ImGui::Button(hiddenLabel(name).c_str(), {std::max(size.x, 1.0F), size.y});
  ImGui::EndDisabled();
  ImGui::PopStyleColor(2);
  mark(name);
  return pressed;
}

void drawCentered(Box box, std::string_view title, ImU32 tint) {
  drawText(box.center() - ImVec2(widthOf(title), ImGui::GetFontSize()) * 0.5F, title, tint);
}

/// Takes the width set for the next item, which any item would otherwise use up.
float takeItemWidth() { return std::max(std::floor(ImGui::CalcItemWidth()), px(24)); }

} // namespace

float buttonWidth(std::string_view title) { return widthOf(title) + px(20); }

bool button(std::string_view title, Emphasis emphasis, std::string_view help, bool enabled) {
  bool pressed = surface(title, {buttonWidth(title), ImGui::GetFrameHeight()}, emphasis, enabled);
  bool dim = emphasis == Emphasis::Quiet && !ImGui::IsItemHovered();
  drawCentered(lastItemBox(), title, !enabled ? color::kFaint : dim ? color::kDim : color::kText);
  tooltip(help);
  return pressed;
}

bool iconButton(Icon icon, std::string_view name, std::string_view help, bool on, bool enabled) {
  float side = ImGui::GetFrameHeight();
  bool pressed = surface(name, {side, side}, on ? Emphasis::On : Emphasis::Quiet, enabled);
  drawIcon(icon, lastItemBox().center(),
           !enabled                       ? color::kFaint
           : on || ImGui::IsItemHovered() ? color::kText
                                          : color::kDim);
  tooltip(help);
  return pressed;
}

bool checkbox(std::string_view title, bool value, std::string_view help) {
  // What follows `##` names a box that has no text.
  std::string_view shown = title.starts_with("##") ? "" : title;
  float height = ImGui::GetFrameHeight();
  std::string fitted = elided(shown, ImGui::GetContentRegionAvail().x - px(26));
  ImGui::PushStyleColor(ImGuiCol_ButtonActive, color::kHover);
  bool pressed =
      surface(title, {px(shown.empty() ? 20 : 26) + widthOf(fitted), height}, Emphasis::Quiet, true);
  ImGui::PopStyleColor();
  ImVec2 center = lastItemBox().min + ImVec2(px(9), std::floor(height / 2));
  ImVec2 half{px(7), px(7)};
  ImDrawList &list = *ImGui::GetWindowDrawList();
  if (value) {
    list.AddRectFilled(center - half, center + half, ImGui::GetColorU32(color::kAccent), px(3));
    drawIcon(Icon::Tick, center - ImVec2(0, 1), color::kPane);
  } else {
    list.AddRect(center - half, center + half, ImGui::GetColorU32(color::kFaint), px(3));
  }
  drawText(lastItemBox().min + ImVec2(px(23), ImGui::GetStyle().FramePadding.y), fitted, color::kText);
  tooltip(fitted == shown ? std::string(help) : cat(shown, '\n', help));
  return pressed;
}

bool listRow(size_t index, bool selected, float height) {
  ImGui::PushID(static_cast<int>(index));
  bool pressed = ImGui::Selectable("##row", selected, ImGuiSelectableFlags_DontClosePopups, {0, height});
  ImGui::PopID();
  return pressed;
}

std::vector<Option> optionsOf(Spellings names) {
  std::vector<Option> options;
  for (std::string_view name : names)
    options.push_back({std::string(name)});
  return options;
}

std::optional<size_t> segmented(std::string_view name, const std::vector<Option> &options, size_t current) {
  float width = takeItemWidth();
  float spare = width;
  for (const Option &option : options)
    spare -= widthOf(option.title);
  float padding = spare / static_cast<float>(options.size());
  if (padding < px(4))
    return picker(name, current < options.size() ? options[current].title : "", [&] { return options; });
  ImVec2 start = ImGui::GetCursorScreenPos();
  float height = ImGui::GetFrameHeight();
  ImGui::GetWindowDrawList()->AddRectFilled(start, start + ImVec2(width, height), color::kField, px(4));
  std::optional<size_t> chosen;
  float reached = 0;
  for (size_t index = 0; index < options.size(); ++index) {
    const Option &option = options[index];
    if (index > 0)
      ImGui::SameLine(0, 0);
    float from = std::round(reached);
    reached += widthOf(option.title) + padding;
    bool legal = option.illegal.empty();
    if (surface(cat(name, '/', option.title), {std::round(reached) - from, height},
                index == current ? Emphasis::On : Emphasis::Quiet, legal))
      chosen = index;
    drawCentered(lastItemBox(), option.title,
                 !legal             ? color::faded(color::kFaint, 170)
                 : index == current ? color::kText
                                    : color::kDim);
    tooltip(legal ? option.help : option.illegal);
  }
  return chosen;
}

std::optional<size_t> picker(std::string_view name, std::string_view shown,
                             const std::function<std::vector<Option>()> &options) {
  float width = takeItemWidth();
  ImVec2 start = ImGui::GetCursorScreenPos();
  float height = ImGui::GetFrameHeight();
  std::string id = hiddenLabel(name);
  if (surface(name, {width, height}, Emphasis::Normal, true))
    ImGui::OpenPopup(id.c_str());
  std::string fitted = elided(shown, width - px(27));
  drawText(start + ImGui::GetStyle().FramePadding, fitted, color::kText);
  drawIcon(Icon::Down, start + ImVec2(width - px(12), height / 2), ImGui::GetColorU32(color::kDim));
  tooltip(fitted == shown ? "" : shown);
  if (!ImGui::IsPopupOpen(id.c_str()))
    return std::nullopt;

  std::vector<Option> all = options();
  ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImVec2 size{width,
              std::min((static_cast<float>(all.size()) * height) + px(10), std::min(px(360), screen.y / 2))};
  for (const Option &option : all)
    size.x = std::min(std::max(size.x, widthOf(option.title) + px(32)), screen.x);
  bool below = start.y + height + size.y + px(2) <= screen.y;
  ImGui::SetNextWindowPos(
      {std::min(start.x, screen.x - size.x), below ? start.y + height + px(2) : start.y - size.y - px(2)});
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(8), px(8)));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(8), height - ImGui::GetFontSize()));
  std::optional<size_t> chosen;
  if (ImGui::BeginPopup(id.c_str(), ImGuiWindowFlags_NoMove)) {
    for (size_t index = 0; index < all.size(); ++index) {
      const Option &option = all[index];
      ImVec2 at = ImGui::GetCursorScreenPos();
      ImGui::BeginDisabled(!option.illegal.empty());
      if (listRow(index, option.title == shown)) {
        chosen = index;
        ImGui::CloseCurrentPopup();
      }
      if (option.title == shown)
        ImGui::SetItemDefaultFocus();
      drawText(at, option.title, color::kText);
      ImGui::EndDisabled();
      mark(cat(name, '/', option.title));
      tooltip(option.illegal.empty() ? option.help : option.illegal);
    }
    ImGui::EndPopup();
  }
  ImGui::PopStyleVar(2);
  return chosen;
}

bool textBox(std::string_view name, std::string &value, std::string_view hint, ImGuiInputTextFlags flags) {
  requestGlyphs(value);
  bool entered = ImGui::InputTextWithHint(hiddenLabel(name).c_str(), std::string(hint).c_str(), &value,
                                          flags | ImGuiInputTextFlags_EnterReturnsTrue);
  mark(name);
  return entered;
}

std::optional<std::string> field(std::string_view name, const std::string &value, std::string_view hint) {
  static std::map<ImGuiID, std::string> drafts;
  std::string id = hiddenLabel(name);
  auto draft = drafts.try_emplace(ImGui::GetID(id.c_str()), value).first;
  ImGui::InputTextWithHint(id.c_str(), std::string(hint).c_str(), &draft->second,
                           ImGuiInputTextFlags_AutoSelectAll);
  mark(name);
  if (ImGui::IsItemActive())
    return std::nullopt;
  std::string edited = std::move(drafts.extract(draft).mapped());
  return ImGui::IsItemDeactivated() && edited != value ? std::optional(edited) : std::nullopt;
}

bool slider(std::string_view name, double &value, std::optional<std::array<double, 2>> range, bool whole,
            std::string_view prefix) {
  constexpr double kWidestRange = 1e9;
  std::string id = hiddenLabel(name);
  std::string format = cat(prefix, whole ? "%.0f" : "%.4g");
  if (!range || !((*range)[1] >= (*range)[0]) ||
      std::abs((*range)[0]) + std::abs((*range)[1]) > kWidestRange) {
    float speed = whole ? 0.1F : static_cast<float>(std::clamp(std::abs(value), 0.5, 1e9) / 100);
    bool dragged =
        ImGui::DragScalar(id.c_str(), ImGuiDataType_Double, &value, speed, nullptr, nullptr, format.c_str());
    mark(name);
    return dragged;
  }
  auto [low, high] = *range;
  ImVec2 start = ImGui::GetCursorScreenPos();
  ImVec2 size{ImGui::CalcItemWidth(), ImGui::GetFrameHeight()};
  auto share =
      static_cast<float>(high > low && value > low ? std::min((value - low) / (high - low), 1.0) : 0);
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(start, start + size, color::kField, px(4));
  if (size.x * share >= 2)
    list.AddRectFilled(start, start + ImVec2(size.x * share, size.y), ImGui::GetColorU32(color::kSelected),
                       px(4));
  ImGui::PushStyleColor(ImGuiCol_FrameBg, ImU32{0});
  ImGui::PushStyleColor(ImGuiCol_FrameBgHovered, color::faded(color::kText, 16));
  ImGui::PushStyleColor(ImGuiCol_FrameBgActive, color::faded(color::kText, 16));
  ImGui::PushStyleVar(ImGuiStyleVar_GrabMinSize, 1);
  auto integer = static_cast<int>(std::isfinite(value) ? std::clamp(value, -kWidestRange, kWidestRange) : 0);
  bool changed =
      whole ? ImGui::SliderInt(id.c_str(), &integer, static_cast<int>(low), static_cast<int>(high),
                               cat(prefix, "%d").c_str())
            : ImGui::SliderScalar(id.c_str(), ImGuiDataType_Double, &value, &low, &high, format.c_str());
  ImGui::PopStyleVar();
  ImGui::PopStyleColor(3);
  mark(name);
  if (changed && whole)
    value = integer;
  return changed;
}

float stripHeight() { return ImGui::GetFrameHeight() + (2 * px(4)); }

void beginStrip(ImU32 fill) {
  ImVec2 origin = stripOrigins.emplace_back(ImGui::GetCursorScreenPos());
  ImVec2 end{ImGui::GetWindowPos().x + ImGui::GetWindowWidth(), origin.y + stripHeight()};
  ImGui::GetWindowDrawList()->AddRectFilled(origin, end, fill);
  ImGui::SetCursorScreenPos(origin + ImVec2(px(6), px(4)));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(4), 0));
  ImGui::BeginGroup();
}

void endStrip() {
  ImGui::EndGroup();
  ImGui::SetCursorScreenPos(stripOrigins.back());
  ImGui::Dummy({1, stripHeight()});
  ImGui::PopStyleVar();
  stripOrigins.pop_back();
}

void alignRight(float width) {
  ImGui::SameLine();
  ImVec2 at = ImGui::GetCursorScreenPos();
  ImGui::SetCursorScreenPos(
      {std::max(at.x, ImGui::GetWindowPos().x + ImGui::GetWindowWidth() - width - px(6)), at.y});
}

bool tab(std::string_view title, bool selected, bool focused, std::string_view count, ImU32 countTint) {
  float countWidth = count.empty() ? 0 : widthOf(count) + px(5);
  bool pressed = surface(cat("tab/", title), {widthOf(title) + countWidth + px(14), ImGui::GetFrameHeight()},
                         Emphasis::Quiet, true);
  Box box = lastItemBox();
  ImVec2 at = box.min + ImVec2(px(7), ImGui::GetStyle().FramePadding.y);
  drawText(at, title, selected || ImGui::IsItemHovered() ? color::kText : color::kDim);
  drawText(at + ImVec2(widthOf(title) + px(5), 0), count, countTint);
  if (selected)
    ImGui::GetWindowDrawList()->AddRectFilled({box.min.x + px(5), box.max.y + px(4) - px(2)},
                                              {box.max.x - px(5), box.max.y + px(4)},
                                              focused ? color::kAccent : color::kFaint);
  ImGui::SameLine();
  return pressed;
}

} // namespace texel
