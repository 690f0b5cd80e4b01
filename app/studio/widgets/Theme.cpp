#include "app/studio/widgets/Theme.h"

#include "app/model/editor/Utf8.h"
#include "compiler/core/support/Embedded.h"

namespace texel {

namespace embedded {
EmbeddedFiles fonts();
}

namespace {

float currentScale = 1;
std::vector<ImFont *> currentFonts;
/// Every character that was asked for and not found, and how many of them the fonts were last loaded with.
std::set<uint32_t> extraGlyphs;
size_t loadedGlyphs = 0;

using color::rgb;

// clang-format off
constexpr color::Palette kDark = {
    .pane = rgb(0x16181D), .chrome = rgb(0x1C1F26), .popup = rgb(0x21252D), .border = rgb(0x2B303A),
    .field = rgb(0x272B35), .hover = rgb(0x333946), .selected = rgb(0x2D4470), .selectedHover = rgb(0x37538A),
    .text = rgb(0xDADEE7), .dim = rgb(0x939BAC), .faint = rgb(0x5F6778), .accent = rgb(0x74A7FF),
    .error = rgb(0xF47983), .warning = rgb(0xE9BC6B), .good = rgb(0x7FD19A), .channels = color::kBrightChannels,
    .tokens = {rgb(0xC5CAD6), rgb(0x838B9C), rgb(0x6B7488), rgb(0xC99CF2), rgb(0x7FB2FF), rgb(0x62CFC5),
               rgb(0xE4E1DA), rgb(0xEBCB84), rgb(0xDC9BC0), rgb(0xF0A878), rgb(0xA5D48A)}};

constexpr color::Palette kLight = {
    .pane = rgb(0xFCFCFD), .chrome = rgb(0xF0F2F5), .popup = rgb(0xFFFFFF), .border = rgb(0xD5D9E0),
    .field = rgb(0xE4E7EC), .hover = rgb(0xD2D7DF), .selected = rgb(0xBBD3FA), .selectedHover = rgb(0xA7C5F7),
    .text = rgb(0x1C2230), .dim = rgb(0x525B6E), .faint = rgb(0x838B9B), .accent = rgb(0x1F62D0),
    .error = rgb(0xC22B3A), .warning = rgb(0x9A6400), .good = rgb(0x1B7F41),
    .channels = {rgb(0xC62F2F), rgb(0x1D8029), rgb(0x2359C9), rgb(0x4B5363)},
    .tokens = {rgb(0x2B3242), rgb(0x667084), rgb(0x788194), rgb(0x8036C2), rgb(0x1A5BC4), rgb(0x0B7A72),
               rgb(0x23211C), rgb(0x8A5D00), rgb(0xA83A7A), rgb(0xB24E0E), rgb(0x3A7A1A)}};
// clang-format on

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

ImU32 color::of(TokenKind kind) { return current.tokens[static_cast<size_t>(kind)]; }

ImU32 color::of(Severity severity) {
  return severity == Severity::Error ? kError : severity == Severity::Warning ? kWarning : kAccent;
}

float px(float length) { return std::round(length * currentScale); }

void requestGlyphs(std::string_view text) {
  // Each costs room in the atlas, three times over.
  constexpr size_t kMostGlyphs = 4000;
  for (size_t at = 0, next = 0; at < text.size() && extraGlyphs.size() < kMostGlyphs; at = next) {
    next = utf8::next(text, at);
    if (uint32_t code = utf8::decode(text.substr(at, next - at));
        code > 0x7F && code < 0xFFFD && !hasGlyph(code))
      extraGlyphs.insert(code);
  }
}

bool lacksGlyphs() { return loadedGlyphs != extraGlyphs.size(); }

void applyTheme(Gui &gui, float scale, bool light) {
  currentScale = scale;
  color::current = light ? kLight : kDark;
  loadedGlyphs = extraGlyphs.size();
  auto file = [](std::string_view name) { return findEmbedded(embedded::fonts(), name)->contents; };
  FontRequest requests[] = {{file("Inter-Regular"), px(15)},
                            {file("Inter-SemiBold"), px(15)},
                            {file("JetBrainsMono-Regular"), px(16)}};
  currentFonts = gui.setFonts(requests, extraGlyphs);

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
