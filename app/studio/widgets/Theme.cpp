#include "app/studio/widgets/Theme.h"

#include "compiler/core/support/Embedded.h"

namespace texel {

namespace embedded {
EmbeddedFiles fonts();
}

namespace {

float currentScale = 1;
std::vector<ImFont *> currentFonts;

void setColors(ImGuiStyle &style) {
  using namespace color;
  auto set = [&](ImU32 value, std::initializer_list<ImGuiCol> slots) {
    for (ImGuiCol slot : slots)
      style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(value);
  };
  // Panes show the colour that the window is cleared to, which costs no blending.
  set(0, {ImGuiCol_WindowBg, ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_BorderShadow,
          ImGuiCol_MenuBarBg, ImGuiCol_TableRowBg});
  set(kText, {ImGuiCol_Text});
  set(kFaint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
  set(kPopup, {ImGuiCol_PopupBg});
  set(kChrome, {ImGuiCol_TableHeaderBg, ImGuiCol_TableRowBgAlt});
  set(kBorder, {ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  set(kField, {ImGuiCol_FrameBg, ImGuiCol_Button});
  set(kHover, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
               ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab, ImGuiCol_Border, ImGuiCol_Separator});
  set(kSelected, {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive});
  set(kAccent, {ImGuiCol_CheckMark, ImGuiCol_NavHighlight, ImGuiCol_PlotHistogram});
  set(faded(kAccent, 90), {ImGuiCol_TextSelectedBg});
  set(0, {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  // Dear ImGui would fade this in over many frames; dialogs draw their own shade.
  set(0, {ImGuiCol_ModalWindowDimBg});
}

} // namespace

ImU32 color::of(TokenKind kind) {
  constexpr ImU32 kByKind[] = {rgb(0xC5CAD6), rgb(0x838B9C), rgb(0x6B7488), rgb(0xC99CF2),
                               rgb(0x7FB2FF), rgb(0x62CFC5), rgb(0xE4E1DA), rgb(0xEBCB84),
                               rgb(0xDC9BC0), rgb(0xF0A878), rgb(0xA5D48A)};
  return kByKind[static_cast<size_t>(kind)];
}

ImU32 color::of(Severity severity) {
  return severity == Severity::Error ? kError : severity == Severity::Warning ? kWarning : kAccent;
}

float px(float length) { return std::round(length * currentScale); }

void applyTheme(Gui &gui, float scale) {
  currentScale = scale;
  auto file = [](std::string_view name) { return findEmbedded(embedded::fonts(), name)->contents; };
  FontRequest requests[] = {{file("Inter-Regular"), px(15)},
                            {file("Inter-SemiBold"), px(15)},
                            {file("JetBrainsMono-Regular"), px(16)}};
  currentFonts = gui.setFonts(requests);

  ImGuiStyle &style = ImGui::GetStyle() = ImGuiStyle();
  style.WindowPadding = {px(10), px(8)};
  style.FramePadding = {px(8), px(4)};
  style.ItemSpacing = {px(6), px(4)};
  style.ItemInnerSpacing = {px(6), px(4)};
  style.CellPadding = {px(6), px(2)};
  style.ScrollbarSize = px(10);
  style.GrabMinSize = px(12);
  style.WindowBorderSize = style.ChildBorderSize = 0;
  style.FrameRounding = style.GrabRounding = px(4);
  style.PopupRounding = style.ScrollbarRounding = px(6);
  style.WindowMinSize = {1, 1};
  style.DisplaySafeAreaPadding = {0, 0};
  style.DisabledAlpha = 0.4F;
  setColors(style);
}

UseFont::UseFont(Font font) { pushFont(currentFonts[static_cast<size_t>(font)]); }

} // namespace texel
