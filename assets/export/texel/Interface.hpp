// What every header that Texel generates has in common. It needs C++17 and nothing else.
#ifndef TEXEL_INTERFACE_V1
#define TEXEL_INTERFACE_V1

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace texel_interface {

/// Counts along x, y and z.
using Dim3 = std::array<uint32_t, 3>;
/// Extents in a memref's order, x last.
using Shape = std::vector<int64_t>;
constexpr int64_t kDynamic = -1;

enum class Scalar { Integer, Float, BFloat };
enum class Numeric { Float, Ufloat, Unorm, Snorm, Srgb, Sint, Uint };
enum class Kind { Image, Buffer, Parameter };
enum class Feed { None, Time, Frame, Mouse };
enum class Role { Argument, SpilledFields, Report };

/// A lane takes the next of 1, 2, 4 or 8 bytes; nothing is padded.
struct Element {
  Scalar scalar;
  uint32_t bits, lanes;
  uint32_t laneBytes() const { return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8; }
};

struct Format {
  /// A VkFormat.
  uint32_t vulkan;
  Numeric numeric;
  /// Each channel's width, red in the lowest bits; 0 where there is no such channel.
  std::array<uint32_t, 4> bits;
  /// Of a texel, or of a 4x4 block if compressed.
  uint32_t bytes;
  bool compressed, depth;
};

struct Argument {
  const char *name;
  Kind kind;
  Element element;
  Shape shape;
  bool read, written;
  /// An image's. If it is layered, its first extent counts layers, faces or samples.
  Format format;
  bool layered, cube, mips;
  /// The argument whose last frame this one holds, or -1.
  int previousOf;
  /// A parameter's place in the struct `Parameters`, and whether that has a value for it.
  size_t offset;
  bool hasDefault;
  /// Whether its value was compiled in, by --specialize.
  bool specialized;
  Feed feed;
};

/// Coordinates are normalised, the filter holds between levels too, and the border is transparent black.
struct Sampler {
  bool linear;
  /// A VkSamplerAddressMode.
  uint32_t addressMode;
  /// A VkCompareOp, or -1.
  int compareOp;
};

/// A descriptor of set 0, numbered by its place in the list; unless the kernel is `Placed`.
struct Binding {
  const char *name;
  /// A VkDescriptorType.
  uint32_t descriptorType;
  Role role;
  uint32_t argument;
  bool written;
  /// An image's VkFormat and VkImageViewType.
  uint32_t format, viewType;
  bool multisampled;
  Sampler sampler;
};

struct Kernel {
  const char *name;
  /// The entry point is `main`.
  const uint32_t *spirv;
  size_t spirvBytes;
  std::vector<Binding> bindings;
  uint32_t pushConstantBytes, spilledBytes, reportBytes;
  /// Where the push constants hold the first workgroup of a dispatch along each axis, or -1.
  std::array<int, 3> baseOffsets;
  /// The members of Vulkan's feature structs, and the device extensions, to enable.
  std::vector<const char *> features, extensions;
  /// If word 1 of the Report binding is N, and not 0, the run failed with message N - 1.
  std::vector<const char *> reports;
};

/// The last three extents as x, y and z.
inline Dim3 extentOf(const Shape &shape) {
  Dim3 extent = {1, 1, 1};
  for (size_t axis = 0; axis < 3 && axis < shape.size(); ++axis)
    extent[axis] = static_cast<uint32_t>(shape[shape.size() - 1 - axis]);
  return extent;
}

inline Shape withoutLast(Shape shape, size_t count) {
  shape.resize(shape.size() - count);
  return shape;
}

inline uint32_t ceilDivide(uint64_t a, uint64_t b) { return static_cast<uint32_t>((a + b - 1) / b); }

/// Copies bytes of a parameter's value into a field that holds part of it.
template <class Field, class Value>
void copyBytes(Field &field, const Value &value, size_t first, size_t count) {
  std::memcpy(&field, reinterpret_cast<const char *>(&value) + first, count);
}

// A pipeline's own arithmetic. An integer is kept zero-extended in 64 bits, and a float as a double.

inline uint64_t wrap(uint64_t value, uint32_t bits) { return value & (~uint64_t{0} >> (64 - bits)); }
inline int64_t asSigned(uint64_t value, uint32_t bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}
inline uint64_t divisor(uint64_t value) {
  return value != 0 ? value : throw std::runtime_error("the pipeline divides by zero");
}
inline uint64_t shiftCount(uint64_t value, uint32_t bits) {
  return value < bits ? value : throw std::runtime_error("the pipeline shifts by a value's width or more");
}
/// Rounds down if `direction` is -1, towards zero if it is 0, and up if it is 1.
inline uint64_t divideSigned(int64_t a, int64_t b, int direction) {
  if (divisor(static_cast<uint64_t>(b)) == ~uint64_t{0})
    return 0 - static_cast<uint64_t>(a);
  bool adjust = a % b != 0 && ((a < 0) != (b < 0) ? -1 : 1) == direction;
  return static_cast<uint64_t>((a / b) + (adjust ? direction : 0));
}
inline uint64_t toInteger(double value, uint32_t bits, bool isSigned) {
  double whole = std::trunc(value);
  double end = std::ldexp(1.0, static_cast<int>(bits) - isSigned);
  if (!(whole >= (isSigned ? -end : 0) && whole < end))
    throw std::runtime_error("the pipeline converts a float to an integer that cannot hold it");
  return whole < 0 ? 0 - static_cast<uint64_t>(-whole) : static_cast<uint64_t>(whole);
}

/// Floats of under 32 bits, with 5 and 10 for a half, and 8 and 7 for a bfloat16.
inline double fromSmallFloat(uint64_t bits, int exponentBits, int mantissaBits) {
  int top = (1 << exponentBits) - 1;
  int exponent = static_cast<int>(bits >> mantissaBits) & top;
  double fraction = std::ldexp(static_cast<double>(bits & ((1U << mantissaBits) - 1)), -mantissaBits);
  double value = exponent == top ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                 : exponent == 0 ? std::ldexp(fraction, 1 - (top / 2))
                                 : std::ldexp(1 + fraction, exponent - (top / 2));
  return ((bits >> (exponentBits + mantissaBits)) & 1U) != 0 ? -value : value;
}
inline uint16_t toSmallFloat(double value, int exponentBits, int mantissaBits) {
  int bias = (1 << (exponentBits - 1)) - 1;
  double infinity = std::ldexp((2 * bias) + 1, mantissaBits);
  double code = std::isnan(value) ? infinity + std::ldexp(0.5, mantissaBits) : infinity;
  if (std::isfinite(value)) {
    int exponent = std::fabs(value) < std::ldexp(1.0, 1 - bias) ? 1 - bias : std::ilogb(value);
    double steps = std::nearbyint(std::ldexp(std::fabs(value), mantissaBits - exponent));
    code = std::fmin(std::ldexp(exponent + bias - 1, mantissaBits) + steps, infinity);
  }
  return static_cast<uint16_t>(static_cast<int>(code) |
                               (std::signbit(value) << (exponentBits + mantissaBits)));
}

} // namespace texel_interface

