#include "viewer/image/Patterns.h"

#include "compiler/core/pixels/Codec.h"
#include "viewer/image/Scene.h"
#include "viewer/image/Values.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace texel {
namespace {

struct Place {
  Dim3 at;
  Dim3 size;

  /// From 0 at the first texel to 1 at the last.
  double along(size_t axis) const { return at[axis] / std::max(size[axis] - 1.0, 1.0); }
  double fromCentre(size_t axis) const { return at[axis] + 0.5 - (size[axis] / 2.0); }
};

Texel grey(double level) { return {level, level, level, 1}; }

Texel checker(const Place &place) {
  uint32_t cell = std::max(std::max(place.size[0], place.size[1]) / 16, 1U);
  return grey(((place.at[0] / cell) + (place.at[1] / cell) + place.at[2]) % 2);
}

Texel gradient(const Place &place) { return {place.along(0), place.along(1), place.along(2), 1}; }

Texel bars(const Place &place) {
  auto bar = static_cast<uint32_t>((uint64_t{place.at[0]} * 8 / place.size[0]) + place.at[2]);
  double level = 1 - (std::floor(place.at[1] * 4.0 / place.size[1]) / 4);
  return {(bar & 2U) == 0 ? level : 0, (bar & 4U) == 0 ? level : 0, (bar & 1U) == 0 ? level : 0, 1};
}

Texel zonePlate(const Place &place) {
  double squared = std::pow(place.fromCentre(0), 2) + std::pow(place.fromCentre(1), 2);
  return grey(0.5 + (0.5 * std::cos((std::numbers::pi * squared / std::max(place.size[0], place.size[1])) +
                                    place.at[2])));
}

Texel noise(const Place &place) {
  auto channel = [&](uint32_t c) { return hashToUnit(place.at[0], place.at[1], (place.at[2] * 4) + c); };
  return {channel(0), channel(1), channel(2), 1};
}

Texel dots(const Place &place) {
  auto isDot = [&](size_t axis) { return place.at[axis] % 32 == place.size[axis] / 2 % 32; };
  return grey(isDot(0) && isDot(1) ? 1 : 0);
}

struct Painter {
  Pattern pattern;
  /// Null for the scene, which paints whole rows.
  Texel (*paint)(const Place &);
};

constexpr Painter kPainters[] = {
    {{"scene", "balloons over a lake, with colour patches and fine bars"}, nullptr},
    {{"checker", "black and white squares"}, checker},
    {{"gradient", "red along x, green along y, blue along z"}, gradient},
    {{"bars", "eight pure colours at four levels"}, bars},
    {{"zoneplate", "rings that narrow to one pixel, to show aliasing"}, zonePlate},
    {{"noise", "uniform random colours, the same on every run"}, noise},
    {{"dots", "single white pixels on black, to show a filter's shape"}, dots},
    {{"white", "one in every channel"}, [](const Place &) { return grey(1); }},
    {{"zero", "zero in every channel"}, [](const Place &) { return Texel{}; }},
};

const Painter *findPainter(std::string_view name) {
  for (const Painter &painter : kPainters)
    if (painter.pattern.name == name)
      return &painter;
  return nullptr;
}

/// Calls `take` with each row in order, in display values.
void paintRows(std::string_view name, const Shape &shape, const std::function<void(std::span<Texel>)> &take) {
  const Painter *painter = findPainter(name);
  if (!painter) {
    std::vector<std::string_view> names;
    for (const Pattern &pattern : patterns())
      names.push_back(pattern.name);
    throw Error(cat("there is no pattern '", name, "'; use ", join(names, ", ")));
  }
  if (elementCount(shape) == 0)
    return;
  Dim3 size = extentOf(shape);
  size[2] = elementCount(shape) / size[0] / size[1];
  // One row of the scene would be nearly flat, and a long one would take memory for nothing.
  Texel (*paint)(const Place &) = !painter->paint && size[1] == 1 ? noise : painter->paint;
  constexpr uint32_t longestPiece = 1U << 16U;
  std::vector<Texel> row(paint ? std::min(size[0], longestPiece) : size[0]);
  for (uint32_t z = 0; z < size[2]; ++z) {
    std::optional<Scene> scene = paint ? std::nullopt : std::optional(Scene(size[0], size[1], z));
    for (uint32_t y = 0; y < size[1]; ++y)
      for (size_t first = 0; first < size[0]; first += row.size()) {
        std::span piece(row.data(), std::min(row.size(), size[0] - first));
        if (scene)
          scene->paintRow(y, piece);
        for (size_t i = 0; paint && i < piece.size(); ++i)
          piece[i] = paint({{static_cast<uint32_t>(first + i), y, z}, size});
        take(piece);
      }
  }
}

Image paintImage(std::string_view name, Format format, ImageKind kind, const Shape &shape) {
  const FormatInfo &info = infoOf(infoOf(format).decoded);
  Image image = zeroImage(info.format, kind, shape);
  // As with a picture file, an sRGB image stores the display values as they are.
  const FormatInfo &stored = info.numeric == Numeric::Srgb ? infoOf(Format::Rgba8) : info;
  std::byte *to = image.bytes.data();
  paintRows(name, shape, [&](std::span<Texel> row) {
    if (info.isInteger())
      for (Texel &texel : row)
        for (double &value : texel)
          value *= 255;
    encodeTexels(stored, row, to);
    to += row.size() * info.bytes;
  });
  return format == info.format ? std::move(image) : compressImage(image, format);
}

} // namespace

std::span<const Pattern> patterns() {
  static const std::vector<Pattern> all = [] {
    std::vector<Pattern> list;
    for (const Painter &painter : kPainters)
      list.push_back(painter.pattern);
    return list;
  }();
  return all;
}

bool isPattern(std::string_view name) { return findPainter(name) != nullptr; }

Contents makePattern(std::string_view name, const Argument &argument, const Shape &shape) {
  if (argument.kind == ArgumentKind::Image) {
    Image image = paintImage(name, argument.format, argument.imageKind, shape);
    return argument.mips ? withMipChain(std::move(image)) : std::move(image);
  }
  ElementType element = argument.element;
  double scale = element.isFloat() ? 1 : (1U << std::min<uint32_t>(element.bits, 8)) - 1;
  Array array = zeroArray(element, shape);
  Array picture = {element, shape};
  if (hasChannelsLast(element, shape))
    picture = withChannelsAsLanes(picture);
  size_t lane = 0;
  paintRows(name, picture.shape, [&](std::span<Texel> row) {
    for (const Texel &texel : row)
      for (uint32_t c = 0; c < picture.element.lanes; ++c)
        setLaneBits(array, lane++, fromNumber(element, texel[c] * scale));
  });
  return array;
}

} // namespace texel
