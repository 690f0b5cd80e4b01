// An .npy file holds values as the kernel sees them.
#include "compiler/core/pixels/Codec.h"
#include "compiler/core/support/Bits.h"
#include "viewer/image/Fit.h"
#include "viewer/image/Values.h"
#include "viewer/image/formats/Formats.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

std::string tupleText(const Shape &shape) {
  std::vector<std::string> extents;
  extents.reserve(shape.size());
  for (int64_t extent : shape)
    extents.push_back(extent == kDynamic ? "any" : cat(extent));
  return cat("(", join(extents, ", "), shape.size() == 1 ? ",)" : ")");
}

/// The memref's shape: the array's, less the axis of the lanes.
Shape memrefShape(const Fitting &fitting, const Shape &given) {
  Shape shape = given;
  Shape wanted = fitting.argument.shape;
  int64_t lanes = fitting.argument.element.lanes;
  bool hasLaneAxis = shape.size() == wanted.size() + 1 && shape.back() == lanes;
  if (hasLaneAxis && lanes > 1)
    shape.pop_back();
  if (lanes > 1)
    wanted.push_back(lanes);
  if ((lanes > 1 && !hasLaneAxis) || !fitting.shapeFits(shape))
    fitting.fail(cat("its shape is ", tupleText(given), ", and must be ", tupleText(wanted),
                     lanes > 1 ? ", with the vector's lanes last" : ""));
  return shape;
}

uint32_t significandBits(ElementType type) {
  return type.kind == ScalarKind::BFloat ? 8 : type.bits == 16 ? 11 : type.bits == 32 ? 24 : 53;
}

/// Whether every value of one type is a value of the other.
bool alwaysFits(ElementType from, ElementType to) {
  if (from.isFloat())
    return to.isFloat() && (from.bits < to.bits || (from.bits == to.bits && from.kind == to.kind));
  return from.bits <= (to.isFloat() ? significandBits(to) : to.bits);
}

/// NumPy's default dtypes are of 64 bits, and it has none for some types, so these will do if their values
/// fit.
bool fitsByValue(ElementType from, ElementType to) {
  if (from.bits == 64)
    return true;
  if (to.isFloat())
    return to.kind == ScalarKind::BFloat && from.isFloat();
  return !from.isFloat() && (to.kind == ScalarKind::Index || (to.bits != 1 && to.bits != 8 * to.laneBytes()));
}

/// A long double holds every lane exactly.
long double valueOf(ElementType type, ArraySign sign, uint64_t bits) {
  if (type.isFloat())
    return toNumber(type, bits);
  return sign == ArraySign::Signed && type.bits > 1 ? static_cast<long double>(signExtend(bits, type.bits))
                                                    : static_cast<long double>(bits);
}

/// The nearest lane of a type, if its range holds the value. An integer fits if it does as signed or as
/// unsigned.
std::optional<uint64_t> laneFor(ElementType type, long double value) {
  if (type.isFloat()) {
    uint64_t bits =
        fromNumber(type, type.bits == 32 ? static_cast<float>(value) : static_cast<double>(value));
    return std::isinf(toNumber(type, bits)) && !std::isinf(value) ? std::nullopt : std::optional(bits);
  }
  long double end = std::ldexp(1.0L, type.bits);
  if (value != std::trunc(value) || value >= end || value < (type.bits == 1 ? 0 : -end / 2))
    return std::nullopt;
  return value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
}

Array convertLanes(const Fitting &fitting, Array array, ArraySign sign, Shape shape) {
  ElementType from = array.element;
  ElementType to = fitting.argument.element;
  if (from.bits == to.bits && (from.kind == to.kind || (!from.isFloat() && !to.isFloat())))
    return {to, std::move(shape), std::move(array.bytes)};
  ElementType scalar = {to.kind, to.bits};
  if (!alwaysFits(from, to) && !fitsByValue(from, to))
    fitting.fail(cat("its dtype is ", dtypeName(from, sign), ", which does not convert to ", toString(scalar),
                     " without loss; save it with astype('",
                     to.kind == ScalarKind::BFloat ? "float32" : dtypeName(scalar), "')"));
  Array converted = zeroArray(to, std::move(shape));
  size_t count = elementCount(array.shape);
  size_t roundings = 0;
  for (size_t lane = 0; lane < count; ++lane) {
    uint64_t given = laneBits(array, lane);
    long double value = valueOf(from, sign, given);
    std::optional<uint64_t> bits = laneFor(to, value);
    bool rounds = bits && to.isFloat() && toNumber(to, *bits) != value && !std::isnan(value);
    if (!bits || (rounds && from.bits != 64))
      fitting.fail(cat("its value ",
                       from.isFloat() || sign == ArraySign::Signed ? laneToString(from, given) : cat(given),
                       " at flat index ", lane, " is not a value of ", toString(scalar),
                       "; round or clip the array first"));
    roundings += rounds ? 1 : 0;
    setLaneBits(converted, lane, *bits);
  }
  if (roundings != 0)
    fitting.note(cat(roundings, " of its ", count, " ", dtypeName(from, sign), " values were rounded to ",
                     toString(scalar)));
  return converted;
}

