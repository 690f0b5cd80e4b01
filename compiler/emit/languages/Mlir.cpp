// The SPIR-V dialect. Only the driver knows MLIR, so it has printed the text.
#include "compiler/emit/Writers.h"

namespace texel {

Listing writeMlir(const FinishedKernel &kernel) { return kernel.dialect; }

} // namespace texel
