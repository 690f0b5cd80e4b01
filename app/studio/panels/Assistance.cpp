// The editor's hover and completion.
#include "app/studio/panels/Panels.h"

namespace texel {
namespace {

constexpr size_t kVisibleCompletions = 9;

void drawHover(Ui &ui, TextPosition at, ImVec2 place) {
  const Document &document = ui.work.session.document;
  std::optional<Token> token = tokenAt(ui.editor().buffer().line(at.line), at.byte, document.syntax());
  if (!token)
    return;
  const Hover *hover = token->kind != TokenKind::Comment && token->kind != TokenKind::Punctuation
                           ? ui.work.assistant.hoverAt(document, {at.line, token->begin})
                           : nullptr;
  std::vector<Diagnostic> problems;
  for (const Diagnostic &problem : ui.problems)
    if (std::optional<TextRange> range = rangeOf(ui, problem.location);
        range && range->begin == TextPosition{at.line, token->begin})
      problems.push_back({problem.severity, {}, problem.message, problem.fixes});
  if (hover == nullptr && problems.empty())
    return;

  float width = std::min(px(520), ImGui::GetIO().DisplaySize.x - place.x - px(16));
  ImGui::SetNextWindowPos(place);
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(width);
  for (const Diagnostic &problem : problems) {
    text(problem.message, color::of(problem.severity));
    if (!problem.fixes.empty())
      text(cat(problem.fixes.front().title, "   Ctrl+."), color::kAccent);
  }
  if (hover != nullptr) {
    {
      UseFont font(Font::Code);
      if (widthOf(hover->title) < width - px(10)) {
        ImGui::Dummy({widthOf(hover->title), codeCell().y});
        drawCodeLine(lastItemBox().min, hover->title, Syntax::Mlir);
      } else {
        text(hover->title);
      }
    }
    mark(cat("hover/", hover->title), {place, place + ImGui::GetWindowSize()});
    if (!hover->text.empty())
      text(hover->text, color::kDim);
    if (token->kind == TokenKind::Value && hover->title.find("memref<") == std::string::npos)
      text("Ctrl+click to see it as a picture", color::kFaint);
  }
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void drawCompletions(Ui &ui, ImVec2 caret) {
  constexpr TokenKind kColors[] = {TokenKind::Value,   TokenKind::Operation, TokenKind::Type,
                                   TokenKind::Keyword, TokenKind::Symbol,    TokenKind::String};
  Assistant &assistant = ui.work.assistant;
  const std::vector<Completion> &all = assistant.completions();
  size_t count = std::min(all.size(), kVisibleCompletions);
  size_t first = assistant.highlighted() < count ? 0 : assistant.highlighted() + 1 - count;
  ImVec2 screen = ImGui::GetIO().DisplaySize;
  float row = ImGui::GetFrameHeight();
  ImVec2 size{px(460), (static_cast<float>(count) * row) + px(8)};
  bool below = caret.y + px(20) + size.y < screen.y;
  ImVec2 at{std::clamp(caret.x - px(40), 0.0F, std::max(screen.x - size.x, 0.0F)),
            below ? caret.y + px(20) : caret.y - size.y - px(2)};
  ImGui::SetNextWindowPos(at);
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleColor(ImGuiCol_WindowBg, color::kPopup);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(6));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(4), px(4)));
  ImGui::Begin("completions", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                   ImGuiWindowFlags_NoScrollWithMouse);
  std::optional<size_t> clicked;
  for (size_t index = first; index < first + count; ++index) {
    ImVec2 corner = at + ImVec2(px(4), px(4) + (static_cast<float>(index - first) * row));
    Box box{corner, corner + ImVec2(size.x - px(8), row)};
    bool hovered = ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(box.min, box.max);
    if (index == assistant.highlighted() || hovered)
      ImGui::GetWindowDrawList()->AddRectFilled(box.min, box.max, hovered ? color::kHover : color::kSelected,
                                                px(4));
    if (hovered && ImGui::IsMouseClicked(0))
      clicked = index;
    mark(cat("completion/", all[index].label), box);
    float used = 0;
    {
      UseFont font(Font::Code);
      std::string title = elided(all[index].label, size.x - px(24));
      drawText(corner + ImVec2(px(6), px(3)), title,
               color::of(kColors[static_cast<size_t>(all[index].kind)]));
      used = widthOf(title);
    }
    std::string detail = elided(all[index].detail, size.x - used - px(40));
    drawText({box.max.x - widthOf(detail) - px(6), corner.y + px(3)}, detail, color::kDim);
  }
  if (ImGui::IsWindowHovered())
    assistant.moveHighlight(-static_cast<ptrdiff_t>(ImGui::GetIO().MouseWheel));
  ImGui::End();
  ImGui::PopStyleVar(3);
  ImGui::PopStyleColor();
  if (clicked)
    assistant.accept(*clicked, ui.editor());
}

/// Whether the cursor is at the end of a name that completion knows about.
bool endsName(const TextEditor &editor, Syntax syntax) {
  TextPosition cursor = editor.cursor();
  std::optional<Token> token = tokenAt(editor.buffer().line(cursor.line), cursor.byte - 1, syntax);
  return token && token->end == cursor.byte && token->kind != TokenKind::Comment &&
         token->kind != TokenKind::Number && token->kind != TokenKind::String &&
         token->kind != TokenKind::Punctuation;
}

} // namespace

bool handleCompletionKey(Ui &ui, const Keystroke &stroke) {
  Assistant &assistant = ui.work.assistant;
  TextEditor &editor = ui.editor();
  bool shown = !assistant.completions().empty() && stroke.modifiers == Modifiers{};
  if (shown && (stroke.key == Key::Up || stroke.key == Key::Down)) {
    assistant.moveHighlight(stroke.key == Key::Up ? -1 : 1);
    return true;
  }
  // A list that came up by itself must not take the Enter that ends a line.
  if (shown && (stroke.key == Key::Tab || (stroke.key == Key::Enter && assistant.invited()))) {
    assistant.accept(assistant.highlighted(), editor);
    return true;
  }
  bool continues = stroke.key == Key::None || (stroke.key == Key::Backspace && assistant.completing());
  if (continues)
    handleEditorKey(editor, stroke, 0, true);
  if (continues && endsName(editor, ui.work.session.document.syntax()))
    assistant.requestCompletions(ui.work.session.document, false);
  else
    assistant.dismiss();
  return continues || (shown && stroke.key == Key::Escape);
}

void drawAssistance(Ui &ui, const CodeEvents &events) {
  TextPosition cursor = ui.editor().cursor();
  const std::string &line = ui.editor().buffer().line(cursor.line);
  if (!ui.work.assistant.completions().empty()) {
    drawCompletions(ui, events.caret);
  } else if (ui.source.explaining && !line.empty()) {
    bool afterWord = cursor.byte > 0 && !isWordByte(line[cursor.byte]) && isWordByte(line[cursor.byte - 1]);
    drawHover(ui, {cursor.line, cursor.byte - (afterWord ? 1 : 0)}, events.caret + ImVec2(0, px(20)));
  } else if (events.hovered && pointerRests()) {
    drawHover(ui, ui.editor().buffer().clamp(*events.hovered),
              ImGui::GetMousePos() + ImVec2(-px(12), px(16)));
  }
}

} // namespace texel
