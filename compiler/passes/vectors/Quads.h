// Quads: four neighbouring scalars in memory, of which the first has an index that is a multiple of four.
#pragma once

#include "compiler/passes/Ranges.h"

namespace texel {

constexpr int64_t kQuad = 4;

namespace attr {
/// A unit attribute on a kernel that had accesses of four lanes or more.
constexpr llvm::StringLiteral kWantsQuads = "texel.wants_quads";
/// A unit attribute on a buffer and on its view as quads, where one may read what the other writes.
constexpr llvm::StringLiteral kAliased = "texel.aliased";
} // namespace attr

inline bool wantsQuads(func::FuncOp kernel, const Lowering &lowering) {
  return kernel->hasAttr(attr::kWantsQuads) && lowering.choices.opt != OptLevel::None;
}

/// Whether four of its elements are 16 bytes.
inline bool holdsWords(Value memref) {
  Type element = getElementTypeOrSelf(memref);
  return element.isF32() || element.isInteger(32);
}

/// Whether it is so by how it is made, or by a test around `user` that kAlignedRows records.
bool isMultipleOfFour(Value value, Operation *user);
/// The index modulo four, where that is certain.
std::optional<int32_t> laneInQuad(const Linear &index, Operation *user);

} // namespace texel
