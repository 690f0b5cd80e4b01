#include "app/model/editor/TextEditor.h"

#include "app/model/editor/Highlight.h"
#include "app/model/editor/Utf8.h"

#include <algorithm>

namespace texel {
namespace {

constexpr std::string_view kIndent = "  ";

size_t indentOf(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

enum class ByteClass : uint8_t { Space, Word, Other };

ByteClass classOf(char byte) {
  if (byte == ' ' || byte == '\t')
    return ByteClass::Space;
  return isWordByte(byte) || byte == '%' ? ByteClass::Word : ByteClass::Other;
}

size_t skipForward(std::string_view line, size_t at, ByteClass kind) {
  while (at < line.size() && classOf(line[at]) == kind)
    ++at;
  return at;
}

size_t skipBack(std::string_view line, size_t at, ByteClass kind) {
  while (at > 0 && classOf(line[at - 1]) == kind)
    --at;
  return at;
}

} // namespace

void TextEditor::reset(std::string_view text) {
  buffer_.reset(text);
  moveTo(cursor());
}

void TextEditor::select(Selection selection) {
  selection_ = {buffer_.clamp(selection.anchor), buffer_.clamp(selection.cursor)};
  wantedColumn_.reset();
  typing_ = false;
}

void TextEditor::moveTo(TextPosition position, bool extend) {
  select({extend ? selection_.anchor : position, position});
}

TextPosition TextEditor::destination(Motion motion) const {
  auto [row, byte] = cursor();
  const std::string &line = buffer_.line(row);
  switch (motion) {
  case Motion::Left:
  case Motion::WordLeft:
    if (byte == 0)
      return row == 0 ? cursor() : TextPosition{row - 1, buffer_.line(row - 1).size()};
    if (motion == Motion::Left)
      return {row, utf8::previous(line, byte)};
    byte = skipBack(line, byte, ByteClass::Space);
    return {row, byte == 0 ? 0 : skipBack(line, byte, classOf(line[byte - 1]))};
  case Motion::Right:
  case Motion::WordRight:
    if (byte == line.size())
      return buffer_.clamp({row + 1, 0});
    if (motion == Motion::Right)
      return {row, utf8::next(line, byte)};
    byte = skipForward(line, byte, ByteClass::Space);
    return {row, skipForward(line, byte, classOf(line[byte]))};
  case Motion::LineStart:
    return {row, byte == indentOf(line) ? 0 : indentOf(line)};
  case Motion::LineEnd:
    return {row, line.size()};
  case Motion::TextStart:
    return {};
  case Motion::TextEnd:
    break;
  }
  return buffer_.end();
}

void TextEditor::move(Motion motion, bool extend) {
  TextRange range = selection_.range();
  if (!extend && !range.empty() && (motion == Motion::Left || motion == Motion::Right))
    moveTo(motion == Motion::Left ? range.begin : range.end);
  else
    moveTo(destination(motion), extend);
}

void TextEditor::moveLines(ptrdiff_t count, bool extend) {
  size_t column = wantedColumn_.value_or(columnOf(buffer_.line(cursor().line), cursor().byte));
  ptrdiff_t line = static_cast<ptrdiff_t>(cursor().line) + count;
  if (line < 0)
    moveTo({}, extend);
  else if (static_cast<size_t>(line) >= buffer_.lineCount())
    moveTo(buffer_.end(), extend);
  else
    moveTo({static_cast<size_t>(line), byteAtColumn(buffer_.line(line), column)}, extend);
  wantedColumn_ = column;
}

void TextEditor::selectWord(TextPosition position) {
  auto [row, byte] = buffer_.clamp(position);
  const std::string &line = buffer_.line(row);
  bool endsWord = byte > 0 && classOf(line[byte - 1]) == ByteClass::Word;
  ByteClass kind = endsWord ? ByteClass::Word : classOf(line[byte]);
  select({{row, skipBack(line, byte, kind)}, {row, skipForward(line, byte, kind)}});
}

std::pair<size_t, size_t> TextEditor::selectedLines() const {
  auto [begin, end] = selection_.range();
  return {begin.line, end.line > begin.line && end.byte == 0 ? end.line - 1 : end.line};
}

void TextEditor::selectLines() {
  auto [first, last] = selectedLines();
  select({{first, 0}, {last + 1, 0}});
}

void TextEditor::type(std::string_view character) {
  if (!typing_)
    buffer_.beginStep(selection_);
  moveTo(buffer_.replace(selection_.range(), character));
  TextPosition typed{cursor().line, cursor().byte - 1};
  if (character == "}" && indentOf(buffer_.line(typed.line)) == typed.byte)
    if (auto pair = matchBracket(buffer_, typed, Syntax::Mlir)) {
      const std::string &opener = buffer_.line(pair->second.line);
      editLine(typed.line, 0, typed.byte, opener.substr(0, indentOf(opener)));
    }
  typing_ = character != " ";
}

void TextEditor::apply(const std::vector<TextChange> &changes) {
  if (changes.empty())
    return;
  buffer_.beginStep(selection_);
  TextPosition at = cursor();
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    TextRange range{buffer_.clamp({change->line - 1, change->column - 1}),
                    buffer_.clamp({change->line - 1, change->endColumn - 1})};
    TextPosition end = buffer_.replace(range, change->text);
    if (at.line > range.end.line)
      at.line += end.line - range.end.line;
    else if (at >= range.end)
      at = {end.line, end.byte + at.byte - range.end.byte};
    else if (at > range.begin)
      at = std::min(at, end);
  }
  moveTo(at);
}

void TextEditor::insert(std::string_view text) { replace(selection_.range(), normalizeText(text)); }

void TextEditor::replace(TextRange range, std::string_view text) {
  range = {buffer_.clamp(range.begin), buffer_.clamp(range.end)};
  if (range.empty() && text.empty())
    return;
  buffer_.beginStep(selection_);
  moveTo(buffer_.replace(range, text));
}

void TextEditor::erase(Motion motion) {
  Selection doomed = selection_;
  if (doomed.range().empty()) {
    doomed.cursor = destination(motion);
    std::string_view before = std::string_view(buffer_.line(cursor().line)).substr(0, cursor().byte);
    if (motion == Motion::Left && !before.empty() && before.find_first_not_of(' ') == std::string_view::npos)
      doomed.cursor.byte -= doomed.cursor.byte % kIndent.size();
  }
  replace(doomed.range(), "");
}

void TextEditor::newLine() {
  TextRange range = selection_.range();
  std::string_view before = std::string_view(buffer_.line(range.begin.line)).substr(0, range.begin.byte);
  std::string indent(before.substr(0, indentOf(before)));
  std::vector<Token> tokens = tokenize(before, Syntax::Mlir);
  std::erase_if(tokens, [](const Token &token) { return token.kind == TokenKind::Comment; });
  bool opens = !tokens.empty() && tokens.back().kind == TokenKind::Punctuation &&
               std::string_view("{([").find(before[tokens.back().begin]) != std::string_view::npos;
  bool closes = opens && buffer_.line(range.end.line)[range.end.byte] == '}';
  std::string inner = cat(indent, opens ? kIndent : "");
  replace(range, cat('\n', inner, closes ? cat('\n', indent) : ""));
  moveTo({range.begin.line + 1, inner.size()});
}

void TextEditor::editLine(size_t line, size_t begin, size_t length, std::string_view text) {
  buffer_.replace({{line, begin}, {line, begin + length}}, text);
  for (TextPosition *end : {&selection_.anchor, &selection_.cursor})
    if (end->line == line && end->byte > begin)
      end->byte = std::max(end->byte, begin + length) - length + text.size();
  typing_ = false;
}

void TextEditor::indent() {
  if (selection_.anchor.line == cursor().line) {
    TextPosition begin = selection_.range().begin;
    return insert(kIndent.substr(columnOf(buffer_.line(begin.line), begin.byte) % kIndent.size()));
  }
  buffer_.beginStep(selection_);
  for (auto [line, last] = selectedLines(); line <= last; ++line)
    if (!buffer_.line(line).empty())
      editLine(line, 0, 0, kIndent);
}

void TextEditor::outdent() {
  buffer_.beginStep(selection_);
  for (auto [line, last] = selectedLines(); line <= last; ++line) {
    const std::string &text = buffer_.line(line);
    if (size_t length = text.starts_with('\t') ? 1 : std::min(indentOf(text), kIndent.size()))
      editLine(line, 0, length, "");
  }
}

void TextEditor::toggleComment() {
  std::vector<size_t> lines;
  size_t margin = SIZE_MAX;
  bool commented = true;
  for (auto [line, last] = selectedLines(); line <= last; ++line) {
    std::string_view text = buffer_.line(line);
    if (indentOf(text) == text.size())
      continue;
    lines.push_back(line);
    margin = std::min(margin, indentOf(text));
    commented = commented && text.substr(indentOf(text)).starts_with("//");
  }
  buffer_.beginStep(selection_);
  for (size_t line : lines) {
    std::string_view text = buffer_.line(line);
    if (commented)
      editLine(line, indentOf(text), text.substr(indentOf(text)).starts_with("// ") ? 3 : 2, "");
    else
      editLine(line, margin, 0, "// ");
  }
}

void TextEditor::duplicateLines() {
  auto [first, last] = selectedLines();
  Selection moved = selection_;
  replace({{first, 0}, {first, 0}}, buffer_.text({{first, 0}, {last, buffer_.line(last).size()}}) + '\n');
  moved.anchor.line += last - first + 1;
  moved.cursor.line += last - first + 1;
  select(moved);
}

void TextEditor::shiftLines(bool down) {
  auto [first, last] = selectedLines();
  size_t passed = down ? last + 1 : first - 1;
  if (passed >= buffer_.lineCount())
    return;
  Selection moved = selection_;
  std::string block = buffer_.text({{first, 0}, {last, buffer_.line(last).size()}});
  replace({{std::min(first, passed), 0}, {std::max(last, passed), SIZE_MAX}},
          down ? cat(buffer_.line(passed), '\n', block) : cat(block, '\n', buffer_.line(passed)));
  for (TextPosition *end : {&moved.anchor, &moved.cursor})
    end->line = down ? end->line + 1 : end->line - 1;
  select(moved);
}

size_t TextEditor::replaceAll(const Query &query, std::string_view replacement) {
  std::vector<TextRange> matches = findAll(buffer_, query);
  buffer_.beginStep(selection_);
  for (auto match = matches.rbegin(); match != matches.rend(); ++match)
    editLine(match->begin.line, match->begin.byte, query.text.size(), replacement);
  return matches.size();
}

bool TextEditor::findNext(const Query &query, bool backward) {
  std::vector<TextRange> matches = findAll(buffer_, query);
  if (matches.empty())
    return false;
  TextPosition from = backward ? selection_.range().begin : selection_.range().end;
  size_t before = std::partition_point(matches.begin(), matches.end(),
                                       [&](const TextRange &match) { return match.begin < from; }) -
                  matches.begin();
  const TextRange &match = matches[(before + (backward ? matches.size() - 1 : 0)) % matches.size()];
  select({match.begin, match.end});
  return true;
}

void TextEditor::undo() {
  buffer_.undo(selection_);
  select(selection_);
}

void TextEditor::redo() {
  buffer_.redo(selection_);
  select(selection_);
}

} // namespace texel
