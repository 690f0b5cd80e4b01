// An .npy file holds values as the kernel sees them.
#include "compiler/core/support/Bits.h"
#include "viewer/image/Fit.h"
#include "viewer/image/Values.h"
#include "viewer/image/formats/Formats.h"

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

/// NumPy has no dtype for these, so a wider one will do if its values fit.
bool fitsByValue(ElementType from, ElementType to) {
  if (to.isFloat())
    return to.kind == ScalarKind::BFloat && from.isFloat();
  return !from.isFloat() && (to.kind == ScalarKind::Index || (to.bits != 1 && to.bits != 8 * to.laneBytes()));
}

/// The lane as another type, if that holds its value. An integer fits if it does as signed or as unsigned.
std::optional<uint64_t> convertLane(ElementType from, ArraySign sign, ElementType to, uint64_t bits) {
  bool isSigned = sign == ArraySign::Signed && from.bits > 1;
  if (to.isFloat()) {
    double number = from.isFloat() || isSigned ? toNumber(from, bits) : static_cast<double>(bits);
    uint64_t converted = fromNumber(to, number);
    return toNumber(to, converted) == number || std::isnan(number) ? std::optional(converted) : std::nullopt;
  }
  int64_t value = signExtend(bits, from.bits);
  if (isSigned && value < 0)
    return value >> (to.bits - 1) == -1 ? std::optional<uint64_t>(value) : std::nullopt;
  return to.bits == 64 || bits >> to.bits == 0 ? std::optional(bits) : std::nullopt;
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
  for (size_t lane = 0, count = elementCount(array.shape); lane < count; ++lane) {
    uint64_t bits = laneBits(array, lane);
    std::optional<uint64_t> value = convertLane(from, sign, to, bits);
    if (!value)
      fitting.fail(cat("its value ",
                       from.isFloat() || sign == ArraySign::Signed ? laneToString(from, bits) : cat(bits),
                       " at flat index ", lane, " is not a value of ", toString(scalar),
                       "; round or clip the array first"));
    setLaneBits(converted, lane, *value);
  }
  return converted;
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
