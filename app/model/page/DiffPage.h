// A comparison as one self-contained HTML page.
#pragma once

#include "app/model/compare/VariantDiff.h"

namespace texel {

/// It has a tab for each of `views`, and offers the IR after the passes too.
std::string diffPage(const VariantDiff &diff, const std::vector<CodeComparison> &views,
                     std::string_view deviceName);

} // namespace texel
