// Turns plain data into bytes and back, for talking to a child process of the same build.
// Aggregates need no code of their own: their fields are found by structured binding.
#pragma once

#include "compiler/core/support/Diagnostic.h"

#include <cstring>
#include <optional>
#include <tuple>
#include <type_traits>
#include <variant>

namespace texel::wire {
namespace detail {

/// Initialises any field. An optional takes it through its own converting constructor.
template <class T> constexpr bool isOptional = false;
template <class T> constexpr bool isOptional<std::optional<T>> = true;
struct AnyField {
  template <class T>
    requires(!isOptional<T>)
  operator T() const;
};

template <class T> constexpr bool isVariant = false;
template <class... T> constexpr bool isVariant<std::variant<T...>> = true;

template <class T, class... Fields> consteval size_t fieldCount() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; })
    return fieldCount<T, Fields..., AnyField>();
  else
    return sizeof...(Fields);
}

/// References to an aggregate's fields.
template <class T> auto fieldsOf(T &value) {
  constexpr size_t count = fieldCount<std::remove_const_t<T>>();
  static_assert(count <= 36, "add a case below");
#define TEXEL_FIELDS(n, ...)                                                                                 \
  if constexpr (count == (n)) {                                                                              \
    auto &[__VA_ARGS__] = value;                                                                             \
    return std::tie(__VA_ARGS__);                                                                            \
  }
  // clang-format off
  TEXEL_FIELDS(1, a)
  TEXEL_FIELDS(2, a, b)
  TEXEL_FIELDS(3, a, b, c)
  TEXEL_FIELDS(4, a, b, c, d)
  TEXEL_FIELDS(5, a, b, c, d, e)
  TEXEL_FIELDS(6, a, b, c, d, e, f)
  TEXEL_FIELDS(7, a, b, c, d, e, f, g)
  TEXEL_FIELDS(8, a, b, c, d, e, f, g, h)
  TEXEL_FIELDS(9, a, b, c, d, e, f, g, h, i)
  TEXEL_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  TEXEL_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  TEXEL_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  TEXEL_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  TEXEL_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  TEXEL_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  TEXEL_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  TEXEL_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  TEXEL_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  TEXEL_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  TEXEL_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  TEXEL_FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  TEXEL_FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  TEXEL_FIELDS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  TEXEL_FIELDS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
  TEXEL_FIELDS(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
  TEXEL_FIELDS(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z)
  TEXEL_FIELDS(27, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A)
  TEXEL_FIELDS(28, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B)
  TEXEL_FIELDS(29, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C)
  TEXEL_FIELDS(30, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D)
  TEXEL_FIELDS(31, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E)
  TEXEL_FIELDS(32, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, F)
  TEXEL_FIELDS(33, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, F, G)
  TEXEL_FIELDS(34, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, F, G, H)
  TEXEL_FIELDS(35, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, F, G, H, I)
  TEXEL_FIELDS(36, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, F, G, H, I, J)
  // clang-format on
#undef TEXEL_FIELDS
}

template <class T>
concept Flat = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept FlatRange = requires(T t) { t.data(); } && Flat<typename T::value_type>;
template <class T>
concept Tuple = requires { std::tuple_size<T>::value; };

} // namespace detail

template <class T> void write(std::string &out, const T &value) {
  auto writeAll = [&](const auto &...parts) { (write(out, parts), ...); };
  if constexpr (std::is_empty_v<T>) {
  } else if constexpr (detail::Flat<T>) {
    out.append(reinterpret_cast<const char *>(&value), sizeof value);
  } else if constexpr (detail::isOptional<T>) {
    write(out, value.has_value());
    if (value)
      write(out, *value);
  } else if constexpr (detail::isVariant<T>) {
    write(out, value.index());
    std::visit(writeAll, value);
  } else if constexpr (detail::Tuple<T>) {
    std::apply(writeAll, value);
  } else if constexpr (detail::FlatRange<T>) {
    write(out, value.size());
    out.append(reinterpret_cast<const char *>(value.data()), value.size() * sizeof(typename T::value_type));
  } else if constexpr (requires { value.begin(); }) {
    write(out, value.size());
    for (const auto &item : value)
      write(out, item);
  } else {
    std::apply(writeAll, detail::fieldsOf(value));
  }
}

inline void readBytes(std::string_view &in, void *to, size_t size) {
  if (size > in.size())
    throw Error("a message from the compiler's process was cut short");
  if (size != 0)
    std::memcpy(to, in.data(), size);
  in.remove_prefix(size);
}

template <class T> void read(std::string_view &in, T &value);

template <class T> T take(std::string_view &in) {
  T value{};
  read(in, value);
  return value;
}

template <class T> void read(std::string_view &in, T &value) {
  auto readAll = [&](auto &...parts) { (read(in, parts), ...); };
  if constexpr (std::is_empty_v<T>) {
  } else if constexpr (detail::Flat<T>) {
    readBytes(in, &value, sizeof value);
  } else if constexpr (detail::isOptional<T>) {
    value = take<bool>(in) ? T(take<typename T::value_type>(in)) : T();
  } else if constexpr (detail::isVariant<T>) {
    [&]<size_t... I>(size_t index, std::index_sequence<I...>) {
      ((index == I ? read(in, value.template emplace<I>()) : void()), ...);
    }(take<size_t>(in), std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (detail::Tuple<T>) {
    std::apply(readAll, value);
  } else if constexpr (detail::FlatRange<T>) {
    value.resize(take<size_t>(in));
    readBytes(in, value.data(), value.size() * sizeof(typename T::value_type));
  } else if constexpr (requires { value.begin(); }) {
    value.clear();
    for (auto count = take<size_t>(in); count > 0; --count) {
      if constexpr (requires { typename T::mapped_type; })
        value.insert(take<std::pair<typename T::key_type, typename T::mapped_type>>(in));
      else
        value.insert(value.end(), take<typename T::value_type>(in));
    }
  } else {
    std::apply(readAll, detail::fieldsOf(value));
  }
}

template <class T> std::string encode(const T &value) {
  std::string out;
  write(out, value);
  return out;
}

template <class T> T decode(std::string_view in) { return take<T>(in); }

} // namespace texel::wire
