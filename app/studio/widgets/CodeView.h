// Shows a TextEditor's text, and lets the pointer select in it. Only the visible lines cost anything.
#pragma once

#include "app/model/editor/Rows.h"
#include "app/model/editor/TextEditor.h"
#include "app/studio/widgets/Widgets.h"

namespace texel {

/// The size of one character of code; the code font must be current.
ImVec2 codeCell();
/// Draws one highlighted line whose column 0 is at `origin`, within the current clip rectangle.
void drawCodeLine(ImVec2 origin, std::string_view line, Syntax syntax);

struct LineNote {
  std::string text;
  ImU32 tint = color::kDim;
  /// Whether it must be in view, even over the end of a long line.
  bool pinned = false;
};

/// What a CodeView draws besides the text.
struct CodeStyle {
  Syntax syntax = Syntax::Mlir;
  bool focused = false;
  /// A line's background, or 0.
  std::function<ImU32(size_t line)> tint;
  std::function<LineNote(size_t line)> note;
  /// In order.
  std::span<const TextRange> highlights;
  std::vector<std::pair<TextRange, Severity>> underlines;
  bool wraps = false;
};

struct CodeEvents {
  /// The character under the pointer.
  std::optional<TextPosition> hovered;
  bool clicked = false;
  bool wantsMenu = false;
  /// The top left of the cursor, on the screen.
  ImVec2 caret;
};

class CodeView {
public:
  /// Fills the rest of the window.
  CodeEvents draw(const char *name, TextEditor &editor, const CodeStyle &style);

  /// These lines start folded. A click on one, or the cursor in it, opens it.
  void setFolds(std::vector<Fold> folds) {
    folds_ = std::move(folds);
    arranged_ = {};
  }
  /// Scrolls to a line if it is out of view.
  void reveal(size_t line) { reveal_ = line; }
  /// The view follows the cursor, but not to where it is now.
  void ignoreCursor(const TextEditor &editor) { followed_ = editor.selection(); }
  /// Scrolls so that a line is the first in view.
  void startAt(size_t line) { start_ = line; }
  size_t firstLine() const { return firstLine_; }
  size_t pageLines() const { return pageLines_; }
  /// Up and down by the rows of wrapped lines. True if it took the key.
  bool moveByRows(TextEditor &editor, const Keystroke &stroke) const;

private:
  struct Geometry;

  const Fold *foldAt(size_t line) const;
  void unfold(size_t line);
  void arrange(const TextBuffer &buffer, Syntax syntax, size_t width);
  void handlePointer(TextEditor &editor, const Geometry &geometry, CodeEvents &events);
  void scroll(const TextEditor &editor, const Geometry &geometry);
  ImVec2 placeOf(const TextBuffer &buffer, TextPosition position, const Geometry &geometry) const;
  void drawGutter(const char *name, const TextEditor &editor, size_t row, const CodeStyle &style,
                  const Geometry &geometry) const;
  void drawRow(const TextEditor &editor, size_t row, const CodeStyle &style, const Geometry &geometry) const;
  void drawCursor(const TextEditor &editor, Syntax syntax, const Geometry &geometry) const;

  std::vector<Fold> folds_;
  std::optional<size_t> reveal_;
  Selection followed_;
  std::optional<size_t> start_;
  Rows rows_;
  /// The revision and the width that `rows_` are for.
  std::pair<uint64_t, size_t> arranged_;
  /// For each line of a shader, whether it starts within a comment.
  std::vector<bool> inComment_;
  size_t firstLine_ = 0;
  size_t pageLines_ = 20;
  int clicks_ = 0;
  double clickTime_ = 0;
};

/// Moves the cursor or edits the text. Keys that a menu lists are not among these. True if it took the key.
bool handleEditorKey(TextEditor &editor, const Keystroke &stroke, size_t pageLines, bool editable);

} // namespace texel
