#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// The target that a file's `spirv.target_env` describes.
std::optional<Target> targetOfFile(Operation *kernel);

} // namespace texel
