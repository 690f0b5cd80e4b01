// What host code prints. The code appends records to logs, which the program hands back like results, so
// that printed numbers are compared like any others. They become text only at the end.
#pragma once

#include "compiler/core/program/Signature.h"

#include <functional>

namespace texel {

/// A record is its site's place in `Signature::prints`; for a memref its offset, sizes and strides; then the
/// values. All logs count positions alike, and each value goes to the one for its type.
namespace print_log {
/// Of i32: the two counters, and all but floats. An integer of over 32 bits takes two words, low first.
constexpr std::string_view kWords = "printed";
/// Of f32, for that and narrower floats; of f64. A program has only those that it needs.
constexpr std::string_view kFloats = "printed_f32";
constexpr std::string_view kDoubles = "printed_f64";

/// The positions that records have asked for, and those that whole records fill.
constexpr uint32_t kWanted = 0;
constexpr uint32_t kFilled = 1;
constexpr uint32_t kFirstRecord = 2;

constexpr std::string_view logFor(ElementType type) {
  return type.kind == ScalarKind::Integer || type.kind == ScalarKind::Index ? kWords
         : type.bits == 64                                                  ? kDoubles
                                                                            : kFloats;
}
constexpr uint32_t positionsFor(ElementType type) {
  return type.kind == ScalarKind::Integer && type.bits > 32 ? 2 : 1;
}
} // namespace print_log

struct Printout {
  /// As upstream's runner prints it.
  std::string text;
  /// Whether the logs were too short for all.
  bool truncated = false;
};

/// `contentsOf` gives an argument after the run.
Printout readPrintout(const Signature &signature, const std::function<Contents(uint32_t)> &contentsOf);

} // namespace texel
