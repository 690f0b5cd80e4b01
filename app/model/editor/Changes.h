// New lines of a normalised text, as changes to it.
#pragma once

#include "compiler/core/support/Diagnostic.h"

namespace texel {

/// `line` counts from 1.
TextChange replacingLine(std::string_view text, uint32_t line, const std::string &replacement);

/// For a text whose lines have stayed in their places, apart from empty ones at its end.
std::vector<TextChange> changedLines(std::string_view before, std::string_view after);

} // namespace texel
