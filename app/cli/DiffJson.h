// The report of `texel diff --json`.
#pragma once

#include "app/model/compare/VariantDiff.h"

namespace texel::cli {

/// `others` are the views that `--show` asks for, besides SPIR-V, GLSL and machine code.
std::string diffJson(const VariantDiff &diff, const std::vector<CodeComparison> &others, const Device &device,
                     uint32_t frames);

} // namespace texel::cli
