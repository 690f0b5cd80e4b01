// A text with a cursor, and all that keys can do to it.
#pragma once

#include "app/model/editor/Search.h"
#include "compiler/core/support/Diagnostic.h"

namespace texel {

enum class Motion : uint8_t { Left, Right, WordLeft, WordRight, LineStart, LineEnd, TextStart, TextEnd };

class TextEditor {
public:
  const TextBuffer &buffer() const { return buffer_; }
  const Selection &selection() const { return selection_; }
  TextPosition cursor() const { return selection_.cursor; }
  std::string selectedText() const { return buffer_.text(selection_.range()); }

  /// Another text, with no history; the cursor stays as near as it can.
  void reset(std::string_view text);

  void select(Selection selection);
  void moveTo(TextPosition position, bool extend = false);
  void move(Motion motion, bool extend);
  /// Keeps the column across shorter lines.
  void moveLines(ptrdiff_t count, bool extend);
  void selectAll() { select({{}, buffer_.end()}); }
  void selectWord(TextPosition position);
  /// Widens the selection to whole lines, with the last one's end.
  void selectLines();

  /// One typed character. A word is undone as one; a closing brace takes its partner's indentation.
  void type(std::string_view character);
  /// Replaces the selection, as a paste does.
  void insert(std::string_view text);
  /// Replaces a range as one step, and leaves the cursor after it.
  void replace(TextRange range, std::string_view text);
  /// Makes them as one step, and keeps the cursor on its text.
  void apply(const std::vector<TextChange> &changes);
  /// Deletes the selection, or else as far as the motion goes.
  void erase(Motion motion);
  void newLine();
  /// Indents the selected lines, or else moves the text after the cursor to the next stop.
  void indent();
  void outdent();
  void toggleComment();
  void duplicateLines();
  void shiftLines(bool down);
  /// Returns how many there were.
  size_t replaceAll(const Query &query, std::string_view replacement);
  /// Selects the next match, going round the end.
  bool findNext(const Query &query, bool backward);
  void undo();
  void redo();

private:
  TextPosition destination(Motion motion) const;
  /// The first and last line that the selection has text on.
  std::pair<size_t, size_t> selectedLines() const;
  /// Replaces bytes within a line, keeping the selection on its text.
  void editLine(size_t line, size_t begin, size_t length, std::string_view text);

  TextBuffer buffer_;
  Selection selection_;
  std::optional<size_t> wantedColumn_;
  /// Whether the next typed character joins the last undo step.
  bool typing_ = false;
};

} // namespace texel
