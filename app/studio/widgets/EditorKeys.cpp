#include "app/studio/widgets/CodeView.h"

#include "app/model/editor/Utf8.h"

namespace texel {
namespace {

bool moveCursor(TextEditor &editor, const Keystroke &stroke, ptrdiff_t page) {
  auto [control, shift, alt] = stroke.modifiers;
  switch (stroke.key) {
  case Key::Left:
    editor.move(control ? Motion::WordLeft : Motion::Left, shift);
    return true;
  case Key::Right:
    editor.move(control ? Motion::WordRight : Motion::Right, shift);
    return true;
  case Key::Home:
    editor.move(control ? Motion::TextStart : Motion::LineStart, shift);
    return true;
  case Key::End:
    editor.move(control ? Motion::TextEnd : Motion::LineEnd, shift);
    return true;
  case Key::Up:
  case Key::Down:
    editor.moveLines(stroke.key == Key::Up ? -1 : 1, shift);
    return true;
  case Key::PageUp:
  case Key::PageDown:
    editor.moveLines(stroke.key == Key::PageUp ? -page : page, shift);
    return true;
  default:
    return false;
  }
}

bool edit(TextEditor &editor, const Keystroke &stroke) {
  switch (stroke.key) {
  case Key::None:
    editor.type(utf8::encode(stroke.character));
    return true;
  case Key::Enter:
    editor.newLine();
    return true;
  case Key::Backspace:
    editor.erase(stroke.modifiers.control ? Motion::WordLeft : Motion::Left);
    return true;
  case Key::Delete:
    editor.erase(stroke.modifiers.control ? Motion::WordRight : Motion::Right);
    return true;
  case Key::Tab:
    if (stroke.modifiers.shift)
      editor.outdent();
    else
      editor.indent();
    return true;
  default:
    return false;
  }
}

} // namespace

bool handleEditorKey(TextEditor &editor, const Keystroke &stroke, size_t pageLines, bool editable) {
  return moveCursor(editor, stroke, static_cast<ptrdiff_t>(pageLines)) || (editable && edit(editor, stroke));
}

} // namespace texel
