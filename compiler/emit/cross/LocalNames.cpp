#include "compiler/emit/cross/LocalNames.h"

#include "compiler/emit/cross/Identifiers.h"

#include <algorithm>
#include <unordered_set>

namespace texel {
namespace {

/// A stand-in is this, its number, and kEnd.
constexpr std::string_view kStandIn = "texelLocal";
constexpr char kEnd = 'x';

struct Mention {
  size_t start;
  size_t end;
  size_t entry;
};

/// Users' names may stand in a comment, and must not end it.
std::string asComment(std::string text) {
  std::ranges::replace_if(text, [](char byte) { return byte < ' ' || byte > '~' || byte == '\\'; }, '_');
  return text;
}

/// The words of one letter in the function around a place.
std::string lettersAround(std::string_view text, size_t place) {
  size_t start = text.rfind("\n\n", place) + 1;
  std::string letters;
  forEachWord(text.substr(start, text.find("\n}", place) - start), [&](std::string_view word, bool isMember) {
    if (word.size() == 1 && !isMember)
      letters += word;
  });
  return letters;
}

} // namespace

std::vector<std::string> distinctNames(std::span<const Wish> wishes,
                                       const std::function<bool(const std::string &)> &isFree) {
  std::vector<std::string> names(wishes.size());
  std::unordered_set<std::string_view> given;
  given.reserve(wishes.size());
  auto offer = [&](size_t i, std::string name) {
    if (given.contains(name) || !isFree(name))
      return false;
    given.insert(names[i] = std::move(name));
    return true;
  };
  for (size_t i = 0; i < wishes.size(); ++i)
    if (wishes[i].fromSource)
      offer(i, asIdentifier(wishes[i].name));
  std::unordered_map<std::string, uint32_t> copies;
  for (bool fromSource : {true, false})
    for (size_t i = 0; i < wishes.size(); ++i) {
      if (wishes[i].fromSource != fromSource || !names[i].empty())
        continue;
      std::string stem = asIdentifier(wishes[i].name);
      if (offer(i, stem) || (!given.contains(stem) && offer(i, asIdentifier(stem + "_"))))
        continue;
      // A stem that is reserved with any ending takes a prefix.
      constexpr uint32_t kUnusedNumber = 1'000'000'007;
      if (stem.empty() || !isFree(asIdentifier(cat(stem, "_", kUnusedNumber))))
        stem = asIdentifier("v_" + stem);
      for (uint32_t &copy = copies[stem]; !offer(i, copy == 0 ? stem : asIdentifier(cat(stem, "_", copy)));)
        ++copy;
    }
  return names;
}

std::string LocalNames::ofValue(std::string name, bool fromSource, Id function) {
  entries_.push_back({{std::move(name), fromSource}, function});
  return cat(kStandIn, entries_.size() - 1, kEnd);
}

std::string LocalNames::ofHelper(const Helper &helper, const Words &parameters) {
  std::string standIn = ofValue(helper.name, false, 0);
  entries_.back().comment = asComment(helper.comment);
  for (auto &[first, signatures] : overloads_[helper.name])
    if (signatures.insert(parameters).second) {
      entries_.back().sharesWith = first;
      return standIn;
    }
  overloads_[helper.name].push_back({entries_.size() - 1, {parameters}});
  return standIn;
}

std::vector<std::string>
LocalNames::choose(const std::vector<size_t> &used,
                   const std::function<bool(const std::string &, Id function)> &isFree) const {
  std::map<Id, std::vector<size_t>> scopes;
  for (size_t entry : used)
    scopes[entries_[entry].function].push_back(entry);
  // A helper makes way for a name of the source.
  std::unordered_set<std::string_view> fromSource;
  for (size_t entry : used)
    if (entries_[entry].wish.fromSource && entries_[entry].function != 0)
      fromSource.insert(entries_[entry].wish.name);
  std::vector<std::string> chosen(entries_.size());
  std::unordered_set<std::string_view> everywhere;
  for (const auto &[function, entries] : scopes) {
    std::vector<Wish> wishes;
    wishes.reserve(entries.size());
    for (size_t entry : entries)
      wishes.push_back(entries_[entry].wish);
    const std::unordered_set<std::string_view> &taken = function == 0 ? fromSource : everywhere;
    std::vector<std::string> names = distinctNames(wishes, [&, scope = function](const std::string &name) {
      return !taken.contains(name) && isFree(name, scope);
    });
    for (size_t i = 0; i < entries.size(); ++i) {
      chosen[entries[i]] = std::move(names[i]);
      if (function == 0)
        everywhere.insert(chosen[entries[i]]);
    }
  }
  return chosen;
}

std::string LocalNames::restore(std::string_view text,
                                const std::function<bool(const std::string &)> &isFree) const {
  std::vector<Mention> mentions;
  std::vector<size_t> used;
  std::vector<bool> isUsed(entries_.size());
  forEachWord(text, [&](std::string_view word, bool) {
    if (!word.starts_with(kStandIn))
      return;
    size_t end = word.find(kEnd, kStandIn.size());
    size_t entry = parseNumber<size_t>(word.substr(kStandIn.size(), end - kStandIn.size())).value();
    auto start = static_cast<size_t>(word.data() - text.data());
    mentions.push_back({start, start + end + 1, entry});
    if (size_t named = entries_.at(entry).sharesWith.value_or(entry); !isUsed[named]) {
      isUsed[named] = true;
      used.push_back(named);
    }
  });
  // A parameter `a` may hide a buffer `a` from a function that does not use it.
  std::map<Id, std::string> letters;
  std::vector<std::string> chosen = choose(used, [&](const std::string &name, Id function) {
    if (isFree(name))
      return true;
    if (function == 0 || name.size() != 1 || std::isalpha(name[0]) == 0)
      return false;
    auto [known, isNew] = letters.try_emplace(function);
    if (isNew)
      known->second = lettersAround(text, std::ranges::find(mentions, function, [&](const Mention &mention) {
                                            return entries_[mention.entry].function;
                                          })->start);
    return known->second.find(name) == std::string::npos;
  });

  std::string restored;
  std::vector<bool> isExplained(entries_.size());
  size_t copied = 0;
  for (auto [start, end, entry] : mentions) {
    restored += text.substr(copied, start - copied);
    // A function is first mentioned where it is defined, which is after an empty line.
    if (const std::string &comment = entries_[entry].comment; !comment.empty() && !isExplained[entry])
      restored.insert(restored.rfind("\n\n") + 2, cat("// ", comment, "\n"));
    isExplained[entry] = true;
    restored += chosen[entries_[entry].sharesWith.value_or(entry)];
    copied = end;
  }
  return restored += text.substr(copied);
}

} // namespace texel
