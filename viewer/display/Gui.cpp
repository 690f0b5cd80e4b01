#include "viewer/display/Gui.h"

#include "compiler/core/support/Files.h"
#include "viewer/display/SystemFonts.h"

#include <algorithm>
#include <cstring>
#include <utility>

// Of Dear ImGui's versions, 1.87 changed how input arrives, 1.91.1 the clipboard, 1.92 the fonts, and
// 1.92.8 the order of a stroke's arguments.
#if IMGUI_VERSION_NUM < 19200 && __has_include(<imgui_freetype.h>)
#include <imgui_freetype.h>
#define TEXEL_FREETYPE_BUILDER
#endif

namespace texel {
namespace {

constexpr Key letter(char code) { return static_cast<Key>(code); }

// clang-format off
/// The keys that Dear ImGui's own controls use.
constexpr std::pair<Key, ImGuiKey> kKeys[] = {
    {Key::Tab, ImGuiKey_Tab}, {Key::Left, ImGuiKey_LeftArrow}, {Key::Right, ImGuiKey_RightArrow},
    {Key::Up, ImGuiKey_UpArrow}, {Key::Down, ImGuiKey_DownArrow}, {Key::PageUp, ImGuiKey_PageUp},
    {Key::PageDown, ImGuiKey_PageDown}, {Key::Home, ImGuiKey_Home}, {Key::End, ImGuiKey_End},
    {Key::Insert, ImGuiKey_Insert}, {Key::Delete, ImGuiKey_Delete}, {Key::Backspace, ImGuiKey_Backspace},
    {Key::Space, ImGuiKey_Space}, {Key::Enter, ImGuiKey_Enter}, {Key::Escape, ImGuiKey_Escape},
    {letter('A'), ImGuiKey_A}, {letter('C'), ImGuiKey_C}, {letter('V'), ImGuiKey_V},
    {letter('X'), ImGuiKey_X}, {letter('Y'), ImGuiKey_Y}, {letter('Z'), ImGuiKey_Z}};

/// Latin, Greek, Cyrillic, punctuation, arrows, mathematics and the replacement character.
constexpr ImWchar kGlyphs[] = {0x20, 0x17F, 0x391, 0x3C9, 0x400, 0x45F, 0x2010, 0x2027, 0x2190, 0x2195,
                               0x2202, 0x2265, 0xFFFD, 0xFFFD, 0};
// clang-format on

#if IMGUI_VERSION_NUM < 18700
void prepareInput(ImGuiIO &io) {
  for (auto [key, own] : kKeys)
    io.KeyMap[own] = static_cast<int>(key);
}
void setKey(ImGuiIO &io, Key key, bool down) { io.KeysDown[static_cast<int>(key)] = down; }
void setPointer(ImGuiIO &io, PointerMove move) { io.MousePos = {move.x, move.y}; }
void setButton(ImGuiIO &io, PointerButton button) { io.MouseDown[button.button] = button.down; }
void addScroll(ImGuiIO &io, Scroll scroll) {
  io.MouseWheelH += scroll.x;
  io.MouseWheel += scroll.y;
}
void setModifiers(ImGuiIO &io, Modifiers modifiers) {
  io.KeyCtrl = modifiers.control;
  io.KeyShift = modifiers.shift;
  io.KeyAlt = modifiers.alt;
}
#else
void prepareInput(ImGuiIO &io) { io.ConfigInputTrickleEventQueue = false; }
void setKey(ImGuiIO &io, Key key, bool down) {
  for (auto [known, own] : kKeys)
    if (known == key)
      io.AddKeyEvent(own, down);
}
void setPointer(ImGuiIO &io, PointerMove move) { io.AddMousePosEvent(move.x, move.y); }
void setButton(ImGuiIO &io, PointerButton button) { io.AddMouseButtonEvent(button.button, button.down); }
void addScroll(ImGuiIO &io, Scroll scroll) { io.AddMouseWheelEvent(scroll.x, scroll.y); }
void setModifiers(ImGuiIO &io, Modifiers modifiers) {
  io.AddKeyEvent(ImGuiMod_Ctrl, modifiers.control);
  io.AddKeyEvent(ImGuiMod_Shift, modifiers.shift);
  io.AddKeyEvent(ImGuiMod_Alt, modifiers.alt);
}
#endif

/// In 1.86 only Space presses a control, and people try Enter first.
Key ownKeyFor(Key key, const ImGuiIO &io) {
  return key == Key::Enter && !io.WantTextInput ? Key::Space : key;
}

} // namespace

Gui::Gui(Window &window) : window_(window) {
  ImGui::CreateContext();
  ImGuiIO &io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset | ImGuiBackendFlags_HasMouseCursors;
  io.UserData = this;
  prepareInput(io);
  auto paste = [](auto *) {
    auto &gui = *static_cast<Gui *>(ImGui::GetIO().UserData);
    gui.clipboard_ = gui.window_.clipboard();
    return gui.clipboard_.c_str();
  };
  auto copy = [](auto *, const char *text) {
    static_cast<Gui *>(ImGui::GetIO().UserData)->window_.setClipboard(text);
  };
#if IMGUI_VERSION_NUM < 19110
  io.GetClipboardTextFn = paste;
  io.SetClipboardTextFn = copy;
#else
  ImGui::GetPlatformIO().Platform_GetClipboardTextFn = paste;
  ImGui::GetPlatformIO().Platform_SetClipboardTextFn = copy;
#endif
}

Gui::~Gui() { ImGui::DestroyContext(); }

std::vector<ImFont *> Gui::setFonts(std::span<const FontRequest> requests, const std::set<uint32_t> &extra) {
  ImFontAtlas &atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
#ifdef TEXEL_FREETYPE_BUILDER
  atlas.FontBuilderIO = ImGuiFreeType::GetBuilderForFreeType();
  config.FontBuilderFlags = ImGuiFreeTypeBuilderFlags_LightHinting;
#endif
  ranges_.clear();
  auto add = [&](std::string_view file, int index, float pixels, const ImWchar *ranges) {
    config.FontNo = index;
    config.MergeMode = ranges != kGlyphs;
    return atlas.AddFontFromMemoryTTF(const_cast<char *>(file.data()), static_cast<int>(file.size()), pixels,
                                      &config, ranges);
  };
  auto rangesOf = [&](const auto &characters) {
    std::vector<ImWchar> &ranges = ranges_.emplace_back();
    for (uint32_t character : characters)
      ranges.insert(ranges.end(), 2, static_cast<ImWchar>(character));
    ranges.push_back(0);
    return ranges.data();
  };
  std::vector<SystemFont> fallbacks = fontsFor(extra);
  for (const SystemFont &font : fallbacks)
    if (auto [file, isNew] = fontFiles_.try_emplace(font.path); isNew)
      file->second = readFile(font.path);
  std::vector<ImFont *> fonts;
  for (const FontRequest &request : requests) {
    fonts.push_back(add(request.file, 0, request.pixels, kGlyphs));
    if (!extra.empty())
      add(request.file, 0, request.pixels, rangesOf(extra));
    for (const SystemFont &font : fallbacks)
      add(fontFiles_.at(font.path), font.index, request.pixels, rangesOf(font.characters));
  }
  return fonts;
}

bool hasGlyph(uint32_t character) {
#if IMGUI_VERSION_NUM < 19200
  return ImGui::GetFont()->FindGlyphNoFallback(static_cast<ImWchar>(character)) != nullptr;
#else
  return ImGui::GetFontBaked()->IsGlyphLoaded(static_cast<ImWchar>(character));
#endif
}

Image Gui::atlas() {
  unsigned char *pixels = nullptr;
  int width = 0;
  int height = 0;
  ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&pixels, &width, &height);
  ImGui::GetIO().Fonts->SetTexID(textureNumbered(kAtlasTexture));
  Image image = zeroImage(Format::R8, ImageKind::Plain, {height, width});
  std::memcpy(image.bytes.data(), pixels, image.bytes.size());
  return image;
}

