// Messages for the user, and the exception that carries them.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace texel {

/// A kernel file's text, and the name that diagnostics give it.
struct Source {
  std::string name;
  std::string text;
  bool operator==(const Source &) const = default;
};

/// Lines and columns count from 1, columns in bytes; 0 means unknown.
struct SourceLocation {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  bool operator==(const SourceLocation &) const = default;
};

enum class Severity : uint8_t { Note, Warning, Error };

/// Puts `text`, which may have several lines, in the place of a line's columns up to before `endColumn`.
struct TextChange {
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t endColumn = 0;
  std::string text;
  bool operator==(const TextChange &) const = default;
};

/// What mends a diagnostic. The changes are to its file, in order, and do not overlap.
struct Fix {
  std::string title;
  std::vector<TextChange> changes;
  bool operator==(const Fix &) const = default;
};

struct Diagnostic {
  Severity severity = Severity::Error;
  SourceLocation location;
  std::string message;
  /// Only those that are certain.
  std::vector<Fix> fixes;
  bool operator==(const Diagnostic &) const = default;
};

/// `file:line:col: error: message`, then the line and a caret if the place lies in `source`.
std::string render(const Diagnostic &diagnostic, const Source *source = nullptr);

/// `text` without a byte-order mark and with LF line ends. Locations refer to this form.
std::string normalizeText(std::string_view text);

/// The normalised `text` with the changes made.
std::string applyChanges(std::string_view text, const std::vector<TextChange> &changes);

/// Bad input or a failed environment. The first diagnostic is the error; notes may follow it.
class Error : public std::runtime_error {
public:
  explicit Error(const std::string &message);
  Error(SourceLocation location, const std::string &message);
  explicit Error(std::vector<Diagnostic> diagnostics);

  const std::vector<Diagnostic> &diagnostics() const { return diagnostics_; }

private:
  std::vector<Diagnostic> diagnostics_;
};

} // namespace texel
