// Reads a listing as far as a diff needs: which words name values, and what each line is tied to.
#pragma once

#include "app/model/editor/Highlight.h"

namespace texel {

struct Word {
  /// Bytes of the line.
  size_t begin = 0;
  size_t end = 0;
  /// Equal for words that mean the same. It leaves out which value a name stands for.
  size_t key = 0;
  /// That value, numbered through the listing; -1 for any other word.
  int32_t value = -1;
  bool defines = false;
};

enum class Role : uint8_t {
  /// Its place matters: a store, a branch, a brace.
  Effect,
  /// It computes a value, and may stand anywhere between the same two effects.
  Pure,
  /// A type, a constant or a resource, which may stand anywhere. Other lines know it by what it is.
  Declaration,
  /// It decorates a value, and comes and goes with that value.
  Annotation,
  /// It means nothing, as the name of a value does not.
  Remark,
};

struct Statement {
  std::vector<Word> words;
  Role role = Role::Effect;
  /// A hash of the name that it defines, without a number at its end; 0 for none. It is only a hint,
  /// but for a declaration, which it identifies.
  size_t stem = 0;
};

struct Scanned {
  /// One for each line.
  std::vector<Statement> statements;
  int32_t valueCount = 0;
};

Scanned scan(const std::vector<std::string> &lines, Syntax syntax);
Scanned scanSpirv(const std::vector<std::string> &lines);

/// `OpFAdd`, for a line of SPIR-V; empty if it has no instruction.
std::string_view opcodeOf(std::string_view line);

/// The line's tokens, each with the hash of its text. A comment is a word for each of its words.
std::vector<Word> wordsOf(std::string_view line, Syntax syntax);
inline std::string_view textOf(const Word &word, std::string_view line) {
  return line.substr(word.begin, word.end - word.begin);
}
inline size_t hashOf(std::string_view text) { return std::hash<std::string_view>{}(text); }
inline size_t mix(size_t hash, size_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 29U);
}
/// For `Statement::stem`.
size_t stemOf(std::string_view name);

} // namespace texel
