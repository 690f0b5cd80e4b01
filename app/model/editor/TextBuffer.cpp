#include "app/model/editor/TextBuffer.h"

#include "app/model/editor/Utf8.h"
#include "compiler/core/support/Text.h"

#include <algorithm>
#include <atomic>
#include <llvm/Support/Unicode.h>

namespace texel {
namespace {

constexpr size_t kMaxUndoSteps = 10000;

uint64_t nextRevision() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

} // namespace

size_t columnAfter(std::string_view line, size_t at, size_t column) {
  if (line[at] == '\t')
    return (column / kTabWidth + 1) * kTabWidth;
  bool isWide = static_cast<uint8_t>(line[at]) >= 0xE0 &&
                llvm::sys::unicode::columnWidthUTF8(line.substr(at, utf8::next(line, at) - at)) == 2;
  return column + (isWide ? 2 : 1);
}

size_t columnOf(std::string_view line, size_t byte) {
  size_t column = 0;
  for (size_t at = 0; at < std::min(byte, line.size()); at = utf8::next(line, at))
    column = columnAfter(line, at, column);
  return column;
}

size_t byteAtColumn(std::string_view line, size_t column) {
  size_t at = 0;
  for (size_t reached = 0; at < line.size() && reached < column; at = utf8::next(line, at))
    reached = columnAfter(line, at, reached);
  return at;
}

void TextBuffer::reset(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  lines_.assign(lines.begin(), lines.end());
  undo_.clear();
  redo_.clear();
  revision_ = nextRevision();
}

TextPosition TextBuffer::clamp(TextPosition position) const {
  if (position.line >= lines_.size())
    return end();
  const std::string &text = lines_[position.line];
  position.byte = position.byte >= text.size() ? text.size() : utf8::previous(text, position.byte + 1);
  return position;
}

std::string TextBuffer::text(TextRange range) const {
  std::string text;
  for (size_t line = range.begin.line; line <= range.end.line; ++line) {
    size_t first = line == range.begin.line ? range.begin.byte : 0;
    bool last = line == range.end.line;
    text.append(lines_[line], first, last ? range.end.byte - first : std::string::npos);
    if (!last)
      text += '\n';
  }
  return text;
}

void TextBuffer::beginStep(Selection selection) {
  if (undo_.size() == kMaxUndoSteps)
    undo_.pop_front();
  undo_.push_back({selection, {}});
}

TextPosition TextBuffer::replace(TextRange range, std::string_view text) {
  if (undo_.empty())
    beginStep({range.begin, range.end});
  redo_.clear();
  return undo_.back().changes.emplace_back(apply(range, text)).inserted.end;
}

TextBuffer::Change TextBuffer::apply(TextRange range, std::string_view text) {
  Change change{{range.begin, {}}, this->text(range)};
  std::vector<std::string_view> pieces = split(text, '\n');
  std::string tail = lines_[range.end.line].substr(range.end.byte);
  lines_[range.begin.line].resize(range.begin.byte);
  lines_[range.begin.line] += pieces.front();
  auto after = lines_.erase(lines_.begin() + range.begin.line + 1, lines_.begin() + range.end.line + 1);
  std::vector<std::string> added(pieces.begin() + 1, pieces.end());
  lines_.insert(after, std::make_move_iterator(added.begin()), std::make_move_iterator(added.end()));
  size_t last = range.begin.line + pieces.size() - 1;
  change.inserted.end = {last, lines_[last].size()};
  lines_[last] += tail;
  revision_ = nextRevision();
  return change;
}

void TextBuffer::revert(std::deque<Step> &from, std::deque<Step> &to, Selection &selection) {
  while (!from.empty() && from.back().changes.empty())
    from.pop_back();
  if (from.empty())
    return;
  Step inverse{selection, {}};
  const Step &step = from.back();
  for (auto change = step.changes.rbegin(); change != step.changes.rend(); ++change)
    inverse.changes.push_back(apply(change->inserted, change->removed));
  selection = {clamp(step.selection.anchor), clamp(step.selection.cursor)};
  from.pop_back();
  to.push_back(std::move(inverse));
}

} // namespace texel
