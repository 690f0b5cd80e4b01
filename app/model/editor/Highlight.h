// Syntax colouring, a line at a time.
#pragma once

#include "compiler/core/program/Kernel.h"

namespace texel {

enum class TokenKind : uint8_t {
  Plain,
  Punctuation,
  Comment,
  Keyword,
  Operation,
  Type,
  Value,
  Symbol,
  Attribute,
  Number,
  String,
};

/// Bytes [begin, end) of a line.
struct Token {
  TokenKind kind = TokenKind::Plain;
  size_t begin = 0;
  size_t end = 0;
};

/// The tokens of a line, without its spaces. `inComment` if it starts within a shader's `/* … */`.
std::vector<Token> tokenize(std::string_view line, Syntax syntax, bool inComment = false);
/// Whether the line after this one of a shader does.
bool endsInComment(std::string_view line, bool inComment);

/// The token that holds this byte.
std::optional<Token> tokenAt(std::string_view line, size_t byte, Syntax syntax);

/// Letters, digits, underscores and everything outside ASCII.
bool isWordByte(char byte);

} // namespace texel