#endif

// Additions have a guard of their own, since a header that an earlier Texel generated may come first.
#ifndef TEXEL_INTERFACE_V1_1
#define TEXEL_INTERFACE_V1_1

namespace texel_interface {

/// A kernel with subgroup operations. Where subgroups vary in size, its pipeline must ask for one size, and
/// for full subgroups if `localSize[0]` is a multiple of that.
struct SubgroupKernel : Kernel {
  Dim3 localSize;
  /// What its target settled; with 0 and false, that is left to the host.
  uint32_t subgroupSize;
  bool fullSubgroups;
};

/// Throws unless a memref has the extents that a kernel was compiled for.
inline void checkShape(const char *name, const Shape &given, const Shape &wanted) {
  bool fits = given.size() == wanted.size();
  for (size_t i = 0; fits && i < wanted.size(); ++i)
    fits = wanted[i] == kDynamic || wanted[i] == given[i];
  if (!fits)
    throw std::runtime_error(std::string("'") + name + "' does not have the size that its kernel takes");
}

/// A loop's next counter, or `end` if the step would reach or pass that.
inline int64_t nextCounter(int64_t counter, int64_t step, int64_t end) {
  return static_cast<uint64_t>(end) - static_cast<uint64_t>(counter) > static_cast<uint64_t>(step)
             ? counter + step
             : end;
}

/// An integer on its way to a float narrower than a double. The last bit that is kept stands for all that are
/// dropped, so the two steps round as one.
inline double toStickyDouble(uint64_t value) {
  return static_cast<double>(value >> 53 != 0 && value % 2048 != 0 ? (value - (value % 2048)) | 2048U
                                                                   : value);
}
inline double toStickyDouble(int64_t value) {
  return value < 0 ? -toStickyDouble(0 - static_cast<uint64_t>(value))
                   : toStickyDouble(static_cast<uint64_t>(value));
}

} // namespace texel_interface

#endif

#ifndef TEXEL_INTERFACE_V1_CHAINS
#define TEXEL_INTERFACE_V1_CHAINS

namespace texel_interface {

/// In place of the counts of workgroups: the kernel's argument whose buffer starts with a
/// VkDispatchIndirectCommand, which an earlier dispatch wrote.
struct Indirect {
  uint32_t argument;
};

/// How many levels a new memref of this type has.
inline uint32_t levelCount(const Argument &type, const Shape &shape) {
  uint32_t count = 1;
  for (size_t i = type.layered ? 1 : 0; type.mips && i < shape.size(); ++i)
    while (shape[i] >> count > 0)
      ++count;
  for (int64_t extent : shape)
    count = extent == 0 ? 1 : count;
  return count;
}

} // namespace texel_interface

#endif

#ifndef TEXEL_INTERFACE_V1_PLACES
#define TEXEL_INTERFACE_V1_PLACES

namespace texel_interface {

/// Where a binding is. Bindings that have one place show one descriptor.
struct Place {
  uint32_t set, binding;
  /// For the role SpilledFields: its part of the kernel's struct `Blocks`.
  size_t offset, bytes;
};

/// A specialisation constant, whose value is the word at `offset` of the struct `Blocks`.
struct Constant {
  uint32_t id;
  size_t offset;
};

/// A Kernel or a SubgroupKernel with sets, blocks of parameters or specialisation constants of its own.
/// A dispatch passes its struct `Blocks` in place of the spilled fields.
template <class Base> struct Placed : Base {
  /// One for each binding.
  std::vector<Place> places;
  std::vector<Constant> constants;
};

/// Copies a matrix or an array into a block, with `strides` bytes between neighbours along each dimension.
template <class Block, class Value>
void spreadLanes(Block &block, size_t offset, const Value &value, const std::vector<size_t> &shape,
                 const std::vector<size_t> &strides) {
  size_t count = 1;
  for (size_t extent : shape)
    count *= extent;
  size_t size = sizeof value / count;
  for (size_t lane = 0; lane < count; ++lane) {
    size_t at = offset;
    for (size_t rest = lane, i = shape.size(); i-- > 0; rest /= shape[i])
      at += rest % shape[i] * strides[i];
    std::memcpy(reinterpret_cast<char *>(&block) + at, reinterpret_cast<const char *>(&value) + (lane * size),
                size);
  }
}

} // namespace texel_interface

#endif
