#include "compiler/emit/cross/UserNames.h"

#include <algorithm>

namespace texel {
namespace {

/// A stand-in is this, its number, and kEnd.
constexpr std::string_view kStandIn = "texelName";
constexpr char kEnd = 'x';

} // namespace

UserNames::UserNames(Editor &module) {
  auto hide = [&](Instruction &naming, size_t textAt, Id scope) {
    if (naming.textAt(textAt).empty())
      return;
    names_.push_back({naming.textAt(textAt), scope});
    naming.operands.resize(textAt);
    naming.addText(cat(kStandIn, names_.size() - 1, kEnd));
  };
  // Variables come first, and so keep their names where a block's is the same.
  for (bool variables : {true, false})
    for (Instruction &naming : module.declarations()) {
      if (naming.opcode == spv::OpMemberName && !variables)
        hide(naming, 2, naming.operands[0]);
      if (naming.opcode != spv::OpName || !module.isOriginal(naming.operands[0]))
        continue;
      const auto &[kind, operands] = module.definitionOf(naming.operands[0]);
      bool isBuiltIn = kind == spv::OpVariable && operands[2] == spv::StorageClassInput;
      if ((kind == spv::OpVariable) == variables && !isBuiltIn && kind != spv::OpFunction)
        hide(naming, 1, 0);
    }
}

UserNames::Name UserNames::expand(std::string_view identifier) const {
  Name expanded;
  for (size_t at = identifier.find(kStandIn); at != std::string_view::npos; at = identifier.find(kStandIn)) {
    size_t digits = at + kStandIn.size();
    size_t end = identifier.find(kEnd, digits);
    const Name &name = names_.at(parseNumber<size_t>(identifier.substr(digits, end - digits)).value());
    // Joined to another name, a member is a global.
    expanded.scope = at == 0 && expanded.given.empty() ? name.scope : 0;
    expanded.given += cat(identifier.substr(0, at), name.given);
    identifier.remove_prefix(end + 1);
  }
  expanded.given += identifier;
  return expanded;
}

UserNames::Restored UserNames::restore(std::string_view text, const ReservedWords &kept) const {
  std::vector<std::string_view> mentions;
  std::unordered_set<std::string_view> words;
  forEachWord(text, [&](std::string_view word, bool isMember) {
    if (word.find(kStandIn) != std::string_view::npos)
      mentions.push_back(word);
    // What stands before the first name cannot see it, and a word after a dot is in another scope.
    else if (!mentions.empty() && !isMember && !word.starts_with("texelLocal"))
      words.insert(word);
  });
  std::vector<std::string_view> standIns = mentions;
  // The shortest are the names themselves, in their order; the others are derived from them.
  std::ranges::sort(standIns, {}, [](std::string_view word) { return std::pair(word.size(), word); });
  standIns.erase(std::unique(standIns.begin(), standIns.end()), standIns.end());

  std::map<Id, std::set<std::string, std::less<>>> taken;
  for (std::string_view word : words)
    taken[0].emplace(word);
  std::map<std::string_view, std::string> chosen;
  auto offer = [&](std::string_view standIn, const std::string &name) {
    std::string identifier = asIdentifier(name);
    Id scope = expand(standIn).scope;
    if (!chosen.contains(standIn) && !kept.contains(identifier) && taken[scope].insert(identifier).second)
      chosen[standIn] = identifier;
  };
  for (std::string_view standIn : standIns)
    offer(standIn, expand(standIn).given);
  for (std::string_view standIn : standIns) {
    std::string given = expand(standIn).given;
    offer(standIn, "_" + given);
    offer(standIn, "arg_" + given);
    for (int number = 2; !chosen.contains(standIn); ++number)
      offer(standIn, cat("arg_", given, "_", number));
  }

  std::string restored;
  const char *copied = text.data();
  for (std::string_view mention : mentions) {
    restored.append(copied, mention.data() - copied) += chosen[mention];
    copied = mention.data() + mention.size();
  }
  restored.append(copied, text.data() + text.size());
  return {std::move(restored), std::move(taken[0])};
}

} // namespace texel
