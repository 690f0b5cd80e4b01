// The words of emitted text, and those that a language keeps for itself.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace texel {

constexpr bool isWordByte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') ||
         byte == '_';
}

/// Visits each run of word bytes, and says whether a dot precedes it. Comments and directives other than
/// `#define` have none.
template <class Visit> void forEachWord(std::string_view text, Visit visit) {
  for (size_t at = 0; at < text.size();) {
    size_t start = at;
    while (at < text.size() && isWordByte(text[at]))
      ++at;
    if (at != start)
      visit(text.substr(start, at - start), start != 0 && text[start - 1] == '.');
    else if (std::string_view rest = text.substr(at);
             rest.starts_with("//") || (rest.starts_with('#') && !rest.starts_with("#define")))
      at = text.find('\n', at);
    else
      ++at;
  }
}

/// With one `_` for each run of other bytes, since two in a row are reserved everywhere.
std::string asIdentifier(std::string_view name);

class ReservedWords {
public:
  /// Shell patterns between spaces, which must outlive it. What is reserved in every language is added.
  explicit ReservedWords(std::string_view patterns);

  bool contains(const std::string &name) const;

private:
  std::unordered_set<std::string_view> words_;
  /// Each with the letters that it starts with.
  std::vector<std::pair<std::string_view, std::string>> patterns_;
};

/// The keywords of C and C++, which HLSL and MSL build on.
extern const std::string_view kCppWords;

} // namespace texel
