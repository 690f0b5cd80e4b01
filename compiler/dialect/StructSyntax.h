// Plain data as MLIR text, and back. A struct is `<name = value, ...>` less the fields that have their
// defaults, a container is `[value, ...]`, and an entry of a map `key = value`.
#pragma once

#include "compiler/core/support/Wire.h"
#include "compiler/dialect/Texel.h"

#include "llvm/ADT/StringExtras.h"

namespace texel::syntax {

/// The names of a struct's fields, in order, with a space between each two.
template <class T> constexpr std::string_view kFields = {};

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept Pair = requires(T value) { value.second; };
template <class T>
concept Container = requires(T value) { value.begin(); };

/// Calls `visit(name, field of value, field of other)` for each field.
template <class T, class Visit> void forEachField(T &value, T &other, Visit visit) {
  auto fields = wire::detail::fieldsOf(value);
  auto others = wire::detail::fieldsOf(other);
  constexpr std::string_view kNames = kFields<std::remove_const_t<T>>;
  constexpr size_t kCount = std::tuple_size_v<decltype(fields)>;
  static_assert(!kNames.empty() && std::ranges::count(kNames, ' ') + 1 == kCount,
                "name each of this struct's fields in compiler/dialect/State.cpp");
  std::vector<std::string_view> names = split(kNames, ' ');
  [&]<size_t... I>(std::index_sequence<I...>) {
    (visit(StringRef(names[I]), std::get<I>(fields), std::get<I>(others)), ...);
  }(std::make_index_sequence<kCount>());
}

template <class T> void print(AsmPrinter &printer, const T &value) {
  if constexpr (std::is_same_v<T, bool>) {
    printer << (value ? "true" : "false");
  } else if constexpr (Spelled<T> || std::is_same_v<T, Capability>) {
    printer.printKeywordOrString(nameOf(value));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    printer << static_cast<int64_t>(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    printer.printFloat(APFloat(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    printer.printString(value);
  } else if constexpr (Optional<T>) {
    print(printer, *value);
  } else if constexpr (Pair<T>) {
    print(printer, value.first);
    printer << " = ";
    print(printer, value.second);
  } else if constexpr (Container<T>) {
    printer << "[";
    llvm::interleaveComma(value, printer, [&](const auto &item) { print(printer, item); });
    printer << "]";
  } else {
    const T defaults{};
    llvm::ListSeparator comma;
    printer << "<";
    forEachField(value, defaults, [&](StringRef name, const auto &field, const auto &usual) {
      if (field == usual)
        return;
      printer << StringRef(comma) << name << " = ";
      print(printer, field);
    });
    printer << ">";
  }
}

template <class T> ParseResult parse(AsmParser &parser, T &value);

template <class T> ParseResult parseWord(AsmParser &parser, T &value) {
  SMLoc at = parser.getCurrentLocation();
  std::string word;
  if (parser.parseKeywordOrString(&word))
    return failure();
  std::optional<T> known;
  if constexpr (std::is_same_v<T, bool>)
    known = word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
  else if constexpr (std::is_same_v<T, Capability>)
    known = capabilityNamed(word);
  else
    known = fromName<T>(word);
  if (!known)
    return parser.emitError(at) << "'" << word << "' is no value of this field";
  value = *known;
  return success();
}

template <class T> ParseResult parseItems(AsmParser &parser, T &items) {
  items = {};
  size_t count = 0;
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&]() -> ParseResult {
    if constexpr (requires { typename T::mapped_type; }) {
      typename T::key_type key{};
      return failure(parse(parser, key) || parser.parseEqual() || parse(parser, items[key]));
    } else if constexpr (requires { items.clear(); }) {
      typename T::value_type item{};
      ParseResult parsed = parse(parser, item);
      items.insert(items.end(), std::move(item));
      return parsed;
    } else {
      if (count == items.size())
        return parser.emitError(parser.getCurrentLocation()) << "this list takes " << count << " values";
      return parse(parser, items[count++]);
    }
  });
}

template <class T> ParseResult parseFields(AsmParser &parser, T &value) {
  value = {};
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, [&]() -> ParseResult {
    SMLoc at = parser.getCurrentLocation();
    StringRef key;
    if (parser.parseKeyword(&key) || parser.parseEqual())
      return failure();
    std::optional<ParseResult> parsed;
    forEachField(value, value, [&](StringRef name, auto &field, auto &) {
      if (name == key)
        parsed = parse(parser, field);
    });
    return parsed ? *parsed
                  : parser.emitError(at) << "there is no field '" << key << "'; there are " << kFields<T>;
  });
}

template <class T> ParseResult parse(AsmParser &parser, T &value) {
  if constexpr (std::is_same_v<T, bool> || Spelled<T> || std::is_same_v<T, Capability>) {
    return parseWord(parser, value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    int64_t number = 0;
    ParseResult parsed = parser.parseInteger(number);
    value = static_cast<T>(number);
    return parsed;
  } else if constexpr (std::is_floating_point_v<T>) {
    return parser.parseFloat(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return parser.parseString(&value);
  } else if constexpr (Optional<T>) {
    return parse(parser, value.emplace());
  } else if constexpr (Container<T>) {
    return parseItems(parser, value);
  } else {
    return parseFields(parser, value);
  }
}

} // namespace texel::syntax
