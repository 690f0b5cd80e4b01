// The cost model that picks a contraction's tiling. docs/performance.md gives the measurements behind it.
#pragma once

#include "compiler/passes/contractions/Tiling.h"

namespace texel {

/// The tiling to use, within what the flags and the source ask for; or why the kernel is better left alone.
std::variant<Tiling, std::string> chooseTiling(const Contraction &contraction, const Lowering &lowering);

} // namespace texel
