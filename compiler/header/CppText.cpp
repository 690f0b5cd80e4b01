#include "compiler/header/CppText.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

/// Keywords, lower-case macros of common systems, and the header's own lower-case names.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t"
    " class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float for friend"
    " goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private"
    " protected public register reinterpret_cast requires return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename typeof "
    "union"
    " unsigned using virtual void volatile wchar_t while xor xor_eq"
    " assert errno far i386 linux math_errhandling near offsetof stderr stdin stdout unix"
    " dispatch grid host parameters pushed run spilled std texel_interface ti workgroups ";

bool isLower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool isUpper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// Names that start with a capital may be macros or the header's types; kName are its constants, and
/// v1 its values.
bool mayClash(std::string_view name) {
  return isUpper(name[0]) || name.ends_with("_t") ||
         kReserved.find(cat(" ", name, " ")) != std::string_view::npos ||
         (name.size() > 1 && ((name[0] == 'k' && isUpper(name[1])) || (name[0] == 'v' && isDigit(name[1]))));
}

std::string laneType(ElementType element) {
  if (element.isFloat())
    return element.bits == 16 ? "uint16_t" : element.bits == 32 ? "float" : "double";
  return element.bits == 1 ? "bool" : cat("int", element.laneBytes() * 8, "_t");
}

std::string laneLiteral(ElementType element, uint64_t bits) {
  double number = toNumber(element, bits);
  if (element.bits == 1)
    return bits != 0 ? "true" : "false";
  if (!element.isFloat())
    return bits == uint64_t{1} << 63U ? "INT64_MIN" : laneToString(element, bits);
  if (element.bits == 16)
    return cat(bits, " /* ", laneToString(element, bits), " */");
  if (element.bits == 64 || !std::isfinite(number))
    return element.bits == 64 ? doubleLiteral(number)
                              : cat("static_cast<float>(", doubleLiteral(number), ")");
  std::string digits = laneToString(element, bits);
  return cat(digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", "F");
}

} // namespace

std::string Identifiers::add(std::string_view name) {
  std::string stem;
  for (char letter : name) {
    if (isLower(letter) || isUpper(letter) || isDigit(letter))
      stem += letter;
    else if (!stem.empty() && stem.back() != '_')
      stem += '_';
  }
  if (stem.empty() || isDigit(stem[0]))
    stem.insert(0, "n");
  if (mayClash(stem) && stem.back() != '_')
    stem += '_';
  std::string result = stem;
  for (int copy = 2; !taken_.insert(result).second; ++copy)
    result = cat(stem, stem.back() == '_' ? "n" : "_", copy);
  return result;
}

std::vector<std::string> argumentNames(const Signature &signature) {
  Identifiers identifiers;
  std::vector<std::string> names;
  names.reserve(signature.arguments.size());
  for (const Argument &argument : signature.arguments)
    names.push_back(identifiers.add(argument.name));
  return names;
}

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (char letter : text) {
    auto byte = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\' || letter == '?')
      literal += {'\\', letter};
    else if (byte < ' ' || byte > '~')
      literal += cat('\\', byte / 64, byte / 8 % 8, byte % 8);
    else
      literal += letter;
  }
  return literal + '"';
}

std::string doubleLiteral(double value) {
  if (!std::isfinite(value))
    return std::isnan(value) ? "std::nan(\"\")" : value < 0 ? "-HUGE_VAL" : "HUGE_VAL";
  std::string digits = cat(value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string cppType(ElementType element, const Shape &shape) {
  int64_t lanes = element.lanes * elementCount(shape);
  return lanes == 1 ? laneType(element) : cat("std::array<", laneType(element), ", ", lanes, ">");
}

std::string_view smallFloatWidths(ElementType element) {
  return element.kind == ScalarKind::BFloat ? "8, 7" : "5, 10";
}

std::string initializer(const Array &value) {
  std::vector<std::string> lanes(value.element.lanes * elementCount(value.shape));
  for (size_t lane = 0; lane < lanes.size(); ++lane)
    lanes[lane] = laneLiteral(value.element, laneBits(value, lane));
  return lanes.size() == 1 ? lanes[0] : braced(lanes);
}

std::string functionParameters(const Signature &signature) {
  std::string text = "[[maybe_unused]] Host &host";
  std::vector<std::string> names = argumentNames(signature);
  for (size_t i = 0; i < names.size(); ++i)
    if (signature.arguments[i].kind != ArgumentKind::Parameter &&
        signature.arguments[i].role == ArgumentRole::Passed)
      text += cat(",\n    [[maybe_unused]] const typename Host::Memref &", names[i]);
  return text + ",\n    [[maybe_unused]] const Parameters &parameters";
}

} // namespace texel
