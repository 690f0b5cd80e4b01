// Which values a line of half-typed text can use, and their types.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <map>

namespace texel::language {

struct ScopedValue {
  /// With its `%`.
  std::string name;
  /// As MLIR prints it; empty if the text is too broken to tell.
  std::string type;
};

struct Scope {
  /// The latest first.
  std::vector<ScopedValue> values;
  /// Each type alias, with its `!`, and its type as MLIR prints it.
  std::vector<ScopedValue> aliases;

  const ScopedValue *find(std::string_view name) const;
  /// The value's type by its alias, if it has one.
  std::string spelledType(const ScopedValue &value) const;

  /// The aliases that values were declared with, since two may stand for one type.
  std::map<std::string, std::string> declaredAs;
};

using Lines = std::vector<std::string_view>;

/// The scope just after `lines`.
Scope scopeAfter(const Lines &lines);

/// Whether `c` can be part of an identifier after its first character.
bool isWordCharacter(char c);

/// A line without its comment.
std::string_view codeOf(std::string_view line);

/// Every word of `text` that starts with `sigil`, in order.
std::vector<std::string_view> wordsWith(char sigil, std::string_view text);

} // namespace texel::language
