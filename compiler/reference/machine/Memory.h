// What memrefs hold, and the views through which a kernel sees them.
#pragma once

#include "compiler/reference/machine/Code.h"
#include "compiler/reference/machine/Races.h"

namespace texel::reference {

/// An element of a memory.
struct Place {
  /// Row-major, within its level.
  size_t element = 0;
  uint32_t level = 0;
};

class Memory {
public:
  /// Contents without bytes are zeros.
  Memory(std::string name, Storage storage, ElementType element, Contents contents);
  /// Zeros, or the table, as `info` describes them.
  Memory(const MemrefInfo &info, const Shape &shape);

  Datum load(Place place);
  void store(Place place, const Datum &value);
  /// An image's texel, before it becomes an element.
  const Texel &texel(Place place);
  /// Makes scratch memory undefined again.
  void forget();
  void forget(Place place) { poison_[place.element] = kUninitialized; }
  /// Copies a whole memory, if it has the same layout.
  bool assign(const Memory &other);

  const Image *image() const { return std::get_if<Image>(&contents_); }
  uint32_t levels() const { return shapes_.size(); }
  const Shape &shape(uint32_t level = 0) const { return shapes_[level]; }
  Dim3 coordinates(Place place) const;
  /// Counts on through the levels; at `levels()`, all the elements.
  size_t numberOf(Place place) const { return firstElements_[place.level] + place.element; }
  /// `'src' at [3, 4]`
  std::string describe(Place place) const;
  const Contents &contents() const { return contents_; }
  Contents release() { return std::move(contents_); }

  std::string name;
  Storage storage;
  ElementType element;
  /// Its place among the entry's arguments.
  std::optional<uint32_t> argument;
  /// Whether invocations could race on it.
  bool mayRace = false;
  AccessHistory history;

private:
  static constexpr Poison kUninitialized = {0, Fault::Uninitialized, 0};

  struct DecodedTexel {
    Place place = {SIZE_MAX, 0};
    Texel texel;
  };
  DecodedTexel &cacheEntry(Place place);

  Contents contents_;
  std::vector<Shape> shapes_;
  std::vector<size_t> firstElements_ = {0};
  /// Scratch memory keeps poison, and starts as it.
  std::vector<Poison> poison_;
  std::vector<DecodedTexel> cache_;
};

/// An element as it lies in memory.
Datum fromBytes(const std::byte *bytes, ElementType element);
void toBytes(const Datum &value, ElementType element, std::byte *bytes);

/// The indices of a shape's element, by its number. Only the first may be out of range, unless it is
/// negative.
void delinearize(int64_t position, const Shape &shape, Shape &indices);

/// A texel's channels as the lanes of an element.
Datum toElement(const Texel &texel, ElementType element);
/// What a load gives back of a stored value.
Datum quantize(const Datum &value, ElementType element, Format format);

struct View;

/// The bytes of a view from `shift` on, taken as other elements.
struct Pun {
  std::shared_ptr<const View> source;
  int64_t shift = 0;
  ElementType element;
};

struct View {
  std::shared_ptr<Memory> memory;
  Shape shape;
  ViewSettings settings;

  /// Null where it views the whole memory, or the whole of a pun.
  std::shared_ptr<const View> parent;
  /// A step along one of its dimensions moves `stride` along the parent's `dimension`, from `origin`.
  struct Axis {
    uint32_t dimension = 0;
    int64_t stride = 1;
  };
  std::vector<Axis> axes;
  Shape origin;
  /// Instead of those: its origin and strides count the parent's elements in their order.
  bool linear = false;
  /// What its elements come from, if not straight from the memory.
  std::shared_ptr<const Pun> pun;
  /// Without a parent: the one level that it shows.
  std::optional<uint32_t> level;

  bool isWhole() const { return !parent && !pun && !level; }
  ElementType element() const { return pun ? pun->element : memory->element; }
  uint32_t levels() const { return isWhole() ? memory->levels() : 1; }
  const Shape &shapeAt(uint32_t at) const { return isWhole() ? memory->shape(at) : shape; }
};
using ViewPointer = std::shared_ptr<const View>;

ViewPointer wholeView(std::shared_ptr<Memory> memory, ViewSettings settings);
/// `level` is one of the view's.
View oneLevelOf(View view, uint32_t level);

/// Follows indices through views to an element. It owns its scratch space, so that it need not allocate.
class Locator {
public:
  /// Set these before each call, which changes them.
  Shape indices;
  /// After a miss: the view whose range the indices had left.
  const View *missed = nullptr;

  /// `level` is in range. With `followEdge`, as a load does; else as a store does.
  std::optional<Place> locate(const View &view, uint32_t level, bool followEdge);
  /// How many elements lie before a view's first, or before the next one along a dimension.
  int64_t offsetOf(const View &view, std::optional<uint32_t> step);

private:
  /// False where the parent has rank 0, and so no index that could show a miss.
  bool enterParent(const View &view);

  Shape parentIndices_;
};

/// The index within `extent` that an edge rule gives; negative for none.
int64_t applyEdge(int64_t index, int64_t extent, Edge edge);

} // namespace texel::reference
