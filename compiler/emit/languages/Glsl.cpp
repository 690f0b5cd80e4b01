// GLSL 4.50 for Vulkan.
#include "compiler/emit/SpirvCross.h"
#include "compiler/emit/Writers.h"

namespace texel {

Listing writeGlsl(const FinishedKernel &kernel) {
  LineByLine<spirv_cross::CompilerGLSL> glsl(kernel.words);
  spirv_cross::CompilerGLSL::Options options = glsl.get_common_options();
  options.vulkan_semantics = true;
  glsl.set_common_options(options);
  return mapLines(glsl.compile());
}

} // namespace texel
