// Validation and optimisation, by SPIRV-Tools.
#include "compiler/emit/Binary.h"
#include "compiler/emit/Emit.h"

#include <spirv-tools/optimizer.hpp>

#include <algorithm>

namespace texel {
namespace {

spv_target_env environmentOf(const Words &module, Version vulkan) {
  constexpr uint32_t kSpirv14 = 0x00010400;
  if (vulkan >= Version{1, 3})
    return SPV_ENV_VULKAN_1_3;
  if (vulkan == Version{1, 1})
    return module[1] >= kSpirv14 ? SPV_ENV_VULKAN_1_1_SPIRV_1_4 : SPV_ENV_VULKAN_1_1;
  return vulkan == Version{1, 2} ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_0;
}

/// Finding dead constants takes time that is quadratic in the length of an array, and they do no harm.
bool hasLongConstant(const Words &module) {
  return std::ranges::any_of(Binary::of(module).instructions, [](const Instruction &instruction) {
    return instruction.opcode == spv::OpConstantComposite && instruction.operands.size() > 256;
  });
}

} // namespace

std::string validationError(const Words &module, Version vulkan) {
  spvtools::SpirvTools tools(environmentOf(module, vulkan));
  std::string error;
  tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                               const char *message) { error += message; });
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  return tools.Validate(module.data(), module.size(), options) ? "" : error;
}

Words optimizeModule(const Words &module, OptLevel level, Version vulkan) {
  if (level == OptLevel::None)
    return module;
  // The real work is done on MLIR, which knows the memrefs. spirv-opt's own recipes would only repeat
  // it, in more than linear time.
  spvtools::Optimizer optimizer(environmentOf(module, vulkan));
  std::string cause = "it gave no cause";
  optimizer.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                                   const char *message) { cause = message; });
  if (level == OptLevel::Size) {
    optimizer.RegisterPass(spvtools::CreateScalarReplacementPass());
    optimizer.RegisterPass(spvtools::CreateSSARewritePass());
    optimizer.RegisterPass(spvtools::CreateIfConversionPass());
    optimizer.RegisterPass(spvtools::CreateRedundancyEliminationPass());
  }
  // Blocks are not merged: that moves a loop's body into its continue block, and lavapipe then gives a
  // carried vector one more iteration in the invocations that leave first.
  if (!hasLongConstant(module))
    optimizer.RegisterPass(spvtools::CreateEliminateDeadConstantPass());
  optimizer.RegisterPass(spvtools::CreateCompactIdsPass());
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words optimized;
  if (!optimizer.Run(module.data(), module.size(), &optimized, options))
    throw Error(cat("the SPIR-V optimiser failed (", cause, ")"));
  return optimized;
}

} // namespace texel
