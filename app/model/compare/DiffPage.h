// A comparison as one self-contained HTML page, and the parts that the terminal and the studio show too.
#pragma once

#include "app/model/compare/VariantDiff.h"

namespace texel {

std::string diffPage(const VariantDiff &diff, std::string_view deviceName);

/// The runs of rows to show: each difference, with `context` rows around it.
std::vector<std::span<const DiffRow>> hunksOf(const CodeDiff &diff, size_t context);

/// A variant's flags, or "the defaults".
std::string describeChoices(const Choices &choices);
/// Which side is faster, or that their spreads overlap.
std::string compareTimes(const Timing &a, const Timing &b);
/// `+Int8, -Float16`, or "the same".
std::string describeCapabilities(const ModuleDiff &modules);

} // namespace texel
