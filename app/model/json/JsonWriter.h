// Writes JSON with its keys in order. LLVM's headers stay behind this one.
#pragma once

#include "compiler/core/pixels/Element.h"
#include "compiler/core/support/Diagnostic.h"
#include "compiler/core/support/Text.h"

#include <memory>

namespace texel {

class JsonWriter {
public:
  JsonWriter();
  ~JsonWriter();
  JsonWriter(const JsonWriter &) = delete;
  JsonWriter &operator=(const JsonWriter &) = delete;

  /// A string (made valid UTF-8), a boolean, a spelled enumeration, a place, an optional, a list of such
  /// values, or a function that writes an object's fields. A number that is not finite becomes the
  /// string "nan", "inf" or "-inf".
  template <class T> void value(const T &item) {
    if constexpr (std::is_invocable_v<T>) {
      beginObject();
      item();
      endObject();
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      string(item);
    } else if constexpr (Spelled<T>) {
      string(nameOf(item));
    } else if constexpr (std::is_same_v<T, bool>) {
      raw(item ? "true" : "false");
    } else if constexpr (std::is_arithmetic_v<T>) {
      number(cat(item));
    } else if constexpr (std::is_same_v<T, SourceLocation>) {
      place(item);
    } else if constexpr (requires { item.has_value(); }) {
      item ? value(*item) : raw("null");
    } else {
      beginList();
      for (const auto &each : item)
        value(each);
      endList();
    }
  }

  template <class T> void field(std::string_view key, const T &item) {
    beginField(key);
    value(item);
    endField();
  }

  /// A list with an object for each item, whose fields `write` writes.
  template <class Range, class Write> void objects(std::string_view key, const Range &items, Write write) {
    beginField(key);
    beginList();
    for (const auto &item : items)
      value([&] { write(item); });
    endList();
    endField();
  }

  /// An array's values as nested lists, with a last axis for a vector element.
  void values(std::string_view key, const Array &array);

  /// The document, ending in a line feed.
  std::string finish();

private:
  void beginObject();
  void endObject();
  void beginList();
  void endList();
  void beginField(std::string_view key);
  void endField();
  void raw(std::string_view text);
  void number(const std::string &text);
  void string(std::string_view text);
  void place(const SourceLocation &location);

  struct Stream;
  std::unique_ptr<Stream> stream_;
};

} // namespace texel
