// Memrefs that control flow chooses, as numbers.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Rewrites every use of `chosen`, which is `candidates[number]`.
using ChoiceRewriter = function_ref<void(Value chosen, Value number, ArrayRef<Value> candidates)>;

/// Has control flow carry an i32 in place of each memref. The candidates move to the top of the function.
LogicalResult numberMemrefs(func::FuncOp kernel, ChoiceRewriter rewrite);

} // namespace texel
