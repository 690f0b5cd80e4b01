#include "compiler/core/program/HostArithmetic.h"

#include "compiler/core/support/Bits.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

using enum HostOpcode;

double floatLane(const Array &value, size_t lane) { return toNumber(value.element, laneBits(value, lane)); }

uint64_t divide(const HostOp &op, const Array &left, const Array &right, size_t lane) {
  uint64_t a = laneBits(left, lane), b = laneBits(right, lane);
  if (b == 0)
    throw Error(op.location, "the pipeline divides by zero here; check its parameters and its inputs' sizes");
  if (op.opcode == DivU || op.opcode == RemU)
    return op.opcode == DivU ? a / b : a % b;
  int64_t x = signedLane(left, lane), y = signedLane(right, lane);
  if (y == -1)
    return op.opcode == RemS ? 0 : 0 - a;
  bool inexact = x % y != 0, negative = (x < 0) != (y < 0);
  switch (op.opcode) {
  case RemS:
    return x % y;
  case CeilDivS:
    return (x / y) + (inexact && !negative ? 1 : 0);
  case FloorDivS:
    return (x / y) - (inexact && negative ? 1 : 0);
  default:
    return x / y;
  }
}

uint64_t integerLane(const HostOp &op, const Array &left, const Array &right, size_t lane) {
  uint64_t a = laneBits(left, lane), b = laneBits(right, lane);
  int64_t x = signedLane(left, lane), y = signedLane(right, lane);
  if ((op.opcode == Shl || op.opcode == ShrS || op.opcode == ShrU) && b >= left.element.bits)
    throw Error(op.location, cat("the pipeline shifts a value of ", left.element.bits, " bits by ", b,
                                 " here; shift by less than its width"));
  // clang-format off
  switch (op.opcode) {
  case Add: return a + b;
  case Sub: return a - b;
  case Mul: return a * b;
  case MinS: return std::min(x, y);
  case MaxS: return std::max(x, y);
  case MinU: return std::min(a, b);
  case MaxU: return std::max(a, b);
  case And: return a & b;
  case Or: return a | b;
  case Xor: return a ^ b;
  case Shl: return a << b;
  case ShrS: return x >> b;
  case ShrU: return a >> b;
  case Equal: return a == b;
  case NotEqual: return a != b;
  case LessS: return x < y;
  case LessEqualS: return x <= y;
  case LessU: return a < b;
  case LessEqualU: return a <= b;
  default: return divide(op, left, right, lane);
  }
  // clang-format on
}

double floatResult(HostOpcode opcode, double a, double b) {
  // clang-format off
  switch (opcode) {
  case AddF: return a + b;
  case SubF: return a - b;
  case MulF: return a * b;
  case DivF: return a / b;
  case MinF: return std::fmin(a, b);
  case MaxF: return std::fmax(a, b);
  case PowF: return std::pow(a, b);
  case EqualF: return a == b;
  case LessF: return a < b;
  case LessEqualF: return a <= b;
  case NegF: return -a;
  case AbsF: return std::abs(a);
  case Floor: return std::floor(a);
  case Ceil: return std::ceil(a);
  case Sqrt: return std::sqrt(a);
  case Exp: return std::exp(a);
  case Exp2: return std::exp2(a);
  case Log: return std::log(a);
  case Log2: return std::log2(a);
  case Sin: return std::sin(a);
  default: return std::cos(a);
  }
  // clang-format on
}

/// An integer on its way to a float. A sticky last bit keeps the step through a double from rounding twice.
double onWayTo(ElementType type, uint64_t magnitude) {
  constexpr uint64_t kDropped = 0x7FF;
  if (type.bits < 64 && magnitude >> 53U != 0 && (magnitude & kDropped) != 0)
    magnitude = (magnitude & ~kDropped) | (kDropped + 1);
  return static_cast<double>(magnitude);
}

uint64_t convertLane(const HostOp &op, const Array &from, size_t lane) {
  bool isSigned = op.opcode == ConvertS;
  if (!from.element.isFloat()) {
    if (!op.type.isFloat())
      return isSigned ? static_cast<uint64_t>(signedLane(from, lane)) : laneBits(from, lane);
    if (int64_t value = signedLane(from, lane); isSigned && value < 0)
      return fromNumber(op.type, -onWayTo(op.type, 0 - static_cast<uint64_t>(value)));
    return fromNumber(op.type, onWayTo(op.type, laneBits(from, lane)));
  }
  double number = floatLane(from, lane);
  if (op.type.isFloat())
    return fromNumber(op.type, number);
  double whole = std::trunc(number), end = std::ldexp(1.0, op.type.bits - (isSigned ? 1 : 0));
  if (!(whole >= (isSigned ? -end : 0) && whole < end))
    throw Error(op.location, cat("the pipeline converts ", number, " to an integer of ", op.type.bits,
                                 " bits here, which cannot hold it; clamp it first"));
  return isSigned ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole);
}

uint64_t resultLane(const HostOp &op, std::span<const Array *const> operands, size_t lane) {
  const Array &first = *operands.front(), &last = *operands.back();
  if (op.opcode == Extract)
    return laneBits(first, op.index);
  if (op.opcode == Pack)
    return laneBits(*operands[lane], 0);
  if (op.opcode == ConvertS || op.opcode == ConvertU)
    return convertLane(op, first, lane);
  if (op.opcode >= AddF)
    return fromNumber(op.type, floatResult(op.opcode, floatLane(first, lane), floatLane(last, lane)));
  return integerLane(op, first, last, lane);
}

} // namespace

int64_t signedLane(const Array &value, size_t lane) {
  return signExtend(laneBits(value, lane), value.element.bits);
}

Array evaluateArithmetic(const HostOp &op, std::span<const Array *const> operands) {
  Array result = zeroArray(op.type, {});
  for (size_t lane = 0; lane < op.type.lanes; ++lane)
    setLaneBits(result, lane, resultLane(op, operands, lane));
  return result;
}

} // namespace texel
