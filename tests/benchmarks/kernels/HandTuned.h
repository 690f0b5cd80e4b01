// Searches the settings of glsl/tuned.comp.
#pragma once

#include "tests/benchmarks/kernels/Case.h"

namespace texel::bench {

// Each gives the variants that it tried, fastest first. Their outputs are not checked.

std::vector<Entry> searchHandTuned(Runner &runner, const Case &benchCase);
/// `names` are as in an Entry. Those that do not suit the case are left out.
std::vector<Entry> timeHandTuned(Runner &runner, const Case &benchCase,
                                 const std::vector<std::string> &names);

/// A few variants that between them take every path of the shader.
std::vector<std::string> sampleOfHandTuned();

} // namespace texel::bench
