// The arithmetic of one lane. Every lane is held as its own bits, zero-extended.
#pragma once

#include "compiler/core/pixels/Element.h"
#include "compiler/core/support/Bits.h"

#include <bit>
#include <string_view>

namespace texel::reference {

/// Why a value is poison.
enum class Fault : uint8_t {
  None,
  DivisionByZero,
  DivisionOverflow,
  OversizedShift,
  Wrapped,
  Inexact,
  NotRepresentable,
  NotFinite,
  NoSuchLane,
  InactiveLane,
  BadCoordinate,
  Uninitialized,
  Declared,
};

/// Promises that an operation makes about its integers, as bits of `LaneRule::mode`.
constexpr uint8_t kNoSignedWrap = 1;
constexpr uint8_t kNoUnsignedWrap = 2;
constexpr uint8_t kExact = 4;
/// On float arithmetic: its `reassoc`.
constexpr uint8_t kReassociate = 8;
/// The modes of `promise`.
constexpr uint8_t kNoNans = 1;
constexpr uint8_t kNoInfinities = 2;

struct LaneRule {
  /// The types of the first operand and of the result.
  ElementType from;
  ElementType to;
  /// Promises; or the value of arith's predicate or rounding mode; or the width of a second operand.
  uint8_t mode = 0;
};

using LaneFunction = uint64_t (*)(uint64_t a, uint64_t b, uint64_t c, const LaneRule &rule, Fault &fault);

/// By the operation's name in `arith` or `math`, without the dialect; null if there is none.
LaneFunction laneFunction(std::string_view name);

inline double floatValue(uint64_t bits, ElementType type) {
  return type.bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : toNumber(type, bits);
}

inline uint64_t floatBits(double number, ElementType type) {
  return type.bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(number)) : fromNumber(type, number);
}

} // namespace texel::reference
