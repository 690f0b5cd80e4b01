// Small string helpers, and the spelling of enumerations.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace texel {

/// Each spelled enumeration overloads `spellings(E)`, listing its names in order of value.
template <class E>
concept Spelled = std::is_enum_v<E> && requires(E e) { spellings(e); };

using Spellings = std::span<const std::string_view>;

template <Spelled E> std::string_view nameOf(E value) { return spellings(value)[static_cast<size_t>(value)]; }

template <Spelled E> std::optional<E> fromName(std::string_view name) {
  Spellings names = spellings(E{});
  for (size_t i = 0; i < names.size(); ++i)
    if (names[i] == name)
      return static_cast<E>(i);
  return std::nullopt;
}

template <class T> void appendTo(std::string &text, const T &part) {
  if constexpr (Spelled<T>) {
    text += nameOf(part);
  } else if constexpr (std::is_same_v<T, char>) {
    text += part;
  } else if constexpr (std::is_arithmetic_v<T>) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof digits, part).ptr);
  } else {
    text += std::string_view(part);
  }
}

/// Concatenates strings, numbers (floats in their shortest exact form) and spelled enumerations.
template <class... Parts> std::string cat(const Parts &...parts) {
  std::string text;
  (appendTo(text, parts), ...);
  return text;
}

template <class Range> std::string join(const Range &parts, std::string_view separator) {
  std::string text;
  std::string_view next;
  for (const auto &part : parts) {
    text += next;
    appendTo(text, part);
    next = separator;
  }
  return text;
}

/// The pieces between separators, empty ones included.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

/// The number that is the whole of `text`, if it fits T.
template <class T> std::optional<T> parseNumber(std::string_view text) {
  T value{};
  const char *last = std::to_address(text.end());
  auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
  return error == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

} // namespace texel
