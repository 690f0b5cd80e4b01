#include "compiler/reference/machine/Memory.h"

#include <algorithm>
#include <cstring>

namespace texel::reference {
namespace {

/// A prime, so that the rows of a stencil's window do not evict each other in images whose width is round.
constexpr size_t kCachedTexels = 4093;

Contents emptyContents(const MemrefInfo &info, const Shape &shape) {
  if (info.format)
    return Image{*info.format, info.settings.kind, shape,
                 info.mips ? fullLevelCount(shape, info.settings.kind) : 1};
  return Array{info.element, shape, info.bytes};
}

Texel toTexel(const Datum &value, ElementType element, Format format) {
  Texel texel = {0, 0, 0, 1};
  bool isSigned = infoOf(format).numeric == Numeric::Sint;
  for (unsigned lane = 0; lane < element.lanes; ++lane) {
    uint64_t bits = value.lanes[lane];
    if (element.isFloat())
      texel[lane] = floatValue(bits, element);
    else if (isSigned)
      texel[lane] = static_cast<int32_t>(signExtend(bits, element.bits));
    else
      texel[lane] = static_cast<uint32_t>(bits);
  }
  return texel;
}

} // namespace

Datum fromBytes(const std::byte *bytes, ElementType element) {
  Datum value;
  for (unsigned lane = 0; lane < element.lanes; ++lane) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes + (lane * element.laneBytes()), element.laneBytes());
    value.lanes[lane] = lowBits(bits, element.bits);
  }
  return value;
}

void toBytes(const Datum &value, ElementType element, std::byte *bytes) {
  for (unsigned lane = 0; lane < element.lanes; ++lane) {
    uint64_t bits = element.bits == 1 ? value.lanes[lane] : signExtend(value.lanes[lane], element.bits);
    std::memcpy(bytes + (lane * element.laneBytes()), &bits, element.laneBytes());
  }
}

void delinearize(int64_t position, const Shape &shape, Shape &indices) {
  indices.resize(shape.size());
  for (size_t i = shape.size(); i-- > 0;) {
    int64_t extent = std::max<int64_t>(shape[i], 1);
    indices[i] = i == 0 ? position : position % extent;
    position /= extent;
  }
}

Datum toElement(const Texel &texel, ElementType element) {
  Datum value;
  for (unsigned lane = 0; lane < element.lanes; ++lane)
    value.lanes[lane] = element.isFloat() ? floatBits(texel[lane], element)
                                          : lowBits(static_cast<int64_t>(texel[lane]), element.bits);
  return value;
}

Datum quantize(const Datum &value, ElementType element, Format format) {
  Image image = zeroImage(format, ImageKind::Plain, {1});
  storeTexel(image, {}, toTexel(value, element, format));
  Datum result = toElement(loadTexel(image, {}), element);
  result.poison = value.poison;
  return result;
}

Memory::Memory(std::string name, Storage storage, ElementType element, Contents contents)
    : name(std::move(name)), storage(storage), element(element), contents_(std::move(contents)) {
  if (auto *image = std::get_if<Image>(&contents_)) {
    image->bytes.resize(levelOffset(image->format, image->shape, image->kind, image->levels));
    for (uint32_t level = 0; level < image->levels; ++level)
      shapes_.push_back(levelShape(image->shape, image->kind, level));
  } else {
    auto &array = std::get<Array>(contents_);
    array.bytes.resize(elementCount(array.shape) * element.bytes());
    shapes_.push_back(array.shape);
  }
  for (const Shape &level : shapes_)
    firstElements_.push_back(firstElements_.back() + elementCount(level));
  if (storage == Storage::Workgroup || storage == Storage::Private)
    forget();
}

Memory::Memory(const MemrefInfo &info, const Shape &shape)
    : Memory(info.name, info.storage, info.element, emptyContents(info, shape)) {
  mayRace = storage == Storage::Device || storage == Storage::Workgroup;
}

void Memory::forget() { poison_.assign(elementCount(shape()), kUninitialized); }

bool Memory::assign(const Memory &other) {
  bool alike = image() ? other.image() && image()->format == other.image()->format : !other.image();
  if (!alike || shapes_ != other.shapes_ || storage != Storage::Device || other.storage != Storage::Device)
    return false;
  contents_ = other.contents_;
  cache_.clear();
  return true;
}

Dim3 Memory::coordinates(Place place) const {
  Dim3 extent = extentOf(shape(place.level));
  size_t row = place.element / extent[0];
  return {static_cast<uint32_t>(place.element % extent[0]), static_cast<uint32_t>(row % extent[1]),
          static_cast<uint32_t>(row / extent[1])};
}

