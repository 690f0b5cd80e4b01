#include "compiler/frontend/FileTarget.h"

#include "compiler/core/capabilities/Features.h"
#include "compiler/target/Targets.h"

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace texel {

spirv::TargetEnvAttr targetEnvironmentOf(Operation *kernel) {
  spirv::TargetEnvAttr environment;
  for (Operation *op = kernel; op && !environment; op = op->getParentOp()) {
    environment = op->getAttrOfType<spirv::TargetEnvAttr>(spirv::getTargetEnvAttrName());
    if (auto holder = dyn_cast<gpu::GPUModuleOp>(op); holder && holder.getTargets() && !environment)
      environment = dyn_cast<spirv::TargetEnvAttr>((*holder.getTargets())[0]);
  }
  return environment;
}

std::optional<Target> targetOfFile(Operation *kernel) {
  spirv::TargetEnvAttr environment = targetEnvironmentOf(kernel);
  if (!environment)
    return std::nullopt;
  // The least Vulkan that takes this version of SPIR-V.
  Version version = {1, static_cast<uint32_t>(environment.getVersion())};
  uint32_t minor = 0;
  while (minor < 3 && spirvOf({1, minor}) < version)
    ++minor;
  std::map<Capability, bool> capabilities;
  for (spirv::Capability capability : environment.getCapabilities())
    capabilities[static_cast<Capability>(capability)] = true;
  Target target = withCapabilities(targetNamed(cat("vulkan1.", minor)), capabilities);
  target.name = "spirv.target_env";
  spirv::ResourceLimitsAttr limits = environment.getResourceLimits();
  target.limits.sharedBytes = std::max(limits.getMaxComputeSharedMemorySize(), 0);
  target.limits.workgroupInvocations = std::max(limits.getMaxComputeWorkgroupInvocations(), 1);
  target.subgroupSize = std::max(limits.getSubgroupSize(), 1);
  for (auto [given, limit] : llvm::zip(limits.getMaxComputeWorkgroupSize(), target.limits.workgroupSize))
    if (auto size = dyn_cast<IntegerAttr>(given))
      limit = size.getValue().getLimitedValue(UINT32_MAX);
  return target;
}

} // namespace texel
