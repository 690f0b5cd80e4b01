// HLSL for Shader Model 6.2.
#include "compiler/emit/SpirvCross.h"
#include "compiler/emit/Writers.h"

#include <spirv_cross/spirv_hlsl.hpp>

namespace texel {

Listing writeHlsl(const FinishedKernel &kernel) {
  LineByLine<spirv_cross::CompilerHLSL> hlsl(kernel.words);
  spirv_cross::CompilerHLSL::Options options;
  options.shader_model = 62;
  options.enable_16bit_types = true;
  hlsl.set_hlsl_options(options);
  return mapLines(hlsl.compile());
}

} // namespace texel
