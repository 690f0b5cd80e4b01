#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// The nearest `spirv.target_env` around a kernel, or null.
spirv::TargetEnvAttr targetEnvironmentOf(Operation *kernel);

/// The target that a file's `spirv.target_env` describes.
std::optional<Target> targetOfFile(Operation *kernel);

} // namespace texel