bool Gui::feed(const InputEvent &event, bool first, FrameInput &input) {
  ImGuiIO &io = ImGui::GetIO();
  const auto *stroke = std::get_if<Keystroke>(&event);
  if (const auto *move = std::get_if<PointerMove>(&event)) {
    setPointer(io, *move);
  } else if (const auto *scroll = std::get_if<Scroll>(&event)) {
    setModifiers(io, scroll->modifiers);
    addScroll(io, *scroll);
  } else if (!first) {
    return false;
  } else if (stroke != nullptr) {
    setModifiers(io, stroke->modifiers);
    input.keystrokes.push_back(*stroke);
    if (stroke->key == Key::None)
      io.AddInputCharacter(stroke->character);
    else
      setKey(io, pressed_ = ownKeyFor(stroke->key, io), true);
    quietFrames_ = stroke->key == Key::None || stroke->key == Key::Space ? 0 : 3;
  } else if (const auto *button = std::get_if<PointerButton>(&event)) {
    setModifiers(io, button->modifiers);
    setButton(io, *button);
    quietFrames_ = button->down ? 1 : 3;
  } else {
    input.droppedFiles = std::get<FileDrop>(event).paths;
  }
  return true;
}

FrameInput Gui::beginFrame(PixelSize size, bool navigate) {
  ImGuiIO &io = ImGui::GetIO();
  FrameInput input;
  if (pressed_ != Key::None) {
    setKey(io, std::exchange(pressed_, Key::None), false);
    setModifiers(io, {});
  } else if (quietFrames_ > 0 && !window_.events().empty()) {
    --quietFrames_;
  } else {
    quietFrames_ = std::max(quietFrames_ - 1, 0);
    std::deque<InputEvent> &events = window_.events();
    for (bool first = true, more = true; more && !events.empty() && feed(events.front(), first, input);
         first = false) {
      more = std::holds_alternative<PointerMove>(events.front()) ||
             std::holds_alternative<Scroll>(events.front());
      events.pop_front();
    }
  }
  auto now = std::chrono::steady_clock::now();
  io.DeltaTime = std::max(std::chrono::duration<float>(now - std::exchange(lastFrame_, now)).count(), 1e-5F);
  io.DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
  io.ConfigFlags = navigate ? ImGuiConfigFlags_NavEnableKeyboard : ImGuiConfigFlags_None;
  ImGui::NewFrame();
  return input;
}