/// Whether bytes could be the codes of the argument's format, as they are in a picture.
bool takesCodes(const Argument &argument) {
  const FormatInfo &format = infoOf(infoOf(argument.format).decoded);
  return argument.kind == ArgumentKind::Image && !format.isInteger() && format.bits[0] == 8;
}

/// Channels that the element lacks are (0, 0, 0, 1), as after a store.
Image imageOfCodes(const Argument &argument, const Bytes &codes, const Shape &shape) {
  const FormatInfo &format = infoOf(infoOf(argument.format).decoded);
  Image image = zeroImage(format.format, argument.imageKind, shape);
  size_t lanes = argument.element.lanes;
  auto one = static_cast<std::byte>(encodeChannel(format, 3, 1));
  for (size_t texel = 0, count = elementCount(shape); texel < count; ++texel)
    for (size_t c = 0; c < format.channels; ++c)
      image.bytes[(texel * format.channels) + c] = c < lanes ? codes[(texel * lanes) + c]
                                                   : c == 3  ? one
                                                             : std::byte{0};
  return image;
}

/// Whether the kernel would load other values than the file's, beyond the rounding of a float.
bool differs(const Array &given, const Array &seen, uint32_t channels) {
  size_t lanes = given.element.lanes;
  for (size_t lane = 0, count = elementCount(given.shape) * lanes; lane < count; ++lane) {
    uint64_t a = laneBits(given, lane);
    uint64_t b = laneBits(seen, lane);
    if (a == b || lane % lanes >= channels)
      continue;
    double x = toNumber(given.element, a);
    double y = toNumber(given.element, b);
    if (!given.element.isFloat() || std::isnan(x) != std::isnan(y) || std::abs(x - y) > 1e-6)
      return true;
  }
  return false;
}

} // namespace

Contents fitArray(const Fitting &fitting, Array array, ArraySign sign) {
  const Argument &argument = fitting.argument;
  Shape shape = memrefShape(fitting, array.shape);
  if (!array.element.isFloat() && array.element.bits == 8 && sign == ArraySign::Unsigned &&
      takesCodes(argument)) {
    fitting.checkKind(shape);
    bool isSigned = infoOf(argument.format).numeric == Numeric::Snorm;
    if (std::ranges::max(array.bytes) > std::byte{1}) {
      fitting.note(cat("its uint8 values were read as codes of ", infoOf(argument.format).decoded, ", so ",
                       isSigned ? 127 : 255, " is 1.0"));
      return fitting.inArgumentFormat(imageOfCodes(argument, array.bytes, shape));
    }
    fitting.note("its uint8 values are all 0 or 1, so it was read as a mask in which 1 is 1.0");
  }
  Array values = convertLanes(fitting, std::move(array), sign, shape);
  if (argument.kind != ArgumentKind::Image)
    return values;
  fitting.checkKind(shape);
  if (sameLayout(values.element, argument.format))
    return Image{argument.format, argument.imageKind, std::move(shape), 1, std::move(values.bytes)};
  const FormatInfo &format = infoOf(argument.format);
  Image image = imageOf(values, format.decoded, argument.imageKind);
  if (!format.compressed && differs(values, valuesOf(image, values.element), format.channels))
    fitting.note(cat(format.format, " cannot hold all of its values; they were ",
                     format.isInteger() ? "wrapped" : "rounded or clamped", ", as by a store"));
  return fitting.inArgumentFormat(std::move(image));
}

} // namespace texel
