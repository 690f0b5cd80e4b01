// One error of the parser's, the text around it, and the means to explain and to mend it.
#pragma once

#include "compiler/core/support/Diagnostic.h"
#include "compiler/dialect/Texel.h"

namespace texel::lessons {

/// The whole match and its groups, as parts of `text`; empty if there is none.
SmallVector<StringRef, 4> match(StringRef pattern, StringRef text);

/// The name, with its sigil, that `text` starts with.
StringRef wordAt(StringRef text);

class Mistake {
public:
  Mistake(Diagnostic &error, std::span<const std::string_view> lines, MLIRContext &context);

  MLIRContext &context() const { return context_; }
  StringRef message() const { return error_.message; }
  std::span<const std::string_view> lines() const { return lines_; }
  /// Counts from 0.
  size_t lineIndex() const { return error_.location.line - 1; }
  /// The error's line without its comment, and that line before and from the error's first word.
  StringRef line() const;
  StringRef before() const { return line().drop_back(rest().size()); }
  StringRef rest() const { return line().substr(error_.location.column - 1).ltrim(); }
  /// The operation that starts the line; empty if none does.
  StringRef operation() const;
  /// What follows the line's last ` : `.
  StringRef types() const;
  /// What an alias stands for; any other type as it is.
  StringRef resolve(StringRef type) const;
  /// A name that the text does not have yet.
  std::string freshName(StringRef wanted) const;

  /// For an error that the parser notices only at the next token, or at the one before.
  void moveToLineBefore();
  void moveToNextToken();
  /// `part` lies in `line()`.
  void pointAt(StringRef part);

  /// These return true, so that a lesson can end with one. `add` keeps MLIR's words, and `restate` does not.
  bool add(const std::string &lesson);
  bool restate(const std::string &message);
  /// Offers to put `text` in the place of `part`, which lies in `line()`.
  bool offer(StringRef part, const std::string &text, const std::string &title = "");
  /// Offers to put the value `name` in the place of `part`, with its definition on a line above.
  bool offerValue(StringRef part, const std::string &name, const std::vector<std::string> &definition);
  bool isRestated() const { return isRestated_; }

private:
  TextChange changeOf(StringRef part, const std::string &text) const;

  Diagnostic &error_;
  std::span<const std::string_view> lines_;
  MLIRContext &context_;
  bool isRestated_ = false;
};

/// The values that the error's line can use, the latest last.
std::vector<StringRef> valuesInScope(const Mistake &mistake);

/// Each is true if it has recognised the mistake.
/// Numbers, comments and types as C and GLSL spell them.
bool teachSpelling(Mistake &mistake);
/// Values, aliases, functions and operations that do not exist.
bool teachNames(Mistake &mistake);
/// Literals, constants and operands of the wrong type.
bool teachTypes(Mistake &mistake);
/// Missing and misplaced parts of an operation.
bool teachForm(Mistake &mistake);

} // namespace texel::lessons
