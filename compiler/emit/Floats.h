// Floats in their shortest spelling.
#pragma once

#include <string>
#include <string_view>

namespace texel {

/// The fewest digits that give a finite value back, with a point or an exponent.
std::string shortestSpelling(float value);
std::string shortestSpelling(double value);

/// Respells each number that has a point or an exponent. Suffixes stay.
std::string withShortestFloats(std::string_view text, bool areDoubles);

} // namespace texel
