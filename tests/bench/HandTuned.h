// Searches the settings of glsl/tuned.comp.
#pragma once

#include "tests/bench/Case.h"

namespace texel::bench {

/// Every variant tried, fastest first; their outputs are not checked. With `thorough` false it tries
/// only a few of each mode, which is enough to see that the shaders work.
std::vector<Entry> searchHandTuned(Runner &runner, const Case &benchCase, bool thorough);

} // namespace texel::bench
