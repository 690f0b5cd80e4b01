// The passes that get round drivers' faults. Passes.td says what each does.
#pragma once

#include "compiler/passes/Passes.h"

namespace texel {

PassFunction avoidDriverFaults, rotateLoops, hideZeros;

} // namespace texel
