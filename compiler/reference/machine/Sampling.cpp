#include "compiler/reference/machine/Sampling.h"

#include <algorithm>
#include <cmath>

namespace texel::reference {
namespace {

/// Where a face's s, t and major axis lie in a direction.
struct FaceAxes {
  std::array<unsigned, 3> axis;
  Point sign;
};

constexpr FaceAxes kFaces[] = {
    {{2, 1, 0}, {-1, -1, 1}}, {{2, 1, 0}, {1, -1, -1}}, {{0, 2, 1}, {1, 1, 1}},
    {{0, 2, 1}, {1, -1, -1}}, {{0, 1, 2}, {1, -1, 1}},  {{0, 1, 2}, {-1, -1, -1}},
};

/// In a tie z wins, then y.
unsigned faceOf(Point direction) {
  unsigned major = 2;
  for (unsigned axis : {1U, 0U})
    if (std::abs(direction[axis]) > std::abs(direction[major]))
      major = axis;
  return (2 * major) + (direction[major] < 0 ? 1 : 0);
}

Point ontoFace(Point direction, unsigned face) {
  Point local;
  for (unsigned i = 0; i < 3; ++i)
    local[i] = direction[kFaces[face].axis[i]] * kFaces[face].sign[i];
  return local;
}

Point fromFace(Point local, unsigned face) {
  Point direction;
  for (unsigned i = 0; i < 3; ++i)
    direction[kFaces[face].axis[i]] = local[i] * kFaces[face].sign[i];
  return direction;
}

bool passes(Compare compare, double reference, double depth) {
  const bool results[] = {false,
                          (reference < depth),
                          reference == depth,
                          reference <= depth,
                          (reference > depth),
                          reference != depth,
                          reference >= depth,
                          true};
  return results[static_cast<size_t>(compare)];
}

int64_t floorOf(double value) { return static_cast<int64_t>(std::floor(std::clamp(value, -0x1p60, 0x1p60))); }

void accumulate(Texel &sum, const Texel &texel, double weight) {
  for (size_t channel = 0; channel < sum.size(); ++channel)
    sum[channel] += texel[channel] * weight;
}

} // namespace

ImageSampler::ImageSampler(const View &view, const SampleRequest &request, Locator &locator,
                           const TexelReader &read)
    : view_(view), request_(request), locator_(locator), read_(read),
      cube_(view.settings.kind == ImageKind::Cube || view.settings.kind == ImageKind::CubeArray),
      axes_(view.shape.size() - (view.settings.kind == ImageKind::Plain ? 0 : 1)) {
  int64_t faces = cube_ ? 6 : 1;
  slice_ = faces * std::clamp<int64_t>(request.layer, 0, std::max<int64_t>((view.shape[0] / faces) - 1, 0));
  Numeric numeric = infoOf(view.memory->image()->format).numeric;
  if (numeric == Numeric::Unorm || numeric == Numeric::Snorm || numeric == Numeric::Srgb)
    request_.reference = std::clamp(request.reference, 0.0, 1.0);
  if (!cube_)
    return;

  face_ = faceOf(request.coordinate);
  Point local = ontoFace(request.coordinate, face_);
  request_.coordinate = {(local[0] / local[2] / 2) + 0.5, (local[1] / local[2] / 2) + 0.5, 0};
  if (request_.gradients)
    for (Point &gradient : *request_.gradients) {
      Point change = ontoFace(gradient, face_);
      for (unsigned axis = 0; axis < 2; ++axis)
        gradient[axis] = ((local[2] * change[axis]) - (local[axis] * change[2])) / (2 * local[2] * local[2]);
    }
}

int64_t ImageSampler::extent(unsigned axis, uint32_t level) const {
  const Shape &shape = view_.shapeAt(level);
  return shape[shape.size() - 1 - axis];
}

// Rounded to f32 as a device's would be, which decides the texel at a coordinate such as 0.7 of 10.
double ImageSampler::scaled(unsigned axis, uint32_t level) const {
  return static_cast<float>(request_.coordinate[axis] * static_cast<double>(extent(axis, level)));
}

double ImageSampler::fromCentre(unsigned axis, uint32_t level) const {
  return static_cast<float>(scaled(axis, level) - 0.5);
}

// A few roundings lie between the coordinate and the position, so at a border either texel is right.
int64_t ImageSampler::pick(double position, unsigned axis) const {
  return floorOf(position + (request_.lean[axis % 2] * 0x1p-22 * (std::abs(position) + 1)));
}

double ImageSampler::levelOfDetail() const {
  double lod = request_.lod;
  if (request_.gradients) {
    double longest = 0;
    for (const Point &gradient : *request_.gradients) {
      double squares = 0;
      for (unsigned axis = 0; axis < axes_; ++axis)
        squares += std::pow(gradient[axis] * static_cast<double>(extent(axis, 0)), 2);
      longest = std::max(longest, std::sqrt(squares));
    }
    lod = std::log2(longest);
  }
  lod = std::fmax(static_cast<float>(lod + request_.bias), request_.minLod.value_or(0));
  // Hardware blends levels with mipmapPrecisionBits, of which Vulkan promises 4. The kernel picks a nearest
  // level itself, from a logarithm.
  if (request_.gradients || lod != std::floor(lod))
    lod += request_.lean[0] * (view_.settings.filter == Filter::Linear ? 0x1p-4
                               : request_.gradients                    ? 0x1p-18
                                                                       : 0);
  return std::fmin(std::fmax(lod, 0), view_.levels() - 1);
}

Texel ImageSampler::fetch(TexelOffset at, int64_t slice, uint32_t level) {
  Shape &indices = locator_.indices;
  indices.assign(view_.shape.size(), slice);
  for (unsigned axis = 0; axis < axes_; ++axis)
    indices[indices.size() - 1 - axis] = at[axis];
  std::optional<Place> place = locator_.locate(view_, level, true);
  return place ? read_(*place) : Texel{};
}

Texel ImageSampler::cubeTexel(int64_t x, int64_t y, uint32_t level) {
  int64_t size = extent(0, level);
  int64_t insideX = applyEdge(x, size, Edge::Clamp);
  int64_t insideY = applyEdge(y, size, Edge::Clamp);
  if (size <= 0 || (x == insideX && y == insideY))
    return fetch({x, y, 0}, slice_ + face_, level);
  if (x != insideX && y != insideY) {
    // Only three texels meet at a corner; the fourth is their mean.
    Texel mean{};
    for (const Texel &texel :
         {cubeTexel(insideX, insideY, level), cubeTexel(x, insideY, level), cubeTexel(insideX, y, level)})
      accumulate(mean, texel, 1.0 / 3);
    return mean;
  }
  // In half texels from the cube's centre, folded over the edge onto the next face.
  auto centre = [&](int64_t index) {
    return static_cast<double>(std::clamp((2 * index) + 1 - size, -size, size));
  };
  Point direction = fromFace({centre(x), centre(y), static_cast<double>(size - 1)}, face_);
  unsigned face = faceOf(direction);
  Point local = ontoFace(direction, face);
  auto index = [&](double position) { return (static_cast<int64_t>(position) + size - 1) / 2; };
  return fetch({index(local[0]), index(local[1]), 0}, slice_ + face, level);
}

Texel ImageSampler::texelAt(TexelOffset at, uint32_t level) {
  Texel texel = cube_ ? cubeTexel(at[0], at[1], level) : fetch(at, slice_, level);
  if (request_.compare)
    texel.fill(passes(*request_.compare, request_.reference, static_cast<float>(texel[0])) ? 1 : 0);
  return texel;
}

Texel ImageSampler::sampleLevel(uint32_t level) {
  bool linear = view_.settings.filter == Filter::Linear;
  TexelOffset first{};
  Point fraction{};
  for (unsigned axis = 0; axis < axes_; ++axis) {
    double position = scaled(axis, level) - (linear ? 0.5 : 0);
    first[axis] = (linear ? floorOf(position) : pick(position, axis)) + request_.offset[axis];
    fraction[axis] = position - std::floor(position);
    if (cube_ && !linear)
      first[axis] = applyEdge(first[axis], extent(axis, level), Edge::Clamp);
  }
  if (!linear)
    return texelAt(first, level);

  Texel sum{};
  for (unsigned corner = 0; corner < 1U << axes_; ++corner) {
    TexelOffset at = first;
    double weight = 1;
    for (unsigned axis = 0; axis < axes_; ++axis) {
      bool far = (corner >> axis & 1U) != 0;
      at[axis] += far ? 1 : 0;
      weight *= far ? fraction[axis] : 1 - fraction[axis];
    }
    accumulate(sum, texelAt(at, level), weight);
  }
  return sum;
}

Texel ImageSampler::sample() {
  double lod = levelOfDetail();
  if (view_.settings.filter == Filter::Nearest)
    return sampleLevel(static_cast<uint32_t>(std::ceil(lod + 0.5)) - 1);
  auto finer = static_cast<uint32_t>(lod);
  if (lod == finer)
    return sampleLevel(finer);
  Texel sum{};
  accumulate(sum, sampleLevel(finer), 1 - (lod - finer));
  accumulate(sum, sampleLevel(finer + 1), lod - finer);
  return sum;
}

Texel ImageSampler::gather(uint32_t component, std::span<const int32_t> offsets) {
  static constexpr int32_t kFootprint[] = {0, 1, 1, 1, 1, 0, 0, 0};
  if (offsets.empty())
    offsets = kFootprint;
  Texel gathered;
  for (size_t i = 0; i < gathered.size(); ++i) {
    TexelOffset at{};
    for (unsigned axis = 0; axis < 2; ++axis)
      at[axis] = pick(fromCentre(axis, 0), axis) + request_.offset[axis] + offsets[(2 * i) + axis];
    gathered[i] = texelAt(at, 0)[component];
  }
  return gathered;
}

} // namespace texel::reference
