// The words of the kernel language, as an editor offers and explains them.
#pragma once

#include <span>
#include <string_view>

namespace texel::language {

struct Word {
  std::string_view name;
  std::string_view text;
};

/// Each operation's summary.
std::span<const Word> operationSummaries();
/// What follows an operation's name in a typical use. `|` marks the cursor.
std::span<const Word> operationForms();
/// The `texel.…` attributes, and what each means.
std::span<const Word> attributeMeanings();
std::span<const std::string_view> commonTypes();

struct Snippet {
  std::string_view name;
  std::string_view detail;
  std::string_view text;
};
std::span<const Snippet> snippets();

/// Empty if `name` is not among the words.
std::string_view lookUp(std::span<const Word> words, std::string_view name);

/// Whether to offer an operation: all of some dialects, and of the others those with a form.
bool isOffered(std::string_view operation);

} // namespace texel::language
