// Lines of text, with undo.
#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace texel {

/// Both count from 0.
struct TextPosition {
  size_t line = 0;
  size_t byte = 0;
  auto operator<=>(const TextPosition &) const = default;
};

struct TextRange {
  TextPosition begin;
  TextPosition end;
  bool empty() const { return begin == end; }
  bool operator==(const TextRange &) const = default;
};

struct Selection {
  TextPosition anchor;
  TextPosition cursor;
  TextRange range() const { return anchor < cursor ? TextRange{anchor, cursor} : TextRange{cursor, anchor}; }
  bool operator==(const Selection &) const = default;
};

constexpr size_t kTabWidth = 4;

/// The screen column after the character at byte `at`, which stands at `column`. East Asian ones take two.
size_t columnAfter(std::string_view line, size_t at, size_t column);
/// The screen column at which a byte of a line stands.
size_t columnOf(std::string_view line, size_t byte);
/// The first character boundary at or after a screen column.
size_t byteAtColumn(std::string_view line, size_t column);

class TextBuffer {
public:
  /// Replaces everything and forgets the history. Line ends must be LF.
  void reset(std::string_view text);

  size_t lineCount() const { return lines_.size(); }
  const std::string &line(size_t index) const { return lines_[index]; }
  TextPosition end() const { return {lines_.size() - 1, lines_.back().size()}; }
  /// The nearest character boundary in the text.
  TextPosition clamp(TextPosition position) const;
  std::string text(TextRange range) const;
  std::string text() const { return text({{}, end()}); }
  /// Grows with every change, undo included. No two buffers that hold a text share one.
  uint64_t revision() const { return revision_; }

  /// Starts what one undo takes back; undoing it brings back `selection`.
  void beginStep(Selection selection);
  /// Adds to the current step, and returns the end of the new text.
  TextPosition replace(TextRange range, std::string_view text);
  bool canUndo() const { return !undo_.empty(); }
  bool canRedo() const { return !redo_.empty(); }
  void undo(Selection &selection) { revert(undo_, redo_, selection); }
  void redo(Selection &selection) { revert(redo_, undo_, selection); }

private:
  struct Change {
    TextRange inserted;
    std::string removed;
  };
  struct Step {
    Selection selection;
    std::vector<Change> changes;
  };

  Change apply(TextRange range, std::string_view text);
  void revert(std::deque<Step> &from, std::deque<Step> &to, Selection &selection);

  std::vector<std::string> lines_ = {""};
  std::deque<Step> undo_;
  std::deque<Step> redo_;
  uint64_t revision_ = 0;
};

} // namespace texel
