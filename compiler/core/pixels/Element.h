// Element types, shapes, and plain arrays of elements.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace texel {

enum class ScalarKind : uint8_t { Integer, Index, Float, BFloat };

/// A scalar, or a vector of 2 to 4. Integers have 1 to 64 bits and no sign; `index` has 32.
struct ElementType {
  ScalarKind kind = ScalarKind::Float;
  uint8_t bits = 32;
  uint8_t lanes = 1;

  bool isFloat() const { return kind == ScalarKind::Float || kind == ScalarKind::BFloat; }
  /// A lane is stored in the next of 1, 2, 4 or 8 bytes: i1 as 0 or 1, other odd widths sign-extended.
  uint32_t laneBytes() const { return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8; }
  /// Lanes and elements lie next to each other with no padding, on the host and on the device.
  uint32_t bytes() const { return laneBytes() * lanes; }
  bool operator==(const ElementType &) const = default;
};

/// As MLIR spells it: `vector<4xf32>`.
std::string toString(ElementType type);

/// Extents in a memref's order, x last.
using Shape = std::vector<int64_t>;
constexpr int64_t kDynamic = -1;

/// The product of the extents, saturating at INT64_MAX.
int64_t elementCount(const Shape &shape);

/// Counts along x, y and z.
using Dim3 = std::array<uint32_t, 3>;

/// The last three extents as x, y, z; missing ones are 1.
Dim3 extentOf(const Shape &shape);

using Bytes = std::vector<std::byte>;

/// A buffer's contents in row-major order. A parameter's value has rank 0, unless it is a matrix or an array.
struct Array {
  ElementType element;
  Shape shape;
  Bytes bytes;
  bool operator==(const Array &) const = default;
};

Array zeroArray(ElementType element, Shape shape);

/// A lane's bits, zero-extended. `lane` counts through the whole array: element × lanes + channel.
uint64_t laneBits(const Array &array, size_t lane);
void setLaneBits(Array &array, size_t lane, uint64_t bits);

/// The number that a lane's bits stand for. Integers count as signed, except i1.
double toNumber(ElementType type, uint64_t bits);
/// The bits of the nearest value, ties to even; integers wrap.
uint64_t fromNumber(ElementType type, double number);
/// The shortest text that reads back as the same lane.
std::string laneToString(ElementType type, uint64_t bits);

} // namespace texel
