#include "viewer/image/Scene.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace texel {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kShore = 0.66F;
constexpr float kStrip = 0.88F;

float unit(float value) { return std::clamp(value, 0.0F, 1.0F); }

/// Ripples reach left of the picture, and a negative float does not convert to an unsigned integer.
uint32_t wrapToWord(float value) { return static_cast<uint32_t>(static_cast<int64_t>(value)); }

float noise(float x, uint32_t seed) {
  float cell = std::floor(x);
  uint32_t index = wrapToWord(cell);
  return std::lerp(hashToUnit(index, seed), hashToUnit(index + 1, seed), x - cell);
}

float ridge(float x, uint32_t seed) {
  float sum = 0;
  float weight = 0.5F;
  for (uint32_t octave = 0; octave < 7; ++octave, x *= 2.07F, weight *= 0.48F)
    sum += weight * noise(x, (seed * 8) + octave);
  return sum;
}

} // namespace

float hashToUnit(uint32_t a, uint32_t b, uint32_t c) {
  uint64_t bits = ((uint64_t{a} << 32U) | b) + ((c + uint64_t{1}) * 0x9E3779B97F4A7C15);
  for (int round = 0; round < 2; ++round)
    bits = (bits ^ (bits >> 31U)) * 0xD6E8FEB86659FD93;
  return static_cast<float>(bits >> 40U) * 0x1p-24F;
}

struct Scene::Colour {
  float red, green, blue;

  static Colour of(uint32_t hex) {
    auto channel = [&](uint32_t shift) { return static_cast<float>((hex >> shift) & 255U) / 255; };
    return {channel(16), channel(8), channel(0)};
  }
  Colour operator*(float gain) const { return {red * gain, green * gain, blue * gain}; }
  Colour toward(Colour other, float amount) const {
    return {red + ((other.red - red) * amount), green + ((other.green - green) * amount),
            blue + ((other.blue - blue) * amount)};
  }
};

Scene::Scene(uint32_t width, uint32_t height, uint32_t variant)
    : pixel_(1.0F / static_cast<float>(height)), aspect_(static_cast<float>(width) * pixel_),
      variant_(variant), columns_(width) {
  for (uint32_t i = 0; i < width; ++i) {
    float x = (static_cast<float>(i) + 0.5F) * pixel_;
    Column &column = columns_[i];
    // The hills part around the sun.
    float valley = 0.45F + (0.55F * unit(std::abs((x / aspect_) - 0.64F) * 3.2F));
    for (uint32_t layer = 0; layer < 3; ++layer) {
      auto near = static_cast<float>(layer);
      auto top = [&](float at) {
        return kShore -
               ((0.36F - (0.105F * near)) * valley * ridge(at * (4.5F + near), 4 + layer + (3 * variant)));
      };
      column.top[layer] = top(x);
      column.slope[layer] = (top(x + pixel_) - column.top[layer]) / pixel_;
    }
    for (uint32_t row = 0; row < 2; ++row) {
      float spacing = row == 0 ? 0.034F : 0.047F;
      auto tree = static_cast<uint32_t>(x / spacing);
      column.pineX[row] = (static_cast<float>(tree) + 0.5F) * spacing;
      float side = unit((std::abs((column.pineX[row] / aspect_) - 0.62F) - 0.14F) * 3);
      column.pineTop[row] = kShore - (side * (0.05F + (0.09F * hashToUnit(tree, row, variant))));
    }
  }
}

float Scene::coverage(float inside) const { return unit((inside / pixel_) + 0.5F); }

Scene::Colour Scene::land(float x, float y, const Column &column) const {
  constexpr uint32_t sky[] = {0x0E1A4A, 0x27408F, 0x7A56A8, 0xE8708A, 0xFFB25E, 0xFFD98A};
  float height = unit(y / kShore) * 4.999F;
  auto band = static_cast<size_t>(height);
  Colour colour = Colour::of(sky[band]).toward(Colour::of(sky[band + 1]), height - static_cast<float>(band));
  if (hashToUnit(wrapToWord(x / pixel_), wrapToWord(y / pixel_), variant_) > 0.997F)
    colour = colour.toward({1, 1, 1}, unit(1 - (y * 3.6F)));

  float dx = x - (0.64F * aspect_);
  float dy = y - 0.47F;
  float distance = std::sqrt((dx * dx) + (dy * dy));
  float rays = unit((std::sin(std::atan2(dy, dx) * 36) * distance / (36 * pixel_)) + 0.5F);
  colour = colour.toward(Colour::of(0xFFE2A0), (0.6F + (0.22F * rays)) / (1 + (distance * distance * 60)));
  colour = colour.toward(Colour::of(0xFFFBE6), coverage(0.07F - distance));

  constexpr uint32_t rock[] = {0x8A5C9E, 0x4C3F86, 0x1F3A5C};
  for (size_t layer = 0; layer < 3; ++layer) {
    float depth = y - column.top[layer];
    Colour misty = Colour::of(rock[layer])
                       .toward(Colour::of(layer == 2 ? 0x2E7D74 : 0xE58C92),
                               unit((y - 0.45F - (0.06F * static_cast<float>(layer))) * 3.2F));
    colour =
        colour.toward(misty, coverage(depth / std::sqrt(1 + (column.slope[layer] * column.slope[layer]))));
  }
  for (size_t row = 0; row < 2; ++row) {
    float depth = y - column.pineTop[row];
    float tier = (depth * 85) - std::floor(depth * 85);
    float reach = std::min(depth * (0.10F + (0.11F * tier)), 0.0165F);
    if (depth > 0)
      colour = colour.toward(Colour::of(row == 0 ? 0x14483F : 0x07231F),
                             coverage(reach - std::abs(x - column.pineX[row])));
  }
  return colour;
}

