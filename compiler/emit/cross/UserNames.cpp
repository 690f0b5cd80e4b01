#include "compiler/emit/cross/UserNames.h"

#include <algorithm>
#include <fnmatch.h>

namespace texel {
namespace {

/// A stand-in is this, its number, and kEnd.
constexpr std::string_view kStandIn = "texelName";
constexpr char kEnd = 'x';

/// What compilers and SPIRV-Cross keep for themselves in every language.
constexpr std::string_view kAlwaysReserved =
    "gl_* GL_* spv* SPIRV_C* _[A-Z0-9]* [0-9]* main defined VULKAN _";

bool isWordByte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

/// The text as runs of word bytes and runs of other bytes.
std::vector<std::string_view> runsOf(std::string_view text) {
  std::vector<std::string_view> runs;
  while (!text.empty()) {
    auto end = std::ranges::find_if(text, [&](char byte) { return isWordByte(byte) != isWordByte(text[0]); });
    runs.emplace_back(text.begin(), end);
    text.remove_prefix(runs.back().size());
  }
  return runs;
}

/// Two underscores in a row are reserved everywhere.
std::string asIdentifier(std::string_view name) {
  std::string identifier;
  for (char byte : name)
    if ((isWordByte(byte) && byte != '_') || !identifier.ends_with('_'))
      identifier += isWordByte(byte) ? byte : '_';
  return identifier;
}

bool matchesAny(std::string_view patterns, const std::string &name) {
  return std::ranges::any_of(split(patterns, ' '), [&](std::string_view pattern) {
    return fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
  });
}

} // namespace

const std::string_view kCppWords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return "
    "co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete "
    "do "
    "double dynamic_cast else enum explicit export extern false float for friend goto if inline int long "
    "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct "
    "switch template this thread_local throw true try typedef typeid typename typeof union unsigned using "
    "virtual void volatile while xor xor_eq NULL char*_t wchar_t size_t ptrdiff_t nullptr_t intptr_t "
    "uintptr_t";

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

std::string UserNames::restore(std::string_view text, std::string_view reserved) const {
  std::vector<std::string_view> runs = runsOf(text);
  std::vector<std::string_view> standIns;
  std::map<Id, std::set<std::string, std::less<>>> taken;
  for (size_t i = 0; i < runs.size(); ++i)
    if (runs[i].find(kStandIn) != std::string_view::npos)
      standIns.push_back(runs[i]);
    // What stands before the first name cannot see it, and a word after a dot is in another scope.
    else if (!standIns.empty() && !runs[i - 1].ends_with('.'))
      taken[0].emplace(runs[i]);
  // The shortest are the names themselves, in their order; the others are derived from them.
  std::ranges::sort(standIns, {}, [](std::string_view word) { return std::pair(word.size(), word); });
  standIns.erase(std::unique(standIns.begin(), standIns.end()), standIns.end());

  std::map<std::string_view, std::string> chosen;
  auto offer = [&](std::string_view standIn, const std::string &name) {
    std::string identifier = asIdentifier(name);
    if (!chosen.contains(standIn) && !matchesAny(kAlwaysReserved, identifier) &&
        !matchesAny(reserved, identifier) && taken[expand(standIn).scope].insert(identifier).second)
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
  for (std::string_view run : runs) {
    auto found = chosen.find(run);
    restored += found == chosen.end() ? run : found->second;
  }
  return restored;
}

} // namespace texel
