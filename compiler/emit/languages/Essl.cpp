// GLSL ES 3.1.
#include "compiler/emit/Writers.h"

namespace texel {

Listing writeEssl(const FinishedKernel &) { throw Error("its writer is not built yet"); }

} // namespace texel
