// The input flags, and parameters' values.
#include "app/model/variant/InputSpec.h"

#include "compiler/core/support/Bits.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

std::string withoutSigil(std::string_view name) { return std::string(name.substr(name.starts_with('%'))); }

void applySize(InputSpec &spec, std::string_view text) {
  auto [name, size] = splitAssignment(text, "--size", "NAME=WxH[xD]");
  std::replace(size.begin(), size.end(), 'X', 'x');
  std::vector<uint32_t> extents;
  for (std::string_view part : split(size, 'x')) {
    std::optional<int32_t> extent = parseNumber<int32_t>(part);
    if (!extent || *extent <= 0)
      throw Error(cat("--size: '", size, "' is not a size; write whole numbers from 1 to ", INT32_MAX,
                      " with x between them, as in ", name, "=640x480"));
    extents.push_back(*extent);
  }
  spec.sizes[name] = std::move(extents);
}

constexpr InputFlag kFlags[] = {
    {"--in", "NAME=FILE",
     "An argument's contents: a picture, an .npy file, numbered files such as shot-%04d.png for the frames, "
     "or pattern:NAME",
     [](InputSpec &spec, std::string_view text) {
       auto [name, file] = splitAssignment(text, "--in", "NAME=FILE");
       spec.files[name] = file;
     }},
    {"--set", "NAME=VALUE[,VALUE...]",
     "A parameter's value; one value fills a whole vector, and #ff8800 gives a colour",
     [](InputSpec &spec, std::string_view text) {
       auto [name, value] = splitAssignment(text, "--set", "NAME=VALUE");
       spec.values[name] = value;
     }},
    {"--size", "NAME=WxH[xD]",
     "The size of a dynamic output or of a pattern (default: the first input's, else 512x512)", applySize},
    {"--grid", "XxY[xZ]", "The number of invocations (default: one for each element of the first output)",
     [](InputSpec &spec, std::string_view text) { spec.grid = parseDim3(text, "--grid"); }},
    {"--mips", "NAME", "Generate a full mip chain for an input that has one level",
     [](InputSpec &spec, std::string_view text) { spec.mips.insert(withoutSigil(text)); }},
};

std::string_view trimmed(std::string_view text) {
  size_t first = text.find_first_not_of(" \t");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

/// Integers have no sign, so both readings of the bits are accepted: -128 to 255 for i8.
std::optional<uint64_t> parseInteger(ElementType type, std::string_view text) {
  // A shader's `bool` is a word in a block.
  if ((type.bits == 1 || type.bits == 32) && (text == "true" || text == "false"))
    return text == "true";
  bool negative = text.starts_with('-');
  text.remove_prefix(negative);
  bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  text.remove_prefix(hexadecimal ? 2 : 0);
  if (!hexadecimal && text.ends_with(".0"))
    text.remove_suffix(2);
  uint64_t magnitude = 0;
  const char *last = std::to_address(text.end());
  auto [end, error] = std::from_chars(std::to_address(text.begin()), last, magnitude, hexadecimal ? 16 : 10);
  uint64_t mask = lowBits(UINT64_MAX, type.bits);
  if (error != std::errc{} || end != last || magnitude > (negative ? (mask / 2) + 1 : mask))
    return std::nullopt;
  return (negative ? 0 - magnitude : magnitude) & mask;
}

std::optional<uint64_t> parseLane(ElementType type, std::string_view text) {
  text.remove_prefix(text.starts_with('+'));
  if (!type.isFloat())
    return parseInteger(type, text);
  std::optional<double> number = parseNumber<double>(text);
  if (!number)
    return std::nullopt;
  uint64_t bits = fromNumber(type, *number);
  return std::isfinite(*number) && std::isinf(toNumber(type, bits)) ? std::nullopt : std::optional(bits);
}

/// The codes, from 0 to 255, of `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`; none for any other text.
std::vector<uint8_t> colorCodes(std::string_view text) {
  text.remove_prefix(1);
  if (text.size() != 3 && text.size() != 4 && text.size() != 6 && text.size() != 8)
    return {};
  size_t digits = text.size() <= 4 ? 1 : 2;
  std::vector<uint8_t> codes;
  for (; !text.empty(); text.remove_prefix(digits)) {
    uint8_t code = 0;
    if (!llvm::tryGetHexFromNibbles(text.front(), text[digits - 1], code))
      return {};
    codes.push_back(code);
  }
  return codes;
}

std::string describeLane(ElementType type) {
  if (type.isFloat())
    return "a number within its range, such as 0.5";
  if (type.bits == 1)
    return "true or false";
  uint64_t mask = lowBits(UINT64_MAX, type.bits);
  return cat("a whole number from -", (mask / 2) + 1, " to ", mask);
}

Array fedValue(const Argument &parameter, const Feeds &feeds) {
  Array value = zeroArray(parameter.element, {});
  for (size_t lane = 0; lane < parameter.element.lanes; ++lane) {
    double number = parameter.feed == Feed::Time    ? feeds.seconds
                    : parameter.feed == Feed::Frame ? feeds.frame
                    : lane < feeds.mouse.size()     ? feeds.mouse[lane]
                                                    : 0;
    setLaneBits(value, lane, fromNumber(parameter.element, number));
  }
  return value;
}

} // namespace

