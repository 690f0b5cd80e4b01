// Reads flags: those of the command line, of projects, of texelc and of the passes in mlir-opt.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <span>

namespace texel {

struct FlagSyntax {
  /// With its dashes.
  std::string_view name;
  /// What follows it; empty if nothing does.
  std::string_view value;
};

struct GivenFlag {
  std::string name;
  std::string value;
};

struct SortedWords {
  /// In the order given.
  std::vector<GivenFlag> flags;
  /// Words that start with a dash and name no known flag.
  std::vector<std::string> unknown;
  /// The others, and all that follow `--`.
  std::vector<std::string> operands;
};

/// A value is the next word or follows `=`; after a one-letter flag it may follow at once. A flag with no
/// value may be spelled `--flag=true`. Throws Error for a value that is missing or unwanted.
SortedWords sortWords(std::span<const std::string> words, std::span<const FlagSyntax> known);

/// For words that must all be known flags. The Error for any other says that it is no `noun`.
std::vector<GivenFlag> onlyFlags(std::span<const std::string> words, std::span<const FlagSyntax> known,
                                 std::string_view noun);

/// Of a table whose rows have `name` and `value`.
template <class Table> std::vector<FlagSyntax> syntaxOf(const Table &table) {
  std::vector<FlagSyntax> syntax;
  syntax.reserve(std::size(table));
  for (const auto &row : table)
    syntax.push_back({row.name, row.value});
  return syntax;
}

/// Calls the `apply` of the table's row for this flag; false if it has none.
template <class Table, class Target>
bool applyFlag(const Table &table, const GivenFlag &flag, Target &target) {
  for (const auto &row : table)
    if (row.name == flag.name) {
      row.apply(target, flag.value);
      return true;
    }
  return false;
}

} // namespace texel
