// Hover, completion and expansion. They work on half-typed text, and the first two never throw for it. They
// use MLIR, so call them in the compiler's process.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <optional>

namespace texel {

/// Lines and columns count from 1, columns in bytes.
struct AssistRequest {
  Source source;
  uint32_t line = 1;
  /// For completion, the cursor stands before this column.
  uint32_t column = 1;
  /// The choices that a shader is read with, such as `-I` and `-D`.
  std::string flags;
};

struct Hover {
  /// One line of code: `%color : vector<4xf32>`, `arith.addf`, or `!In = memref<…>`.
  std::string title;
  /// Plain text; may be empty, or have several lines.
  std::string text;
  /// The word that it describes, on the request's line; `endColumn` is one past it.
  uint32_t column = 0;
  uint32_t endColumn = 0;
};

std::optional<Hover> hover(const AssistRequest &request);

enum class CompletionKind : uint8_t { Value, Operation, Type, Keyword, Function, Snippet };

struct Completion {
  CompletionKind kind = CompletionKind::Value;
  std::string label;
  /// A value's type, or an operation's summary.
  std::string detail;
  /// Replaces the line's text from `column` up to the cursor. Later lines are indented already.
  std::string text;
  uint32_t column = 0;
  /// Where in `text` the cursor goes, in bytes.
  uint32_t cursor = 0;
};

/// Those that suit the word before the cursor, best first.
std::vector<Completion> complete(const AssistRequest &request);

/// The request's line holds a GLSL expression over values in scope, perhaps after `%name =`. Returns the
/// lines of operations that take its place, indented as it is. Throws Error if there are none.
std::string expand(const AssistRequest &request);

/// The value, alias or function at the request's place, and each other mention of it, in order. Their `text`
/// is the name without its sigil, which their columns leave out too. Empty if there is none at that place.
/// Throws Error for MLIR that does not parse.
std::vector<TextChange> mentions(const AssistRequest &request);

/// Gives those mentions a new name, with or without its sigil. Throws Error if there are none, or if the name
/// is not valid or is taken.
std::vector<TextChange> renameAt(const AssistRequest &request, const std::string &name);

/// MLIR text with regular indentation and spacing; its comments, names and line breaks stay. Throws Error for
/// a shader.
std::string formatText(const Source &source);

} // namespace texel