Scene::Colour Scene::lake(uint32_t column, float x, float y) const {
  float depth = y - kShore;
  float wave = std::sin((9 / (depth + 0.09F)) + (5 * noise((x * 9) + (depth * 40), 99)));
  float shift = wave * depth * 0.09F;
  auto last = static_cast<float>(columns_.size() - 1);
  auto mirrored = static_cast<size_t>(std::clamp(static_cast<float>(column) + (shift / pixel_), 0.0F, last));
  Colour colour = land(x + shift, kShore - (depth * 1.25F), columns_[mirrored]);
  return colour.toward(Colour::of(0x0B4F7A), 0.16F + (depth * 0.9F)) *
         (0.95F - (depth * 0.5F) + (0.05F * wave));
}

Scene::Colour Scene::balloons(Colour behind, float x, float y) const {
  struct Balloon {
    float x, y, radius;
    std::array<uint32_t, 6> gores;
  };
  static constexpr Balloon all[] = {
      {0.27F, 0.20F, 0.125F, {0xF0282D, 0xFF8C1A, 0xFFE01F, 0x27C24C, 0x14B8E6, 0x8A3FE0}},
      {0.83F, 0.15F, 0.062F, {0xFFFFFF, 0x12B5A0, 0xFFFFFF, 0x12B5A0, 0xFFFFFF, 0x12B5A0}},
      {0.54F, 0.25F, 0.034F, {0xFFD21F, 0xE3244B, 0xFFD21F, 0xE3244B, 0xFFD21F, 0xE3244B}}};
  Colour colour = behind;
  for (const Balloon &balloon : all) {
    float u = (x - (balloon.x * aspect_)) / balloon.radius;
    float v = (y - balloon.y) / balloon.radius;
    if (std::abs(u) > 1.1F || v < -1.1F || v > 1.8F)
      continue;
    auto covers = [&](float inside) { return coverage(inside * balloon.radius); };
    if (v > 1.25F && v < 1.52F)
      colour = colour.toward(Colour::of(0x20141A),
                             covers(0.006F - std::abs(std::abs(u) - (0.2F - ((v - 1.25F) * 0.35F)))));
    colour = colour.toward(Colour::of(0x5A3218),
                           covers(std::min(0.12F - std::abs(u), 0.09F - std::abs(v - 1.6F))));

    // A sphere that runs into a cone.
    float half = v < 0.6F ? std::sqrt(std::max(1 - (v * v), 1e-4F)) : 0.8F - ((v - 0.6F) * 0.85F);
    float inside =
        v < 0.6F ? 1 - std::sqrt((u * u) + (v * v)) : std::min((half - std::abs(u)) * 0.76F, 1.28F - v);
    float across = std::clamp(u / half, -1.0F, 1.0F);
    float gore = ((std::asin(across) / kPi) + 0.5F) * 12 + 0.5F;
    auto index = static_cast<size_t>(gore) + variant_;
    float seam = (gore - std::floor(gore) - 0.5F) * half * std::sqrt(1 - (across * across)) * kPi / 12;
    Colour cloth =
        Colour::of(balloon.gores[(index + 5) % 6]).toward(Colour::of(balloon.gores[index % 6]), covers(seam));
    float light = 0.72F + (0.2F * across) + (0.2F * std::sqrt(1 - (across * across))) - (0.1F * v);
    colour = colour.toward(cloth * std::min(light, 1.0F), covers(inside));
  }
  return colour;
}

/// Pure colours, then a grey ramp beside bars that narrow down to one pixel.
Scene::Colour Scene::patches(uint32_t column, float y) const {
  constexpr uint32_t chips[] = {0xFFFFFF, 0xFF0000, 0xFF8000, 0xFFFF00, 0x00FF00, 0x00FFFF,
                                0x0000FF, 0xFF00FF, 0xE8B496, 0x7A4B32, 0x808080, 0x000000};
  size_t width = columns_.size();
  if (y < (kStrip + 1) / 2)
    return Colour::of(chips[column * std::size(chips) / width]);
  float along = (2 * (static_cast<float>(column) + 0.5F) / static_cast<float>(width));
  if (along < 1)
    return {along, along, along};
  auto barWidth = 8U >> std::min(static_cast<uint32_t>((along - 1) * 4), 3U);
  auto level = static_cast<float>((column / barWidth) % 2);
  return {level, level, level};
}

void Scene::paintRow(uint32_t y, std::span<Texel> row) const {
  float down = (static_cast<float>(y) + 0.5F) * pixel_;
  for (uint32_t i = 0; i < row.size(); ++i) {
    float across = (static_cast<float>(i) + 0.5F) * pixel_;
    Colour colour = down >= kStrip   ? patches(i, down)
                    : down >= kShore ? lake(i, across, down)
                                     : balloons(land(across, down, columns_[i]), across, down);
    row[i] = {unit(colour.red), unit(colour.green), unit(colour.blue), 1};
  }
}

} // namespace texel
