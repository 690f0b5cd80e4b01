// The names of values and helpers. Like the user's names (UserNames.h) they are written as stand-ins, and are
// chosen last, from the words that the text has left.
#pragma once

#include "compiler/emit/cross/Editor.h"

namespace texel {

/// A name that is asked for.
struct Wish {
  std::string name;
  bool fromSource = false;
};

/// Identifiers for the values of one scope, in their order: `luma`, `luma_1`. The source's names come first.
std::vector<std::string> distinctNames(std::span<const Wish> wishes,
                                       const std::function<bool(const std::string &)> &isFree);

class LocalNames {
public:
  /// A stand-in. `function` is 0 for what all functions see.
  std::string ofValue(std::string name, bool fromSource, Id function);
  /// Helpers share a name if their parameters' types differ.
  std::string ofHelper(const Helper &helper, const Words &parameters);

  /// With each helper's comment above it.
  std::string restore(std::string_view text, const std::function<bool(const std::string &)> &isFree) const;

private:
  struct Entry {
    Wish wish;
    Id function = 0;
    std::string comment{};
    /// For a helper, the first of its name and overloads.
    std::optional<size_t> sharesWith{};
  };

  std::vector<std::string> choose(const std::vector<size_t> &used,
                                  const std::function<bool(const std::string &, Id function)> &isFree) const;

  std::vector<Entry> entries_;
  /// For each helper's name, the entries that have a name of their own, with the overloads of each.
  std::map<std::string, std::vector<std::pair<size_t, std::set<Words>>>> overloads_;
};

} // namespace texel