std::span<const InputFlag> inputFlags() { return kFlags; }

std::vector<std::string> toFlags(const InputSpec &spec) {
  std::vector<std::string> words;
  auto add = [&](const char *flag, std::string value) {
    words.emplace_back(flag);
    words.push_back(std::move(value));
  };
  for (const auto &[name, file] : spec.files)
    add("--in", cat(name, "=", file));
  for (const auto &[name, value] : spec.values)
    add("--set", cat(name, "=", value));
  for (const auto &[name, size] : spec.sizes)
    add("--size", cat(name, "=", join(size, "x")));
  for (const std::string &name : spec.mips)
    add("--mips", name);
  if (spec.grid)
    add("--grid", toString(*spec.grid));
  return words;
}

std::pair<std::string, std::string> splitAssignment(std::string_view text, std::string_view flag,
                                                    std::string_view form) {
  size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == text.size())
    throw Error(cat(flag, ": '", text, "' is not of the form ", form));
  return {withoutSigil(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

uint32_t argumentNamed(const Signature &signature, std::string_view name, std::string_view flag) {
  if (std::optional<uint32_t> index = findArgument(signature, withoutSigil(name)))
    return *index;
  std::vector<std::string_view> names;
  names.reserve(signature.arguments.size());
  for (const Argument &argument : signature.arguments)
    names.push_back(argument.name);
  throw Error(signature.location,
              cat(flag, ": @", signature.name, " has no argument '", name, "'; ",
                  names.empty() ? "it has none" : "its arguments are " + join(names, ", ")));
}

std::string typeOf(const Argument &parameter) {
  std::string element = toString(parameter.element);
  return parameter.shape.empty() ? element : cat("vector<", join(parameter.shape, "x"), "x", element, ">");
}

Array parseValue(const Argument &parameter, std::string_view text) {
  ElementType type = parameter.element;
  auto fail = [&](const std::string &wanted) {
    return Error(parameter.location, cat("--set ", parameter.name, "=", text, ": '", parameter.name,
                                         "' has the type ", typeOf(parameter), "; give ", wanted));
  };
  if (std::string_view color = trimmed(text); color.starts_with('#')) {
    std::vector<uint8_t> codes = colorCodes(color);
    if (type.lanes < 3 || type.lanes > 4 || type.bits < 8)
      throw fail("numbers, since a colour suits only a vector of 3 or 4 lanes with at least 8 bits");
    if (codes.empty() || codes.size() > type.lanes)
      throw fail(type.lanes == 3 ? "a colour as #rrggbb or #rgb"
                                 : "a colour as #rrggbb, #rrggbbaa, #rgb or #rgba");
    codes.resize(type.lanes, UINT8_MAX);
    std::vector<double> numbers(codes.begin(), codes.end());
    for (double &number : numbers)
      number /= type.isFloat() ? UINT8_MAX : 1;
    return parseValue(parameter, join(numbers, ","));
  }
  std::vector<std::string_view> lanes = split(text, ',');
  size_t count = type.lanes * elementCount(parameter.shape);
  if (lanes.size() != 1 && lanes.size() != count)
    throw fail(count == 1 ? "one value, with a point for decimals"
                          : cat(count, " values with commas between them, or one for all"));
  Array value = zeroArray(type, parameter.shape);
  for (size_t lane = 0; lane < count; ++lane) {
    std::optional<uint64_t> bits = parseLane(type, trimmed(lanes[lane % lanes.size()]));
    if (!bits)
      throw fail(describeLane(type));
    // Odd widths are stored sign-extended.
    setLaneBits(value, lane, !type.isFloat() && type.bits > 1 ? signExtend(*bits, type.bits) : *bits);
  }
  return value;
}

std::string valueToString(const Array &value) {
  std::vector<std::string> lanes(value.element.lanes * elementCount(value.shape));
  for (size_t lane = 0; lane < lanes.size(); ++lane)
    lanes[lane] = laneToString(value.element, laneBits(value, lane));
  return join(lanes, ",");
}

Array parameterValue(const Signature &signature, uint32_t argument, const InputSpec &spec, const Feeds &feeds,
                     bool forgiving) {
  const Argument &parameter = signature.arguments[argument];
  for (const std::string &name : {cat("arg", argument), parameter.name})
    if (spec.values.contains(name) && findArgument(signature, name) == argument)
      return parseValue(parameter, spec.values.at(name));
  if (parameter.feed != Feed::None)
    return fedValue(parameter, feeds);
  if (parameter.defaultValue)
    return *parameter.defaultValue;
  if (forgiving)
    return zeroArray(parameter.element, parameter.shape);
  throw Error(parameter.location, cat("the parameter '", parameter.name, "' has no value; pass --set ",
                                      parameter.name, "=VALUE, or give it a texel.default"));
}

} // namespace texel
