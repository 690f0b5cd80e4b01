#include "compiler/emit/Floats.h"

#include "compiler/core/support/Text.h"
#include "compiler/emit/cross/Identifiers.h"

#include <cmath>

namespace texel {
namespace {

template <class Real> std::string spell(Real value) {
  bool isPlain = value == 0 || (std::abs(value) >= Real(1e-4) && std::abs(value) < Real(1e8));
  char digits[64];
  std::string text(digits, std::to_chars(digits, digits + sizeof digits, value,
                                         isPlain ? std::chars_format::fixed : std::chars_format::scientific)
                               .ptr);
  if (isPlain)
    return text.find('.') == std::string::npos ? text + ".0" : text;
  size_t exponent = text.find('e') + 1;
  return cat(text.substr(0, exponent), std::stoi(text.substr(exponent)));
}

} // namespace

std::string shortestSpelling(double value) { return spell(value); }

std::string shortestSpelling(float value) {
  // Compilers read a literal as a double first, and for a very few floats that rounds twice.
  std::string text = spell(value);
  return static_cast<float>(*parseNumber<double>(text)) == value ? text : spell(double{value});
}

std::string withShortestFloats(std::string_view text, bool areDoubles) {
  std::string respelled;
  for (const char *at = text.begin(); at != text.end();) {
    double value = 0;
    bool startsNumber = *at >= '0' && *at <= '9' && (at == text.begin() || !isWordByte(at[-1]));
    std::string_view number(at, startsNumber ? std::from_chars(at, text.end(), value).ptr : at + 1);
    if (!startsNumber || number.find_first_of(".e") == std::string_view::npos)
      respelled += number;
    else
      respelled += areDoubles ? shortestSpelling(value) : shortestSpelling(static_cast<float>(value));
    at = number.end();
  }
  return respelled;
}

} // namespace texel
