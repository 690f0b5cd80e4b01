#include "compiler/core/support/Flags.h"

#include "compiler/core/support/Text.h"

#include <algorithm>

namespace texel {
namespace {

/// A flag's name, and the value that is attached to it.
std::pair<std::string_view, std::optional<std::string_view>> takeApart(std::string_view word) {
  size_t end = word.starts_with("--") ? word.find('=') : 2;
  if (end >= word.size())
    return {word, std::nullopt};
  return {word.substr(0, end), word.substr(word[end] == '=' ? end + 1 : end)};
}

} // namespace

SortedWords sortWords(std::span<const std::string> words, std::span<const FlagSyntax> known) {
  SortedWords sorted;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      sorted.operands.insert(sorted.operands.end(), word + 1, words.end());
      break;
    }
    if (word->size() < 2 || word->front() != '-') {
      sorted.operands.push_back(*word);
      continue;
    }
    auto [name, value] = takeApart(*word);
    auto flag = std::ranges::find(known, name, &FlagSyntax::name);
    if (flag == known.end()) {
      sorted.unknown.push_back(word->substr(0, word->find('=')));
    } else if (flag->value.empty()) {
      if (value && value != "true")
        throw Error(cat(name, " takes no value"));
      sorted.flags.push_back({std::string(name)});
    } else {
      if (!value && ++word == words.end())
        throw Error(cat(name, " needs a value: ", flag->value));
      sorted.flags.push_back({std::string(name), value ? std::string(*value) : *word});
    }
  }
  return sorted;
}

std::vector<GivenFlag> onlyFlags(std::span<const std::string> words, std::span<const FlagSyntax> known,
                                 std::string_view noun) {
  SortedWords sorted = sortWords(words, known);
  const std::vector<std::string> &strays = sorted.unknown.empty() ? sorted.operands : sorted.unknown;
  if (strays.empty())
    return std::move(sorted.flags);
  std::vector<std::string_view> names(known.size());
  std::ranges::transform(known, names.begin(), &FlagSyntax::name);
  throw Error(cat("'", strays.front(), "' is not a ", noun, "; the ", noun, "s are ", join(names, ", ")));
}

} // namespace texel
