// The Metal Shading Language, 2.3.
#include "compiler/emit/SpirvCross.h"
#include "compiler/emit/Writers.h"

#include <spirv_cross/spirv_msl.hpp>

namespace texel {

Listing writeMsl(const FinishedKernel &kernel) {
  LineByLine<spirv_cross::CompilerMSL> msl(kernel.words);
  spirv_cross::CompilerMSL::Options options;
  options.set_msl_version(2, 3);
  msl.set_msl_options(options);
  return mapLines(msl.compile());
}

} // namespace texel
