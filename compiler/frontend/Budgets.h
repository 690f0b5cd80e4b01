// The sizes past which a source is refused, before they cost time or memory.
#pragma once

#include "compiler/core/support/Diagnostic.h"

namespace texel {

constexpr uint64_t kMaxSourceBytes = 16U << 20U;
constexpr uint64_t kMaxNesting = 200;
constexpr uint64_t kMaxAliasBytes = 64U << 20U;
constexpr uint64_t kMaxInlinedOperations = 200'000;
constexpr uint64_t kMaxAllocaBytes = 256U << 10U;
/// A SPIR-V instruction, and so a constant array, holds fewer than 65,536 words.
constexpr int64_t kMaxTableElements = 65'000;
/// Each lane of a vector costs code and registers.
constexpr int64_t kMaxVectorLanes = 4096;
constexpr int64_t kMaxVectorRank = 16;

/// Checks size, nesting and alias expansion from the text alone, since the parser itself would
/// overflow its stack or its memory. Throws Error.
void checkTextBudgets(const Source &source);

} // namespace texel