const ImDrawData &Gui::endFrame() {
  ImGui::Render();
  ImGuiMouseCursor cursor = ImGui::GetMouseCursor();
  window_.setPointer(cursor == ImGuiMouseCursor_TextInput  ? Pointer::Text
                     : cursor == ImGuiMouseCursor_Hand     ? Pointer::Hand
                     : cursor == ImGuiMouseCursor_ResizeEW ? Pointer::ResizeX
                     : cursor == ImGuiMouseCursor_ResizeNS ? Pointer::ResizeY
                                                           : Pointer::Arrow);
  return *ImGui::GetDrawData();
}

// ImTextureID is a pointer in some versions and an integer in others.
// NOLINTNEXTLINE(performance-no-int-to-ptr)
ImTextureID textureNumbered(size_t number) { return (ImTextureID)number; }
size_t textureOf(const ImDrawCmd &command) { return (size_t)command.GetTexID(); }

void beginPaddedChild(const char *name, ImVec2 size) {
#if IMGUI_VERSION_NUM < 19000
  ImGui::BeginChild(name, size, false, ImGuiWindowFlags_AlwaysUseWindowPadding);
#else
  ImGui::BeginChild(name, size, ImGuiChildFlags_AlwaysUseWindowPadding);
#endif
}

void strokePath(ImDrawList &list, ImU32 color, float thickness) {
#if IMGUI_VERSION_NUM < 19280
  list.PathStroke(color, ImDrawFlags_None, thickness);
#else
  list.PathStroke(color, thickness);
#endif
}

void pushFont(ImFont *font) {
#if IMGUI_VERSION_NUM < 19200
  ImGui::PushFont(font);
#else
  ImGui::PushFont(font, font->LegacySize);
#endif
}

} // namespace texel
