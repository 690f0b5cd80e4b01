#include "compiler/core/pixels/Element.h"

#include "compiler/core/pixels/SmallFloat.h"
#include "compiler/core/support/Bits.h"
#include "compiler/core/support/Diagnostic.h"
#include "compiler/core/support/Text.h"

#include <cstring>

namespace texel {
namespace {

static_assert(std::endian::native == std::endian::little, "lanes are kept in the device's byte order");

uint64_t wrapToInteger(double number) {
  if (!std::isfinite(number))
    return 0;
  auto magnitude = static_cast<uint64_t>(std::fmod(std::abs(std::nearbyint(number)), 0x1p64));
  return number < 0 ? 0 - magnitude : magnitude;
}

std::string shortestSmallFloat(ElementType type, uint64_t bits) {
  double number = toNumber(type, bits);
  for (int precision = 1; precision <= 5; ++precision) {
    char digits[32];
    char *end =
        std::to_chars(digits, digits + sizeof digits, number, std::chars_format::general, precision).ptr;
    double shorter = parseNumber<double>({digits, end}).value_or(number);
    if (fromNumber(type, shorter) == bits)
      return cat(shorter);
  }
  return cat(number);
}

} // namespace

std::string toString(ElementType type) {
  std::string scalar = type.kind == ScalarKind::Index    ? "index"
                       : type.kind == ScalarKind::BFloat ? "bf16"
                                                         : cat(type.isFloat() ? 'f' : 'i', type.bits);
  return type.lanes == 1 ? scalar : cat("vector<", type.lanes, "x", scalar, ">");
}

int64_t elementCount(const Shape &shape) {
  if (std::ranges::find(shape, 0) != shape.end())
    return 0;
  int64_t count = 1;
  for (int64_t extent : shape)
    if (__builtin_mul_overflow(count, extent, &count))
      return INT64_MAX;
  return count;
}

Dim3 extentOf(const Shape &shape) {
  Dim3 extent = {1, 1, 1};
  for (size_t axis = 0; axis < std::min<size_t>(3, shape.size()); ++axis)
    extent[axis] = static_cast<uint32_t>(std::clamp<int64_t>(shape[shape.size() - 1 - axis], 0, UINT32_MAX));
  return extent;
}

Array zeroArray(ElementType element, Shape shape) {
  auto count = static_cast<uint64_t>(elementCount(shape));
  try {
    if (count > INT64_MAX / element.bytes())
      throw std::bad_alloc();
    Bytes bytes(count * element.bytes());
    return {element, std::move(shape), std::move(bytes)};
  } catch (const std::bad_alloc &) {
    throw Error(cat("there is not enough memory for ", join(shape, "x"), " elements of ", toString(element),
                    "; use a smaller size"));
  }
}

uint64_t laneBits(const Array &array, size_t lane) {
  uint64_t bits = 0;
  size_t size = array.element.laneBytes();
  std::memcpy(&bits, &array.bytes[lane * size], size);
  return lowBits(bits, array.element.bits);
}

void setLaneBits(Array &array, size_t lane, uint64_t bits) {
  uint32_t width = array.element.bits;
  uint64_t stored = width == 1 ? bits & 1U : static_cast<uint64_t>(signExtend(bits, width));
  size_t size = array.element.laneBytes();
  std::memcpy(&array.bytes[lane * size], &stored, size);
}

double toNumber(ElementType type, uint64_t bits) {
  if (!type.isFloat())
    return static_cast<double>(type.bits == 1 ? static_cast<int64_t>(bits & 1U)
                                              : signExtend(bits, type.bits));
  if (type.bits == 64)
    return std::bit_cast<double>(bits);
  if (type.bits == 32)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return (type.kind == ScalarKind::BFloat ? kBFloat : kHalf).decode(static_cast<uint32_t>(bits));
}

uint64_t fromNumber(ElementType type, double number) {
  if (!type.isFloat())
    return lowBits(wrapToInteger(number), type.bits);
  if (type.bits == 64)
    return std::bit_cast<uint64_t>(number);
  if (type.bits == 32)
    return std::bit_cast<uint32_t>(static_cast<float>(number));
  return (type.kind == ScalarKind::BFloat ? kBFloat : kHalf).encode(number);
}

std::string laneToString(ElementType type, uint64_t bits) {
  if (!type.isFloat())
    return type.bits == 1 ? cat(bits & 1U) : cat(signExtend(bits, type.bits));
  double number = toNumber(type, bits);
  if (std::isnan(number))
    return "nan";
  if (type.bits == 16)
    return shortestSmallFloat(type, lowBits(bits, 16));
  return type.bits == 32 ? cat(static_cast<float>(number)) : cat(number);
}

} // namespace texel