std::string Memory::describe(Place place) const {
  Shape indices = shape(place.level);
  for (size_t i = indices.size(); i-- > 0;) {
    int64_t extent = indices[i];
    indices[i] = static_cast<int64_t>(place.element % extent);
    place.element /= extent;
  }
  return cat("'", name, place.level == 0 ? "" : cat("@", place.level), "' at [", join(indices, ", "), "]");
}

Memory::DecodedTexel &Memory::cacheEntry(Place place) {
  size_t slot = (place.element + (size_t{place.level} * 331)) % kCachedTexels;
  if (slot >= cache_.size())
    cache_.resize(slot + 1);
  return cache_[slot];
}

const Texel &Memory::texel(Place place) {
  DecodedTexel &entry = cacheEntry(place);
  if (entry.place.element != place.element || entry.place.level != place.level)
    entry = {place, loadTexel(std::get<Image>(contents_), coordinates(place), place.level)};
  return entry.texel;
}

Datum Memory::load(Place place) {
  if (image())
    return toElement(texel(place), element);
  Datum value =
      fromBytes(std::get<Array>(contents_).bytes.data() + (place.element * element.bytes()), element);
  if (!poison_.empty())
    value.poison = poison_[place.element];
  return value;
}

void Memory::store(Place place, const Datum &value) {
  if (auto *image = std::get_if<Image>(&contents_)) {
    storeTexel(*image, coordinates(place), toTexel(value, element, image->format), place.level);
    cacheEntry(place) = {};
    return;
  }
  toBytes(value, element, std::get<Array>(contents_).bytes.data() + (place.element * element.bytes()));
  if (!poison_.empty())
    poison_[place.element] = value.poison.lanes != 0 ? value.poison : Poison{};
}

ViewPointer wholeView(std::shared_ptr<Memory> memory, ViewSettings settings) {
  Shape shape = memory->shape();
  return std::make_shared<View>(View{std::move(memory), std::move(shape), settings});
}

View oneLevelOf(View view, uint32_t level) {
  if (view.isWhole()) {
    view.level = level;
    view.shape = view.memory->shape(level);
  }
  return view;
}

int64_t applyEdge(int64_t index, int64_t extent, Edge edge) {
  if (index >= 0 && index < extent)
    return index;
  if (edge == Edge::Zero || extent <= 0)
    return -1;
  if (edge == Edge::Clamp)
    return index < 0 ? 0 : extent - 1;
  int64_t period = edge == Edge::Wrap ? extent : 2 * extent;
  int64_t phase = ((index % period) + period) % period;
  return phase < extent ? phase : period - 1 - phase;
}

bool Locator::enterParent(const View &view) {
  int64_t position = 0;
  if (view.linear) {
    position = view.origin[0];
    for (size_t i = 0; i < indices.size(); ++i)
      position = static_cast<int32_t>(position + (indices[i] * view.axes[i].stride));
    delinearize(position, view.parent->shape, parentIndices_);
  } else {
    parentIndices_ = view.origin;
    for (size_t i = 0; i < indices.size(); ++i) {
      int64_t &index = parentIndices_[view.axes[i].dimension];
      index = static_cast<int32_t>(index + (indices[i] * view.axes[i].stride));
    }
  }
  indices.swap(parentIndices_);
  return !indices.empty() || position == 0;
}

int64_t Locator::offsetOf(const View &start, std::optional<uint32_t> step) {
  indices.assign(start.shape.size(), 0);
  if (step)
    indices[*step] = 1;
  const View *view = &start;
  for (; view->parent; view = view->parent.get())
    enterParent(*view);
  int64_t offset = 0;
  for (size_t i = 0; i < indices.size(); ++i)
    offset = static_cast<int32_t>((offset * view->shape[i]) + indices[i]);
  return offset;
}

std::optional<Place> Locator::locate(const View &start, uint32_t level, bool followEdge) {
  for (const View *view = &start;; view = view->parent.get()) {
    const Shape &shape = view->shapeAt(level);
    Edge edge = followEdge ? view->settings.edge.value_or(Edge::Zero) : Edge::Zero;
    size_t element = 0;
    for (size_t i = 0; i < shape.size(); ++i) {
      int64_t index = applyEdge(indices[i], shape[i], edge);
      if (index < 0) {
        missed = view;
        return std::nullopt;
      }
      indices[i] = index;
      element = (element * shape[i]) + index;
    }
    if (!view->parent)
      return Place{element, view->level.value_or(level)};
    if (!enterParent(*view)) {
      missed = view->parent.get();
      return std::nullopt;
    }
  }
}

} // namespace texel::reference
