#include "compiler/emit/cross/Identifiers.h"

#include "compiler/core/support/Text.h"

#include <algorithm>
#include <fnmatch.h>

namespace texel {
namespace {

/// What compilers, SPIRV-Cross and the stand-ins keep for themselves in every language.
constexpr std::string_view kAlwaysReserved =
    "gl_* GL_* spv* SPIRV_C* texelLocal* _[A-Z0-9]* [0-9]* main defined VULKAN INFINITY NAN _";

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

std::string asIdentifier(std::string_view name) {
  std::string identifier;
  for (char byte : name)
    if ((isWordByte(byte) && byte != '_') || !identifier.ends_with('_'))
      identifier += isWordByte(byte) ? byte : '_';
  return identifier;
}

ReservedWords::ReservedWords(std::string_view patterns) {
  for (std::string_view list : {kAlwaysReserved, patterns})
    for (std::string_view pattern : split(list, ' '))
      if (size_t wild = pattern.find_first_of("*["); wild == std::string_view::npos)
        words_.insert(pattern);
      else
        patterns_.emplace_back(pattern.substr(0, wild), pattern);
}

bool ReservedWords::contains(const std::string &name) const {
  return words_.contains(name) || std::ranges::any_of(patterns_, [&](const auto &pattern) {
           const auto &[start, whole] = pattern;
           // Most patterns that start with a choice end in capitals, which rules most names out quickly.
           bool mayEndSo = !isWordByte(whole.back()) || name.ends_with(whole.back());
           return mayEndSo && name.starts_with(start) && fnmatch(whole.c_str(), name.c_str(), 0) == 0;
         });
}

} // namespace texel
