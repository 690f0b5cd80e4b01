#include "compiler/core/support/Diagnostic.h"

#include "compiler/core/support/Encoding.h"
#include "compiler/core/support/Text.h"

#include <algorithm>

namespace texel {
namespace {

constexpr size_t kExcerptWidth = 200;

std::string_view lineOf(std::string_view text, uint32_t line) {
  size_t start = 0;
  for (uint32_t i = 1; i < line; ++i) {
    start = text.find('\n', start);
    if (start++ == std::string_view::npos)
      return {};
  }
  return text.substr(start, text.find('\n', start) - start);
}

/// The part of a line around a column, with a caret below; control bytes would garble a terminal.
std::string excerpt(std::string_view line, uint32_t column) {
  size_t caret = std::min<size_t>(std::max(column, 1U) - 1, line.size());
  size_t first = caret > kExcerptWidth ? caret - (kExcerptWidth / 2) : 0;
  std::string shown(line.substr(first, kExcerptWidth + 1));
  std::string marker;
  for (size_t i = 0; i < shown.size(); ++i) {
    auto byte = static_cast<unsigned char>(shown[i]);
    if (byte < ' ' && byte != '\t')
      shown[i] = '?';
    bool continuesCharacter = (byte & 0xC0U) == 0x80U;
    if (first + i < caret && !continuesCharacter)
      marker += byte == '\t' ? '\t' : ' ';
  }
  return cat(shown, "\n", marker, "^\n");
}

} // namespace

std::string render(const Diagnostic &diagnostic, const Source *source) {
  const SourceLocation &at = diagnostic.location;
  std::string text = at.file.empty() ? "texel" : at.file;
  if (at.line != 0)
    text += cat(":", at.line, ":", std::max(at.column, 1U));
  constexpr std::string_view severities[] = {"note", "warning", "error"};
  text += cat(": ", severities[static_cast<size_t>(diagnostic.severity)], ": ", diagnostic.message, "\n");
  if (source && at.line != 0 && at.file == source->name && source->text.find('\0') == std::string::npos) {
    std::string clean = normalizeText(source->text);
    if (std::string_view line = lineOf(clean, at.line); !line.empty())
      text += excerpt(line, at.column);
  }
  return text;
}

std::string normalizeText(std::string_view text) {
  std::string decoded = toUtf8(text);
  text = decoded;
  if (text.starts_with("\xEF\xBB\xBF"))
    text.remove_prefix(3);
  std::string clean;
  clean.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r')
      clean += text[i];
    else if (i + 1 == text.size() || text[i + 1] != '\n')
      clean += '\n';
  }
  return clean;
}

std::string applyChanges(std::string_view text, const std::vector<TextChange> &changes) {
  std::string clean = normalizeText(text);
  std::vector<std::string_view> views = split(clean, '\n');
  std::vector<std::string> lines(views.begin(), views.end());
  for (auto change = changes.rbegin(); change != changes.rend(); ++change)
    if (change->line - 1 < lines.size() && change->column - 1 <= lines[change->line - 1].size())
      lines[change->line - 1].replace(change->column - 1, change->endColumn - change->column, change->text);
  return join(lines, "\n");
}

Error::Error(const std::string &message) : Error(SourceLocation{}, message) {}

Error::Error(SourceLocation location, const std::string &message)
    : Error(std::vector<Diagnostic>{{Severity::Error, std::move(location), message}}) {}

Error::Error(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(diagnostics.empty() ? "unknown error" : diagnostics.front().message),
      diagnostics_(std::move(diagnostics)) {}

} // namespace texel
