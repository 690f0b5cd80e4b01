// Stepping through UTF-8 text. A stray byte counts as one character, so that no text is refused.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace texel::utf8 {

inline bool continues(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80U; }

/// The start of the character after the one at `at`.
inline size_t next(std::string_view text, size_t at) {
  if (at >= text.size())
    return text.size();
  auto lead = static_cast<uint8_t>(text[at++]);
  for (int more = lead >= 0xF0   ? 3
                  : lead >= 0xE0 ? 2
                  : lead >= 0xC0 ? 1
                                 : 0;
       more > 0 && at < text.size() && continues(text[at]); --more)
    ++at;
  return at;
}

/// The start of the character before `at`, which is not 0.
inline size_t previous(std::string_view text, size_t at) {
  size_t start = at - 1;
  while (start > 0 && at - start < 4 && continues(text[start]))
    --start;
  return next(text, start) >= at ? start : at - 1;
}

/// The code point of one character; U+FFFD if it is malformed.
inline uint32_t decode(std::string_view character) {
  auto lead = static_cast<uint8_t>(character[0]);
  if (lead < 0x80)
    return lead;
  size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (character.size() != length)
    return 0xFFFD;
  uint32_t code = lead & (0x7FU >> length);
  for (char byte : character.substr(1))
    code = code << 6U | (static_cast<uint8_t>(byte) & 0x3FU);
  return code;
}

inline std::string encode(uint32_t code) {
  if (code < 0x80)
    return {static_cast<char>(code)};
  size_t length = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  std::string bytes(length, 0);
  for (size_t i = length - 1; i > 0; --i, code >>= 6U)
    bytes[i] = static_cast<char>(0x80U | (code & 0x3FU));
  bytes[0] = static_cast<char>((0xF00U >> length) | code);
  return bytes;
}

} // namespace texel::utf8
