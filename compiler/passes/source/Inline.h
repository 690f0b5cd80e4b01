#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Inlines the calls in `function` that pass the test, after giving every body structured control flow.
LogicalResult inlineCalls(func::FuncOp function, function_ref<bool(func::CallOp, func::FuncOp callee)> test);

} // namespace texel
