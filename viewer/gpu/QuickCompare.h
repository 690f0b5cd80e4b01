// Compares results without bringing them to the host.
#pragma once

#include "viewer/gpu/Runner.h"

namespace texel {

/// True only if the two are the same by the default rule of `compareContents`. False settles nothing:
/// this knows equal bits, 32-bit floats and 8-bit normalised channels, so download and compare then.
bool surelySame(const Resource &a, const Resource &b);

} // namespace texel
